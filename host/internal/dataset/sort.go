package dataset

import (
	"slices"

	"cogdiag/internal/kernel"
)

// sortResponses orders the responses by student, then exercise, then attempt, and works out their steps.
func (d *Dataset) sortResponses() {
	r, extra := d.Responses, &d.details
	byStudent := positionsByStudent(r, len(d.Students))
	positions := byStudent.Index
	var steps []int32
	if r.Time != nil || extra.order != nil || extra.arrival != nil {
		steps = make([]int32, r.Len())
	}
	kernel.ParallelBlocks(len(d.Students), 256, func(first, last int) {
		history := orderer{times: r.Time, orders: extra.order, arrivals: extra.arrival}
		var grouping exerciseSorter
		for student := first; student < last; student++ {
			lo, hi := byStudent.Span(student)
			if steps == nil {
				grouping.sort(r.Exercise, positions[lo:hi])
				continue
			}
			if extra.order == nil && extra.arrival == nil && hi-lo <= mostByTimeAlone {
				history.sortByTime(positions[lo:hi], steps[lo:hi])
			} else {
				history.sort(positions[lo:hi], steps[lo:hi])
			}
			grouping.sort(r.Exercise, positions[lo:hi])
			grouping.apply(steps[lo:hi])
		}
	})
	extra.sittingPlaces = nil
	if !slices.IsSorted(positions) {
		d.reorder(byStudent)
	}
	if slices.ContainsFunc(steps, func(step int32) bool { return step > 0 }) {
		d.Responses.Order = steps
	}
}

// positionsByStudent lists the positions of each student's responses, in ascending order.
func positionsByStudent(r Responses, students int) kernel.Lists {
	lists := kernel.Lists{Start: r.Starts(students), Index: make([]int32, r.Len())}
	next := slices.Clone(lists.Start)
	for position, student := range r.Student {
		lists.Index[next[student]] = int32(position)
		next[student]++
	}
	return lists
}

// reorder moves every column into the order of the lists. Each move is bound by memory, so they run side by side.
func (d *Dataset) reorder(byStudent kernel.Lists) {
	r, positions := &d.Responses, byStudent.Index
	moves := []func(){
		func() { r.Time = kernel.Pick(r.Time, positions) },
		func() { r.Exercise = kernel.Pick(r.Exercise, positions) },
		func() { r.Score = kernel.Pick(r.Score, positions) },
		func() { d.details = d.details.take(positions) },
		func() {
			r.Student = make([]int32, 0, len(positions))
			for student := range byStudent.Len() {
				for range byStudent.Row(student) {
					r.Student = append(r.Student, int32(student))
				}
			}
		},
	}
	// A request's few responses are not worth waking another core for.
	const worthSharing = 1 << 14
	if len(positions) >= worthSharing {
		kernel.Parallel(len(moves), func(i int) { moves[i]() })
		return
	}
	for _, move := range moves {
		move()
	}
}

// exerciseSorter sorts one student's responses after another's by exercise, and keeps repeats in their order.
type exerciseSorter struct {
	// A key ends in a response's place in the list. For sorting, it has the exercise above that.
	keys  []uint64
	spare []int32
}

func (s *exerciseSorter) sort(exercises, positions []int32) {
	s.keys = slices.Grow(s.keys[:0], len(positions))
	var highest int32
	for i, position := range positions {
		s.keys = append(s.keys, uint64(exercises[position])<<32|uint64(i))
		highest = max(highest, exercises[position])
	}
	// Counting beats comparing for a long history, unless it is spread over a far larger bank.
	const longHistory, mostSpread = 256, 8
	if len(positions) >= longHistory && int(highest) < mostSpread*len(positions) {
		for i, place := range kernel.Group(kernel.Pick(exercises, positions), int(highest)+1).Index {
			s.keys[i] = uint64(place)
		}
	} else {
		slices.Sort(s.keys)
	}
	s.apply(positions)
}

// apply reorders a list as the last sort did.
func (s *exerciseSorter) apply(list []int32) {
	s.spare = append(s.spare[:0], list...)
	for i, key := range s.keys {
		list[i] = s.spare[uint32(key)]
	}
}

// IsRepeat reports whether there is a response i, with the student and exercise of the one before it.
func IsRepeat(r Responses, i int) bool {
	return i > 0 && i < r.Len() && r.Exercise[i] == r.Exercise[i-1] && r.Student[i] == r.Student[i-1]
}
