package service

import (
	"context"
	"slices"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
)

// DeleteExercise removes an exercise that nobody has answered.
func (s *Service) DeleteExercise(ctx context.Context, who auth.Identity, name, id string) error {
	edit := store.Edit{Dataset: name, Action: "delete-exercise"}
	_, err := s.editUndoably(ctx, who, edit, func(e *historyEditor) error {
		if _, stored := e.Bank().ExerciseIndex(id); !stored {
			return notFound("exercise", id)
		}
		students, err := e.Roster(store.Roster{})
		if err != nil {
			return err
		}
		counts, err := e.CountResponses(students, func(exercise string) bool { return exercise == id })
		if err != nil {
			return err
		}
		if slices.ContainsFunc(counts, func(count int) bool { return count > 0 }) {
			return message.Conflict("exercise_answered", "the exercise has responses; remove those first")
		}
		e.SetDetail(id)
		return e.ChangeBank(store.BankChange{DeletedExercises: []string{id}, Quizzes: withoutExercise(e.Bank(), id)})
	})
	return err
}

// DeleteConcept removes a concept that no exercise or other concept names.
func (s *Service) DeleteConcept(ctx context.Context, who auth.Identity, name, id string) error {
	edit := store.Edit{Dataset: name, Action: "delete-concept"}
	_, err := s.editUndoably(ctx, who, edit, func(e *historyEditor) error {
		bank := e.Bank()
		if _, stored := bank.ConceptIndex(id); !stored {
			return notFound("concept", id)
		}
		for _, exercise := range bank.Exercises {
			if slices.Contains(exercise.Concepts, id) {
				return message.Conflict("concept_tags_exercise",
					"exercise {exercise:q} is tagged with the concept; change its tags first", exercise.ID)
			}
		}
		for _, concept := range bank.Concepts {
			if concept.Parent == id {
				return message.Conflict("concept_is_parent",
					"the concept is the parent of {child:q}; change that first", concept.ID)
			}
		}
		e.SetDetail(id)
		return e.ChangeBank(store.BankChange{DeletedConcepts: []string{id}})
	})
	return err
}
