package sdk

import (
	"iter"
	"slices"

	"cogdiag/internal/kernel"
)

// Pairs lists students with exercises, in parallel slices.
type Pairs struct {
	Student, Exercise []int32
}

// Len returns the number of pairs.
func (p Pairs) Len() int { return len(p.Student) }

// Range returns a view of pairs lo to hi-1.
func (p Pairs) Range(lo, hi int) Pairs {
	return Pairs{Student: p.Student[lo:hi], Exercise: p.Exercise[lo:hi]}
}

// Responses are scored pairs, sorted by student, then exercise, then attempt. A pair may repeat.
type Responses struct {
	Pairs
	// Score lies in [0, 1].
	Score []float32
	// Time is in milliseconds since 1970 UTC, and 0 where unknown. It is nil if no response has one.
	Time []int64
	// Order is each response's step in its student's history: higher is later, and steps may be skipped. Responses that
	// share a step were given in one sitting, in no order, except that tries at one exercise are in the order of their
	// positions. A response with no time has a step too. Order is nil if every history is a single sitting.
	Order []int32
}

// Where returns a copy of the responses at the positions that keep accepts.
func (r Responses) Where(keep func(i int) bool) Responses {
	positions := make([]int32, 0, r.Len())
	for i := range r.Len() {
		if keep(i) {
			positions = append(positions, int32(i))
		}
	}
	return r.Take(positions)
}

// Take returns a copy of the responses at the given positions, in that order.
func (r Responses) Take(positions []int32) Responses {
	return Responses{
		Pairs: Pairs{Student: kernel.Pick(r.Student, positions), Exercise: kernel.Pick(r.Exercise, positions)},
		Score: kernel.Pick(r.Score, positions),
		Time:  kernel.Pick(r.Time, positions),
		Order: kernel.Pick(r.Order, positions),
	}
}

// OfStudents returns a copy of the responses of some students, given in ascending order and numbered from 0.
func (r Responses) OfStudents(students []int32) Responses {
	var positions, numbers []int32
	for number, student := range students {
		first, _ := slices.BinarySearch(r.Student, student)
		for i := first; i < r.Len() && r.Student[i] == student; i++ {
			positions = append(positions, int32(i))
			numbers = append(numbers, int32(number))
		}
	}
	taken := r.Take(positions)
	taken.Student = numbers
	return taken
}

// Sittings yields a student's history, earliest first: for each step, the positions of its responses.
// They go by exercise, which means nothing, and then by try. The slices are the caller's to keep.
func (r Responses) Sittings(student int) iter.Seq[[]int32] {
	return func(yield func([]int32) bool) {
		for rest := r.History(student); len(rest) > 0; {
			size := 1
			for size < len(rest) && r.Step(int(rest[size])) == r.Step(int(rest[0])) {
				size++
			}
			if !yield(rest[:size:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

// History returns the positions of a student's responses: those of [Responses.Sittings], in one list.
func (r Responses) History(student int) []int32 {
	lo, _ := slices.BinarySearch(r.Student, int32(student))
	hi, _ := slices.BinarySearch(r.Student, int32(student)+1)
	positions := make([]int32, hi-lo)
	for i := range positions {
		positions[i] = int32(lo + i)
	}
	if r.Order == nil {
		return positions
	}
	// Whole numbers sort fastest, so a key is a step above a position.
	keys := make([]int64, len(positions))
	for i, position := range positions {
		keys[i] = int64(r.Order[position])<<32 | int64(position)
	}
	slices.Sort(keys)
	for i, key := range keys {
		positions[i] = int32(key)
	}
	return positions
}

// Step returns the step of the response at a position, also where Order is nil.
func (r Responses) Step(i int) int32 {
	if r.Order == nil {
		return 0
	}
	return r.Order[i]
}

// TimeOf returns the time of the response at a position, also where Time is nil.
func (r Responses) TimeOf(i int) int64 {
	if r.Time == nil {
		return 0
	}
	return r.Time[i]
}

// Starts returns where each student's responses begin, and then their total.
func (r Responses) Starts(students int) []int32 {
	starts := make([]int32, students+1)
	for _, student := range r.Student {
		starts[student+1]++
	}
	for student := range students {
		starts[student+1] += starts[student]
	}
	return starts
}
