package dataset

import (
	"cmp"
	"slices"

	"cogdiag/internal/kernel"
)

// place says where a response lies in its student's history. Responses with equal places are one sitting.
type place struct {
	// time is the response's own or, if it has none, the latest of those that are known to come before it.
	time int64
	// order is the response's own or, if it has none, the highest that had arrived before it.
	order int64
	// arrival is 0 if the response's own time or order places it.
	arrival  int64
	position int32
}

func compareSequence(a, b place) int {
	return cmp.Or(cmp.Compare(a.order, b.order), cmp.Compare(a.arrival, b.arrival))
}

func comparePlaces(a, b place) int {
	if a.time != b.time {
		return cmp.Compare(a.time, b.time)
	}
	return compareSequence(a, b)
}

// orderer puts one student's responses after another's into the order of their history, reusing its memory.
//
// Times decide, and a stated order breaks their ties. A response with no time follows those with a lower stated order.
// With neither, it follows everything that arrived before it, so in a file it comes first.
type orderer struct {
	times, orders, arrivals []int64
	places                  []place
	keys                    []uint64
	spare                   []int32
}

// sort reorders the positions of one student's responses, and writes each one's step to steps.
// Responses that share a step stay in the order of their positions.
func (o *orderer) sort(positions, steps []int32) {
	o.places = o.places[:0]
	undated := false
	for _, position := range positions {
		i := int(position)
		p := place{time: optional(o.times, i), order: optional(o.orders, i), position: position}
		undated = undated || p.time == 0
		o.places = append(o.places, p)
	}
	if undated && (o.orders != nil || o.arrivals != nil) {
		o.placeUndated()
	}
	slices.SortFunc(o.places, func(a, b place) int {
		if a.time != b.time {
			return cmp.Compare(a.time, b.time)
		}
		return cmp.Or(compareSequence(a, b), cmp.Compare(a.position, b.position))
	})
	step := int32(0)
	for i, p := range o.places {
		if i > 0 && comparePlaces(o.places[i-1], p) != 0 {
			step++
		}
		positions[i], steps[i] = p.position, step
	}
}

// A time takes 48 bits, which leaves placeBits of a sort key for a response's place in its student's list.
const (
	placeBits       = 16
	mostByTimeAlone = 1 << placeBits
)

// sortByTime is sort for up to mostByTimeAlone responses that have only times. Plain numbers sort several times faster.
func (o *orderer) sortByTime(positions, steps []int32) {
	o.keys = o.keys[:0]
	for i, position := range positions {
		o.keys = append(o.keys, uint64(o.times[position])<<placeBits|uint64(i))
	}
	slices.Sort(o.keys)
	o.spare = append(o.spare[:0], positions...)
	step := int32(0)
	for i, key := range o.keys {
		if i > 0 && key>>placeBits != o.keys[i-1]>>placeBits {
			step++
		}
		positions[i], steps[i] = o.spare[key%mostByTimeAlone], step
	}
}

// placeUndated gives the responses with no time their places among the others.
func (o *orderer) placeUndated() {
	arrivalOf := func(p place) int64 { return optional(o.arrivals, int(p.position)) }
	byArrival := func(a, b place) int { return cmp.Compare(arrivalOf(a), arrivalOf(b)) }
	slices.SortFunc(o.places, byArrival)
	var highestOrder int64
	for together := range runs(o.places, byArrival) {
		earlier := highestOrder
		for i := range together {
			p := &together[i]
			highestOrder = max(highestOrder, p.order)
			if p.order == 0 {
				p.order, p.arrival = earlier, arrivalOf(*p)
			}
		}
	}

	slices.SortFunc(o.places, compareSequence)
	var latestTime int64
	for together := range runs(o.places, compareSequence) {
		earlier := latestTime
		for i := range together {
			p := &together[i]
			latestTime = max(latestTime, p.time)
			if p.time == 0 {
				p.time = earlier
			} else {
				p.order, p.arrival = optional(o.orders, int(p.position)), 0
			}
		}
	}
}

// placesOf returns the places of one student's stored responses, earliest first, and the step of each.
func placesOf(history []Response) (places []place, steps []int32) {
	var order orderer
	for _, r := range history {
		order.times = append(order.times, r.Time)
		order.orders = append(order.orders, r.Order)
		order.arrivals = append(order.arrivals, r.Arrival)
	}
	steps = make([]int32, len(history))
	order.sort(kernel.Count(len(history)), steps)
	return order.places, steps
}

// arrivalMatters reports whether a stored history has an undated response, and did not all arrive together.
func arrivalMatters(history []Response) bool {
	var undated, apart bool
	for i := range history {
		undated = undated || history[i].Time == 0
		apart = apart || history[i].Arrival != history[0].Arrival
	}
	return undated && apart
}

// runs yields the stretches of a sorted list whose items compare as equal.
func runs[T any](sorted []T, compare func(a, b T) int) func(yield func([]T) bool) {
	return func(yield func([]T) bool) {
		for len(sorted) > 0 {
			end := 1
			for end < len(sorted) && compare(sorted[0], sorted[end]) == 0 {
				end++
			}
			if !yield(sorted[:end]) {
				return
			}
			sorted = sorted[end:]
		}
	}
}

// History returns the positions of a student's responses, earliest first. Within a sitting they go by exercise.
func (d *Dataset) History(student int) []int32 { return d.Responses.History(student) }

// WithTimes returns the dataset with these times, one for each response, and the order that follows from them.
func (d *Dataset) WithTimes(times []int64) *Dataset {
	timed := *d
	timed.Responses.Time, timed.Responses.Order = times, nil
	timed.sortResponses()
	return &timed
}

// earliestTimes returns each response's time or, for one that has none, the latest time of those that come before it.
func (d *Dataset) earliestTimes() []int64 {
	times := d.Responses.Time
	if !slices.Contains(times, 0) {
		return times
	}
	earliest := slices.Clone(times)
	for student := range d.Students {
		var latest int64
		for _, position := range d.History(student) {
			latest = max(latest, times[position])
			earliest[position] = latest
		}
	}
	return earliest
}
