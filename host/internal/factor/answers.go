package factor

import (
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// A band has at least so many students, and so many answers for each exercise, that visiting every exercise again pays.
const bandStudents, bandAnswersPerExercise = 4096, 32

// Answers is a set of responses, listed both ways.
type Answers struct {
	sdk.Responses
	// ByStudent lists each student's exercises. Its entries are the responses, in order.
	ByStudent kernel.Lists

	bands     []band
	exercises int
}

// band lists each exercise's answers from students lo to hi-1, numbered from 0. These are few enough to stay in cache.
type band struct {
	lo, hi     int
	byExercise kernel.Lists
	scores     []float32
}

// NewAnswers indexes responses, which it keeps, by student and by exercise.
func NewAnswers(responses sdk.Responses, students, exercises int) *Answers {
	a := studentAnswers(responses, students)
	count := max(min(students/bandStudents, responses.Len()/(bandAnswersPerExercise*exercises)), 1)
	a.bands, a.exercises = make([]band, count), exercises
	kernel.Parallel(count, func(i int) {
		lo, hi := i*students/count, (i+1)*students/count
		byExercise, origin := a.ByStudent.RowRange(lo, hi).Transpose(exercises)
		a.bands[i] = band{lo, hi, byExercise, kernel.Pick(responses.Score, origin)}
	})
	return a
}

// studentAnswers costs nothing for the exercises that nobody answered, and has no bands.
func studentAnswers(responses sdk.Responses, students int) *Answers {
	byStudent := kernel.Lists{Start: responses.Starts(students), Index: responses.Exercise}
	return &Answers{Responses: responses, ByStudent: byStudent}
}

// PerExercise counts each exercise's answers.
func (a *Answers) PerExercise() []int32 {
	counts := make([]int32, a.exercises)
	for _, band := range a.bands {
		for exercise, count := range band.byExercise.Lengths() {
			counts[exercise] += count
		}
	}
	return counts
}
