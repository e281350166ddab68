package dataset

import (
	"maps"
	"slices"
)

// Outcome is what an arriving response is to those that are stored.
type Outcome uint8

// The outcomes.
const (
	// Attempt is a response that the store does not have.
	Attempt Outcome = iota
	// Repeat is a stored response, with the same mark.
	Repeat
	// Correction is a stored response, with another mark.
	Correction
	// Unclear is a row of a file that differs from a stored response only in its mark, when nothing identifies either.
	// It may be a correction or a further attempt, and only the sender knows.
	Unclear
)

// Match is the outcome for one arriving response. Stored is nil for an [Attempt].
type Match struct {
	Outcome Outcome
	Stored  *Response
}

// Delivery is how responses arrive.
type Delivery uint8

// The deliveries.
const (
	// InBatch is for responses that are sent once, as they happen.
	InBatch Delivery = iota
	// InFile is for a file, which may hold again what an earlier one held.
	InFile
)

// MatchResponses says what each of one student's arriving responses is to their stored ones, which are in order of id.
//
// A response is a stored one if it has its event, its cell in a sitting, or its exercise and exact time of day. A bare
// date identifies nothing. Two responses with different events are never the same, and neither are two that arrive
// together. Where several tries share a time, the first arriving is the first stored, and so on.
func MatchResponses(stored, arriving []Response, delivery Delivery) []Match {
	m := matcher{stored: stored, arriving: arriving, matches: make([]Match, len(arriving))}
	if len(stored) == 0 {
		return m.matches
	}
	if delivery == InFile && startsWithAll(arriving, stored) {
		for i := range stored {
			m.matches[i] = Match{Outcome: Repeat, Stored: &stored[i]}
		}
		return m.matches
	}
	m.taken = make([]bool, len(stored))
	m.pair(Correction, 0, func(r *Response) (key, bool) { return key{text: r.Event}, r.Event != "" })
	m.settlePlainExercises(delivery)
	m.pair(Correction, 0, func(r *Response) (key, bool) {
		return key{exercise: r.Exercise, text: r.Sitting}, r.Sitting != ""
	})
	if delivery == InBatch {
		m.pairTries(Correction, hasEvent|hasOrder, isExact)
		return m.matches
	}
	// A file may number its rows afresh, so there an order does not outweigh an exact time.
	m.pairTries(Correction, hasEvent, isExact)
	// This also pairs a bare date with its midnight, since a spreadsheet saves the one as the other.
	m.pairTries(Unclear, hasEvent|hasOrder|hasSitting, func(*Response) bool { return true })
	return m.matches
}

// startsWithAll reports whether a file holds the stored responses again, as they are and in their order, before any
// others. A log that is exported anew mostly does, and then there is nothing to search for.
func startsWithAll(arriving, stored []Response) bool {
	if len(arriving) < len(stored) {
		return false
	}
	for i := range stored {
		if !isCopy(&arriving[i], &stored[i]) {
			return false
		}
	}
	return true
}

// isCopy reports whether two responses agree in all that pairs them, and in their marks.
func isCopy(a, b *Response) bool {
	isSameTry := a.Exercise == b.Exercise && a.Time == b.Time && a.DateOnly == b.DateOnly
	hasSameLabels := a.Event == b.Event && a.Sitting == b.Sitting && a.Order == b.Order
	return isSameTry && hasSameLabels && a.Score == b.Score
}

func isExact(r *Response) bool { return r.HasTimeOfDay() }

// key is what two responses must share to be paired.
type key struct {
	exercise, text string
	time, order    int64
	score          float32
}

// labels says which of the sender's own marks of identity a response has.
type labels uint8

const (
	hasEvent labels = 1 << iota
	hasOrder
	hasSitting
	allLabels
)

func labelsOf(r *Response) (has labels) {
	if r.Event != "" {
		has |= hasEvent
	}
	if r.Order != 0 {
		has |= hasOrder
	}
	if r.Sitting != "" {
		has |= hasSitting
	}
	return has
}

type matcher struct {
	stored, arriving []Response
	// taken marks the stored responses that have been paired, or cannot be.
	taken   []bool
	matches []Match
}

