package model

import (
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// UnknownExerciseError is an exercise that is neither known to a model nor described.
// Callers that know where the id came from can add that.
type UnknownExerciseError struct {
	ID string
}

func (e *UnknownExerciseError) Error() string { return e.Unwrap().Error() }

// Unwrap gives the error its code.
func (e *UnknownExerciseError) Unwrap() error {
	return message.Invalid("", "exercise_unknown_to_model", "exercise {exercise:q} is neither known to the model "+
		"nor described; correct the id, or describe it with its concepts", e.ID)
}

// exerciseIndex finds an exercise that a question names.
func (s *Snapshot) exerciseIndex(id string) (int32, error) {
	if index, ok := s.ids.exercises[id]; ok {
		return index, nil
	}
	if err := s.CheckExercise(id); err != nil {
		return 0, err
	}
	return 0, &UnknownExerciseError{id}
}

// metExercise finds an exercise that the snapshot knows or has left out.
func (s *Snapshot) metExercise(id string) (dataset.Exercise, bool) {
	if index, ok := s.ids.exercises[id]; ok {
		return s.catalog.Exercises[index], true
	}
	leftOut, ok := s.leftOut.exercises[id]
	return leftOut.Exercise, ok
}

// concept finds a concept that a diagnosis can have.
func (s *Snapshot) concept(id string) (dataset.Concept, bool) {
	if index, ok := s.ids.concepts[id]; ok {
		return s.catalog.Concepts[index], id != HiddenConcept
	}
	return findConcept(s.untested, id)
}

// trainedExercise finds an exercise that training was given, answered or not.
func (o *opened) trainedExercise(id string) (dataset.Exercise, bool) {
	if exercise, ok := o.fitted.metExercise(id); ok {
		return exercise, true
	}
	unanswered := dataset.Dataset{Exercises: o.model.contents.Unanswered.Exercises}
	if index, ok := unanswered.ExerciseIndex(id); ok {
		return unanswered.Exercises[index], true
	}
	return dataset.Exercise{}, false
}

// trainedConcept finds a concept on or above an exercise that training was given.
func (o *opened) trainedConcept(id string) (dataset.Concept, bool) {
	if concept, ok := o.fitted.concept(id); ok {
		return concept, true
	}
	return findConcept(o.model.contents.Unanswered.Concepts, id)
}
