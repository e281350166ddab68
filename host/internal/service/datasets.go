package service

import (
	"context"
	"errors"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
)

// DatasetSummary counts what someone sees of a dataset.
type DatasetSummary struct {
	Name string `json:"name"`
	Counts
	Untagged int              `json:"untagged_exercises"`
	Groups   []store.Group    `json:"groups"`
	Settings dataset.Settings `json:"settings" doc:"Its title, and the lines between verdicts."`
	Created  time.Time        `json:"created"`

	Warnings []message.Message `json:"warnings,omitempty" doc:"What an edit's sender should know of it."`
}

// Counts is the size of some data.
type Counts struct {
	Students  int `json:"students"`
	Exercises int `json:"exercises"`
	Concepts  int `json:"concepts"`
	Responses int `json:"responses"`
}

// Datasets returns the datasets that who reaches, in order of name.
func (s *Service) Datasets(ctx context.Context, who auth.Identity) (list []DatasetSummary, err error) {
	names, err := s.store.DatasetNames(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		switch summary, err := s.Dataset(ctx, who, name); {
		case err == nil:
			list = append(list, summary)
		case !errors.Is(err, message.ErrForbidden) && !errors.Is(err, message.ErrNotFound):
			return nil, err
		}
	}
	return list, nil
}

// Dataset summarises one dataset.
func (s *Service) Dataset(ctx context.Context, who auth.Identity, name string) (summary DatasetSummary, err error) {
	err = s.read(ctx, who, name, func(r store.Reader) error {
		bank := r.Bank()
		summary = DatasetSummary{
			Name: name, Created: r.Info().Created, Untagged: countUntagged(bank.Exercises),
			Settings: bank.Settings.WithDefaults(),
		}
		if summary.Groups, err = visibleGroups(r, who); err != nil {
			return err
		}
		summary.Counts, err = countVisible(r, who)
		return err
	})
	return summary, err
}

// countVisible leaves out the students whom a teacher does not see, and their responses.
func countVisible(r store.Reader, who auth.Identity) (Counts, error) {
	counts := Counts{Exercises: len(r.Bank().Exercises), Concepts: len(r.Bank().Concepts)}
	if !who.Teacher() {
		counts.Students, counts.Responses = r.Info().Students, r.Info().Responses
		return counts, nil
	}
	students, err := r.Roster(store.Roster{Groups: who.Groups})
	if err != nil {
		return counts, err
	}
	responses, err := r.CountResponses(students, nil)
	counts.Students = len(students)
	for _, count := range responses {
		counts.Responses += count
	}
	return counts, err
}

func countUntagged(exercises []dataset.Exercise) (count int) {
	for _, exercise := range exercises {
		if len(exercise.Concepts) == 0 {
			count++
		}
	}
	return count
}

// Bank returns a dataset's exercises and concepts. The caller must not change them.
func (s *Service) Bank(ctx context.Context, who auth.Identity, name string) (bank *dataset.Dataset, err error) {
	err = s.read(ctx, who, name, func(r store.Reader) error {
		bank = r.Bank()
		return nil
	})
	return bank, err
}

// CheckConcept refuses a filter by a concept that the bank does not have. An empty id is no filter.
func CheckConcept(bank *dataset.Dataset, id string) error {
	if _, ok := bank.ConceptIndex(id); !ok && id != "" {
		return message.Invalid("concept", "concept_not_in_dataset",
			"{concept:q} is not in the dataset; check the id", id)
	}
	return nil
}

// Students returns the selected students.
func (s *Service) Students(
	ctx context.Context, who auth.Identity, selection Selection,
) (students []dataset.Student, page Page, err error) {
	err = s.read(ctx, who, selection.Dataset, func(r store.Reader) error {
		students, page, err = selection.students(r, who)
		return err
	})
	if err == nil {
		s.reads.note(who, selection.Dataset, idsOf(students)...)
	}
	return students, page, err
}

// CreateDataset makes an empty dataset, unless there is one of that name.
func (s *Service) CreateDataset(ctx context.Context, who auth.Identity, name string) error {
	edit := store.Edit{Dataset: name, Action: "create-dataset", Create: true}
	return s.edit(ctx, who, edit, func(store.Editor) error { return store.ErrUnchanged })
}

// HasHadDataset reports whether the store has a dataset of that name, or had one that was deleted.
func (s *Service) HasHadDataset(ctx context.Context, name string) (bool, error) {
	if _, err := s.Bank(ctx, auth.Operator, name); !errors.Is(err, message.ErrNotFound) {
		return true, err
	}
	deleted, err := s.store.DeletedAt(ctx, name)
	return !deleted.IsZero(), err
}