// settlePlainExercises spares the searches most of a long history. Only an event pairs responses to two exercises, so
// an exercise is plain if none of its responses arrives, or if a file has just a copy of its one stored response.
func (m *matcher) settlePlainExercises(delivery Delivery) {
	type unpaired struct{ arriving, stored, lastArriving, lastStored int }
	places := make(map[string]int, len(m.arriving))
	exercises := make([]unpaired, 0, len(m.arriving))
	for i := range m.arriving {
		if m.matches[i].Stored != nil {
			continue
		}
		place, isListed := places[m.arriving[i].Exercise]
		if !isListed {
			place = len(exercises)
			places[m.arriving[i].Exercise] = place
			exercises = append(exercises, unpaired{})
		}
		exercises[place].arriving++
		exercises[place].lastArriving = i
	}
	for i := range m.stored {
		place, arrives := places[m.stored[i].Exercise]
		if m.taken[i] || !arrives {
			m.taken[i] = true
			continue
		}
		exercises[place].stored++
		exercises[place].lastStored = i
	}
	for _, e := range exercises {
		isOneEach := e.arriving == 1 && e.stored == 1
		if delivery == InFile && isOneEach && isCopy(&m.arriving[e.lastArriving], &m.stored[e.lastStored]) {
			m.take(e.lastArriving, e.lastStored, Repeat)
		}
	}
}

// pairTries pairs responses by exercise and time, among those that qualify.
func (m *matcher) pairTries(changed Outcome, distinct labels, qualifies func(*Response) bool) {
	if !slices.Contains(m.taken, false) {
		return
	}
	byTime := func(r *Response) (key, bool) { return key{exercise: r.Exercise, time: r.Time}, qualifies(r) }
	if distinct&hasOrder != 0 {
		m.pairAlike(changed, distinct&^hasOrder, func(r *Response) (key, bool) {
			return key{exercise: r.Exercise, time: r.Time, order: r.Order}, r.Order != 0 && qualifies(r)
		})
	}
	m.pairAlike(changed, distinct, byTime)
}

// pairAlike is [matcher.pair] for a key that several tries may share. If only some of the stored ones come again, their
// places say nothing, and equal marks are the best evidence.
func (m *matcher) pairAlike(changed Outcome, distinct labels, keyOf func(*Response) (key, bool)) {
	if fewer := m.arriveFewer(keyOf); len(fewer) > 0 {
		m.pair(changed, distinct, func(r *Response) (key, bool) {
			k, ok := keyOf(r)
			ok = ok && fewer[k]
			k.score = r.Score
			return k, ok
		})
	}
	m.pair(changed, distinct, keyOf)
}

// arriveFewer returns the keys that several unpaired stored responses have, and fewer arriving ones.
func (m *matcher) arriveFewer(keyOf func(*Response) (key, bool)) map[key]bool {
	lacking, candidates := map[key]int{}, 0
	for i := range m.stored {
		if k, ok := keyOf(&m.stored[i]); ok && !m.taken[i] {
			lacking[k]++
			candidates++
		}
	}
	if len(lacking) == candidates {
		return nil // No two share a key.
	}
	fewer := map[key]bool{}
	for i := range m.arriving {
		if k, ok := keyOf(&m.arriving[i]); ok && m.matches[i].Stored == nil {
			lacking[k]--
			fewer[k] = true
		}
	}
	maps.DeleteFunc(fewer, func(k key, _ bool) bool { return lacking[k] <= 0 })
	return fewer
}

// pair gives each unpaired arriving response the first unpaired stored one with its key. The outcome is changed if
// their marks differ. Equal labels have been paired before, so two responses that both have one of the distinct labels
// differ in it, and are not paired.
func (m *matcher) pair(changed Outcome, distinct labels, keyOf func(*Response) (key, bool)) {
	type queue struct {
		stored []int
		// next says, for each combination of labels, how many of stored are of no use to a response that has it.
		next [allLabels]int32
	}
	var queues map[key]*queue
	for i := range m.stored {
		k, ok := keyOf(&m.stored[i])
		if !ok || m.taken[i] {
			continue
		}
		if queues == nil {
			queues = map[key]*queue{}
		}
		if queues[k] == nil {
			queues[k] = &queue{}
		}
		queues[k].stored = append(queues[k].stored, i)
	}
	for i := range m.arriving {
		arriving := &m.arriving[i]
		k, ok := keyOf(arriving)
		if !ok || m.matches[i].Stored != nil || queues[k] == nil {
			continue
		}
		q, has := queues[k], labelsOf(arriving)&distinct
		for ; int(q.next[has]) < len(q.stored); q.next[has]++ {
			candidate := q.stored[q.next[has]]
			if !m.taken[candidate] && labelsOf(&m.stored[candidate])&has == 0 {
				m.take(i, candidate, changed)
				break
			}
		}
	}
}

func (m *matcher) take(arriving, stored int, changed Outcome) {
	m.taken[stored] = true
	match := Match{Outcome: Repeat, Stored: &m.stored[stored]}
	if match.Stored.MarkDiffers(m.arriving[arriving]) {
		match.Outcome = changed
	}
	m.matches[arriving] = match
}
