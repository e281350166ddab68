package service

import (
	"context"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
)

func idsOf(students []dataset.Student) []string {
	ids := make([]string, len(students))
	for i, student := range students {
		ids[i] = student.ID
	}
	return ids
}

// gather builds a dataset of stored students with their responses. Its exercises are only named: those that were
// answered, and those given.
func gather(r store.Reader, students []dataset.Student, exercises []dataset.Exercise) (*dataset.Dataset, error) {
	var builder dataset.Builder
	for _, exercise := range exercises {
		_, _ = builder.Exercise(exercise.ID) // Ids were checked when they were stored.
	}
	info := r.Info()
	builder.Grow(len(students) * info.Responses / max(1, info.Students))
	err := r.Histories(idsOf(students), func(student int, history []dataset.Response) error {
		return builder.AddHistory(students[student], history)
	})
	if err != nil {
		return nil, err
	}
	data, err := builder.Build()
	if err != nil {
		return nil, err
	}
	data.Settings = r.Bank().Settings
	return data, nil
}

// withBank returns students with their responses, and every exercise, concept and quiz, which it shares with the bank.
func withBank(r store.Reader, students []dataset.Student) (*dataset.Dataset, error) {
	bank := r.Bank()
	data, err := gather(r, students, bank.Exercises)
	if err != nil {
		return nil, err
	}
	data.Exercises, data.Concepts, data.Quizzes = bank.Exercises, bank.Concepts, bank.Quizzes
	return data, nil
}

// whole returns all that who sees of a dataset.
func (s *Service) whole(ctx context.Context, who auth.Identity, name string) (data *dataset.Dataset, err error) {
	err = s.read(ctx, who, name, func(r store.Reader) error {
		data, err = readWhole(r, who)
		return err
	})
	return data, err
}

func readWhole(r store.Reader, who auth.Identity) (*dataset.Dataset, error) {
	students, _, err := Selection{}.students(r, who)
	if err != nil {
		return nil, err
	}
	return withBank(r, students)
}

// selectedStudents is what the store has on the students of a selection, at one moment.
type selectedStudents struct {
	// ids is in the selection's order.
	ids  []string
	page Page
	// bank has the dataset's exercises and concepts.
	// data has the students and their responses, and only names exercises.
	bank, data   *dataset.Dataset
	bankRevision uint64
}

// enoughAnswers leaves out the students who have under count answers to the exercises that matter.
type enoughAnswers struct {
	count   int
	matters func(exercise string) bool
}

func (e enoughAnswers) keep(r store.Reader, students []dataset.Student) ([]dataset.Student, error) {
	counts, err := r.CountResponses(idsOf(students), e.matters)
	if err != nil {
		return nil, err
	}
	var kept []dataset.Student
	for i, student := range students {
		if counts[i] >= e.count {
			kept = append(kept, student)
		}
	}
	return kept, nil
}

// readSelected reads the selected students.
func (s *Service) readSelected(
	ctx context.Context, who auth.Identity, selection Selection,
) (selected selectedStudents, err error) {
	err = s.read(ctx, who, selection.Dataset, func(r store.Reader) error {
		students, page, err := selection.students(r, who)
		if err != nil {
			return err
		}
		selected = selectedStudents{ids: idsOf(students), page: page, bank: r.Bank()}
		selected.bankRevision = r.Info().BankRevision
		selected.data, err = gather(r, students, nil)
		return err
	})
	return selected, err
}

// readRespondents returns the bank with those of some students, whose ids are in order, who have answered a newcomer.
func readRespondents(r store.Reader, ids []string, isNewcomer func(exercise string) bool) (*dataset.Dataset, error) {
	students := make([]dataset.Student, len(ids))
	for i, id := range ids {
		students[i].ID = id
	}
	respondents, err := enoughAnswers{1, isNewcomer}.keep(r, students)
	if err != nil {
		return nil, err
	}
	return withBank(r, respondents)
}
