package factor

import (
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// Answers is a set of responses, listed both ways.
type Answers struct {
	sdk.Responses
	// ByStudent lists each student's exercises. Its entries are the responses, in order.
	ByStudent kernel.Lists

	byExercise      kernel.Lists
	scoreByExercise []float32
}

// NewAnswers indexes responses, which it keeps, by student and by exercise.
func NewAnswers(responses sdk.Responses, students, exercises int) *Answers {
	a := studentAnswers(responses, students)
	var origin []int32
	a.byExercise, origin = a.ByStudent.Transpose(exercises)
	a.scoreByExercise = kernel.Pick(responses.Score, origin)
	return a
}

// studentAnswers costs nothing for the exercises that nobody answered, and leaves byExercise empty.
func studentAnswers(responses sdk.Responses, students int) *Answers {
	return &Answers{Responses: responses, ByStudent: kernel.Lists{Start: responses.Starts(students), Index: responses.Exercise}}
}

// PerExercise counts each exercise's answers.
func (a *Answers) PerExercise() []int32 { return a.byExercise.Lengths() }
