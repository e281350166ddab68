package service

import (
	"cmp"
	"fmt"
	"slices"

	"cogdiag/host/internal/change"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
)

// historyEditor is the one way in which responses are added, corrected and removed. It serves one edit, so all that it
// adds has arrived together. It keeps each old and new mark for the audit trail, and records all that it does,
// to students and the bank too, for [historyEditor.keepChange].
type historyEditor struct {
	store.Editor
	recorder
	arrival                   int64
	added, corrected, removed int
}

func editHistories(e store.Editor) *historyEditor {
	return &historyEditor{Editor: e, arrival: e.Info().LastResponse + 1}
}

// correction is a stored response, and what is to take its place.
type correction struct{ old, new dataset.Response }

// add stores further attempts by stored students. It gives an id to each, unless the caller has to all.
func (h *historyEditor) add(responses []dataset.Response) error {
	if len(responses) > 0 && responses[0].ID == 0 {
		first := h.NewResponseIDs(len(responses))
		for i := range responses {
			responses[i].ID = first + int64(i)
		}
	}
	for i := range responses {
		responses[i].Arrival = h.arrival
	}
	h.added += len(responses)
	return h.AddResponses(responses)
}

// correct replaces responses. One whose mark stays may still gain a detail, such as the choice that was made.
func (h *historyEditor) correct(corrections []correction) error {
	var (
		replacements []dataset.Response
		marks        changedMarks
	)
	for _, c := range corrections {
		if c.old.MarkDiffers(c.new) {
			h.corrected++
			marks.add(c.old, &c.new)
		} else {
			c.new.Score = c.old.Score
		}
		if c.new != c.old {
			replacements = append(replacements, c.new)
			record := h.of(c.old.Student)
			revision := change.Revision[dataset.Response]{Before: &c.old, After: &c.new}
			record.Corrected = append(record.Corrected, revision)
		}
	}
	if err := h.ReplaceResponses(replacements); err != nil {
		return err
	}
	return marks.store(h.Editor)
}

func (h *historyEditor) remove(responses []dataset.Response) error {
	var marks changedMarks
	for _, response := range responses {
		marks.add(response, nil)
		record := h.of(response.Student)
		record.Removed = append(record.Removed, response)
	}
	h.removed += len(responses)
	if err := h.RemoveResponses(responses); err != nil {
		return err
	}
	if err := keepOutRemoved(h, responses); err != nil {
		return err
	}
	return marks.store(h.Editor)
}

// detail sums up the edit for the audit trail.
func (h *historyEditor) detail() string {
	detail := fmt.Sprintf("%d responses", h.added)
	if h.corrected > 0 {
		detail += fmt.Sprintf(", %d corrected", h.corrected)
	}
	if h.removed > 0 {
		detail += fmt.Sprintf(", %d removed", h.removed)
	}
	return detail
}

// match says what each response of a batch is to the stored ones, by [dataset.MatchResponses]. No two of them may have
// the same event. reused lists those whose event is of another student or exercise, which the caller must refuse.
func (h *historyEditor) match(arriving []dataset.Response) (matches []dataset.Match, reused []int, err error) {
	// A batch's response that nothing identifies is a further attempt, so most batches read no history.
	var identified []dataset.Response
	for _, response := range arriving {
		if response.HasTimeOfDay() || response.Sitting != "" {
			identified = append(identified, response)
		}
	}
	return h.matchAmong(arriving, identified)
}

// matchAmong is [historyEditor.match] where only those identified can match by anything but their events.
func (h *historyEditor) matchAmong(
	arriving, identified []dataset.Response,
) (matches []dataset.Match, reused []int, err error) {
	matches = make([]dataset.Match, len(arriving))
	var events []string
	for _, response := range arriving {
		if response.Event != "" {
			events = append(events, response.Event)
		}
	}
	if h.Info().Responses == 0 || len(identified)+len(events) == 0 {
		return matches, nil, nil
	}
	stored, err := h.Related(identified)
	if err != nil {
		return nil, nil, err
	}
	byEvent, err := h.ByEvent(events)
	if err != nil {
		return nil, nil, err
	}
	places := map[string][]int{}
	for i, response := range arriving {
		earlier, hasEvent := byEvent[response.Event]
		if hasEvent && (earlier.Student != response.Student || earlier.Exercise != response.Exercise) {
			reused = append(reused, i)
		} else if hasEvent {
			stored[response.Student] = append(stored[response.Student], earlier)
		}
	}
	for i, response := range arriving {
		if stored[response.Student] != nil {
			places[response.Student] = append(places[response.Student], i)
		}
	}
	var own []dataset.Response
	for student, ownPlaces := range places {
		own = own[:0]
		for _, i := range ownPlaces {
			own = append(own, arriving[i])
		}
		for j, match := range dataset.MatchResponses(inOrderOfArrival(stored[student]), own, dataset.InBatch) {
			matches[ownPlaces[j]] = match
		}
	}
	return matches, reused, nil
}

// inOrderOfArrival sorts stored responses by id, and drops any that is listed twice.
func inOrderOfArrival(stored []dataset.Response) []dataset.Response {
	slices.SortFunc(stored, func(a, b dataset.Response) int { return cmp.Compare(a.ID, b.ID) })
	return slices.CompactFunc(stored, func(a, b dataset.Response) bool { return a.ID == b.ID })
}

// apply adds each arriving response that matches none, and corrects the others' stored ones.
func (h *historyEditor) apply(arriving []dataset.Response, matches []dataset.Match) error {
	attempts := make([]dataset.Response, 0, len(arriving))
	var corrections []correction
	for i, match := range matches {
		if match.Outcome == dataset.Attempt {
			attempts = append(attempts, arriving[i])
		} else {
			corrections = append(corrections, correction{*match.Stored, match.Stored.CorrectedBy(arriving[i])})
		}
	}
	if err := h.correct(corrections); err != nil {
		return err
	}
	return h.add(attempts)
}

func responsesOf(r store.Reader, student string) (responses []dataset.Response, err error) {
	err = r.Histories([]string{student}, func(_ int, own []dataset.Response) error {
		responses = slices.Clone(own)
		return nil
	})
	return responses, err
}

// moveTo gives a student responses that keep their arrival, and so their place in a history. It sets their new ids.
func (h *historyEditor) moveTo(student string, responses []dataset.Response) error {
	slices.SortFunc(responses, func(a, b dataset.Response) int { return cmp.Compare(a.ID, b.ID) })
	first := h.NewResponseIDs(len(responses))
	for i := range responses {
		responses[i].Student, responses[i].ID = student, first+int64(i)
	}
	return h.AddResponses(responses)
}
