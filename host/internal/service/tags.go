package service

import (
	"context"
	"fmt"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/set"
	"cogdiag/host/internal/store"
)

// Tagging says what some exercises test.
type Tagging struct {
	Exercises []ExerciseTags `json:"exercises"`
}

// ExerciseTags is the concepts of one exercise.
type ExerciseTags struct {
	ID       string   `json:"id" minLength:"1"`
	Concepts []string `json:"concepts" doc:"All its tags. A concept that is new is added."`
}

// Tag replaces the tags of stored exercises, whole or not at all. It is the one change that a teacher may make, and
// only to what their students have been set.
func (s *Service) Tag(ctx context.Context, who auth.Identity, name string, tagging Tagging) error {
	edit := store.Edit{Dataset: name, Action: "edit-dataset"}
	return s.edit(ctx, who, edit, func(e store.Editor) error {
		taggable, err := taggableBy(e, who)
		if err != nil {
			return err
		}
		var changes Changes
		for _, exercise := range tagging.Exercises {
			if !taggable.Has(exercise.ID) {
				return message.NotFound("exercise_not_taggable",
					"{id:q} is not among the exercises that you can tag; check the id", exercise.ID)
			}
			// An empty list takes the tags off, where nil would keep them.
			concepts := append([]string{}, exercise.Concepts...)
			changes.Exercises = append(changes.Exercises, ExerciseChange{ID: exercise.ID, Concepts: concepts})
		}
		h := editHistories(e)
		h.SetDetail(fmt.Sprintf("the tags of %d exercises", len(changes.Exercises)))
		if err := changes.apply(h); err != nil {
			return err
		}
		_, err = h.keepChange(who, edit)
		return err
	})
}

// Taggable returns a test of whether [Service.Tag] takes an exercise from somebody.
func (s *Service) Taggable(ctx context.Context, who auth.Identity, name string) (func(exercise string) bool, error) {
	var taggable set.Set[string]
	err := s.read(ctx, who, name, func(r store.Reader) (err error) {
		taggable, err = taggableBy(r, who)
		return err
	})
	return taggable.Has, err
}

// taggableBy returns every exercise or, for a teacher, those that their students have answered and the others of the
// same quizzes.
func taggableBy(r store.Reader, who auth.Identity) (set.Set[string], error) {
	taggable := set.Set[string]{}
	if !who.Teacher() {
		for _, exercise := range r.Bank().Exercises {
			taggable[exercise.ID] = true
		}
		return taggable, nil
	}
	students, _, err := Selection{}.students(r, who)
	if err != nil {
		return nil, err
	}
	sittings := set.Set[string]{}
	err = r.Histories(idsOf(students), func(_ int, history []dataset.Response) error {
		for i := range history {
			taggable[history[i].Exercise], sittings[history[i].Sitting] = true, true
		}
		return nil
	})
	for _, quiz := range seenQuizzes(r.Bank().Quizzes, who, sittings.Has) {
		for _, question := range quiz.Questions {
			taggable[question.Exercise] = true
		}
	}
	return taggable, err
}
