package dataset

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
	m.taken = make([]bool, len(stored))
	m.pair(Correction, 0, func(r *Response) (key, bool) { return key{text: r.Event}, r.Event != "" })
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
	// taken marks the stored responses that have been paired.
	taken   []bool
	matches []Match
}

// pairTries pairs responses by exercise and time, among those that qualify.
func (m *matcher) pairTries(changed Outcome, distinct labels, qualifies func(*Response) bool) {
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
	fewer, lacking := map[key]bool{}, map[key]int{}
	for i := range m.stored {
		if k, ok := keyOf(&m.stored[i]); ok && !m.taken[i] {
			lacking[k]++
		}
	}
	for i := range m.arriving {
		if k, ok := keyOf(&m.arriving[i]); ok && m.matches[i].Stored == nil {
			lacking[k]--
			fewer[k] = true
		}
	}
	for k := range fewer {
		if lacking[k] <= 0 {
			delete(fewer, k)
		}
	}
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
