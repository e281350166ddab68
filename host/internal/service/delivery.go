package service

import (
	"errors"
	"slices"

	"cogdiag/host/internal/change"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
)

// deliver stores a change.
func (h *historyEditor) deliver(decided *change.Change) error {
	for _, student := range decided.Newcomers {
		if err := checkNewID("student", student.ID); err != nil {
			return err
		}
	}
	if err := bankChangesOf(decided).apply(h); err != nil {
		return err
	}
	err := errors.Join(
		h.ChangeBank(store.BankChange{Quizzes: decided.Quizzes}),
		h.PutStudents(decided.Students),
		h.putUnrecorded(decided.Newcomers),
		h.DeleteRecords(returnedKind, decided.Readmitted),
	)
	if err != nil {
		return err
	}
	h.summary.Students += len(decided.Newcomers)
	for _, sheet := range decided.Sheets {
		if sheet.Added+sheet.Changed+sheet.Removed > 0 {
			h.summary.Files = append(h.summary.Files, sheet.Place)
			h.summary.Quizzes = append(h.summary.Quizzes, sheet.QuizName)
		}
	}
	writer := historyWriter{historyEditor: h, checksEvents: h.Info().Responses > 0}
	if err := decided.EachHistory(writer.take); err != nil {
		return err
	}
	if err := writer.flush(); err != nil {
		return err
	}
	h.SetDetail(h.detail())
	return nil
}

// bankChangesOf returns what an upload says of exercises and concepts. What it leaves blank keeps its value.
func bankChangesOf(decided *change.Change) (c Changes) {
	given := func(text string) *string {
		if text == "" {
			return nil
		}
		return &text
	}
	for _, exercise := range decided.Exercises {
		edit := ExerciseChange{
			ID:         exercise.ID,
			Concepts:   exercise.Concepts,
			Text:       given(exercise.Text),
			Strategies: exercise.Strategies,
		}
		if exercise.Subjective {
			edit.Kind = "subjective"
		}
		c.Exercises = append(c.Exercises, edit)
	}
	for _, concept := range decided.Concepts {
		c.Concepts = append(c.Concepts, ConceptChange{concept.ID, given(concept.Name), given(concept.Parent)})
	}
	return c
}

// historyWriter stores how histories differ from the stored ones, many students at a time.
type historyWriter struct {
	*historyEditor
	// checksEvents is set if the dataset had responses, one of which may have an arriving event.
	checksEvents        bool
	additions, removals []dataset.Response
	corrections         []correction
}

func (w *historyWriter) take(history change.History) error {
	before := history.Before
	if len(before) == 0 && !history.IsNew {
		w.of(history.Student).WasListed = true
	}
	// After has the stored responses that stay in their order, and then those that are new.
	for i := range history.After {
		response := &history.After[i]
		if response.ID == 0 {
			w.additions = append(w.additions, *response)
			continue
		}
		for before[0].ID != response.ID {
			w.removals = append(w.removals, before[0])
			before = before[1:]
		}
		if before[0] != *response {
			w.corrections = append(w.corrections, correction{before[0], *response})
		}
		before = before[1:]
	}
	w.removals = append(w.removals, before...)
	const atOnce = 1 << 15
	if len(w.additions)+len(w.corrections)+len(w.removals) < atOnce {
		return nil
	}
	return w.flush()
}

func (w *historyWriter) flush() error {
	if err := w.checkEvents(); err != nil {
		return err
	}
	err := errors.Join(w.remove(w.removals), w.correct(w.corrections), w.add(w.additions))
	w.additions, w.removals, w.corrections = w.additions[:0], w.removals[:0], w.corrections[:0]
	return err
}

// checkEvents refuses a new response whose event is stored. If that were the same student's, it would not be new.
func (w *historyWriter) checkEvents() error {
	var events []string
	for i := range w.additions {
		if event := w.additions[i].Event; event != "" && w.checksEvents {
			events = append(events, event)
		}
	}
	if len(events) == 0 {
		return nil
	}
	stored, err := w.ByEvent(events)
	if i := slices.IndexFunc(events, func(event string) bool { return stored[event].ID != 0 }); i >= 0 {
		return dataset.EventReused(events[i])
	}
	return err
}
