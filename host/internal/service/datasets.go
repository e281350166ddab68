package service

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"cogdiag/host/internal/advise"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/report"
	"cogdiag/host/internal/store"
	"cogdiag/host/internal/text"
)

// DatasetSummary counts what a key sees of a dataset.
type DatasetSummary struct {
	Name string `json:"name"`
	Counts
	Untagged int       `json:"untagged_exercises"`
	Groups   []Group   `json:"groups"`
	Created  time.Time `json:"created"`
}

// Counts is the size of some data.
type Counts struct {
	Students  int `json:"students"`
	Exercises int `json:"exercises"`
	Concepts  int `json:"concepts"`
	Responses int `json:"responses"`
}

// Group is a class, or any other set of students.
type Group struct {
	Name     string `json:"name"`
	Students int    `json:"students"`
}

// Datasets returns the datasets that the key reaches, in order of name.
func (s *Service) Datasets(key auth.Key) (list []DatasetSummary, err error) {
	names, err := s.store.Datasets()
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		switch summary, err := s.Dataset(key, name); {
		case err == nil:
			list = append(list, summary)
		case !errors.Is(err, auth.ErrForbidden) && !errors.Is(err, ErrNotFound):
			return nil, err
		}
	}
	return list, nil
}

// Dataset summarises one dataset.
func (s *Service) Dataset(key auth.Key, name string) (summary DatasetSummary, err error) {
	err = s.read(key, name, func(r *store.Reader) error {
		summary = DatasetSummary{
			Name: name, Created: r.Created, Untagged: countUntagged(r.Bank.Exercises),
			Counts: Counts{countStudents(r, key.Groups), len(r.Bank.Exercises), len(r.Bank.Concepts), r.Responses},
		}
		for _, group := range visibleGroups(r, key) {
			summary.Groups = append(summary.Groups, Group{group, countStudents(r, []string{group})})
		}
		if key.Teacher() {
			summary.Responses = 0
			for id := range r.Roster(key.Groups, "") {
				summary.Responses += len(r.AppendResponses(nil, id))
			}
		}
		return nil
	})
	return summary, err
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
func (s *Service) Bank(key auth.Key, name string) (bank *dataset.Dataset, err error) {
	err = s.read(key, name, func(r *store.Reader) error {
		bank = &r.Bank.Dataset
		return nil
	})
	return bank, err
}

// Students returns the selected students.
func (s *Service) Students(key auth.Key, selection Selection) (students []dataset.Student, page Page, err error) {
	err = s.read(key, selection.Dataset, func(r *store.Reader) error {
		students, page, err = selection.students(r, key)
		return err
	})
	return students, page, err
}

// StoredResponse is one attempt of a student.
type StoredResponse struct {
	// Ids count everybody's responses, so a teacher's key does not get them.
	ID       int64     `json:"id,omitzero" required:"false" doc:"Names the response, to correct or remove it. A teacher's key does not get it."`
	Exercise string    `json:"exercise"`
	Concepts []string  `json:"concepts" doc:"The exercise's tags."`
	Score    float64   `json:"score" doc:"Out of 1."`
	Time     time.Time `json:"time,omitzero" required:"false"`
}

// Responses returns a student's attempts in the period, in order of arrival.
func (s *Service) Responses(key auth.Key, name, student string, period dataset.Period) (list []StoredResponse, err error) {
	err = s.read(key, name, func(r *store.Reader) error {
		if _, err := findStudent(r, key, student); err != nil {
			return err
		}
		stored := slices.DeleteFunc(r.AppendResponses(nil, student), func(r store.Response) bool { return !period.Contains(r.Time) })
		for _, response := range stored {
			list = append(list, showResponse(r.Bank, key, response))
		}
		return nil
	})
	return list, err
}

func showResponse(bank *store.Bank, key auth.Key, response store.Response) StoredResponse {
	index, _ := bank.ExerciseIndex(bank.ID(response.Exercise))
	shown := StoredResponse{Exercise: bank.Exercises[index].ID, Concepts: bank.Exercises[index].Concepts, Score: report.Rounded(response.Score)}
	if !key.Teacher() {
		shown.ID = response.ID
	}
	if response.Time != 0 {
		shown.Time = time.UnixMilli(response.Time).UTC()
	}
	return shown
}

// TagSuggestion is the likeliest concepts of an untagged exercise, best first.
type TagSuggestion struct {
	Exercise string         `json:"exercise"`
	Concepts []SuggestedTag `json:"concepts" doc:"Empty if the exercise has neither text nor answers."`
}

// SuggestedTag is a concept for an exercise.
type SuggestedTag struct {
	dataset.Concept
	Score float64 `json:"score" doc:"Its share of 1 over all the concepts."`
}

// SuggestTags proposes concepts for a dataset's untagged exercises. It needs no model.
func (s *Service) SuggestTags(ctx context.Context, key auth.Key, name string) (list []TagSuggestion, err error) {
	data, err := s.whole(key, name)
	if err != nil {
		return nil, err
	}
	suggestions, err := advise.SuggestTags(ctx, s.rt.Text, text.Request{}, data)
	for _, suggestion := range suggestions {
		shown := TagSuggestion{Exercise: suggestion.Exercise.ID}
		for i, concept := range suggestion.Concepts {
			shown.Concepts = append(shown.Concepts, SuggestedTag{*concept, report.Rounded(suggestion.Scores[i])})
		}
		list = append(list, shown)
	}
	return list, err
}

// Export writes what the key sees of a dataset, as a zip of the standard folder.
func (s *Service) Export(key auth.Key, name string, out io.Writer) error {
	data, err := s.whole(key, name)
	if err != nil {
		return err
	}
	if err := s.store.Record(store.Event{Key: key.ID, Action: "export-dataset", Dataset: name}); err != nil {
		return err
	}
	return ingest.WriteZip(out, data)
}
