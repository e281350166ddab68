package trace

import (
	"math/rand/v2"
	"slices"

	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// Data is what a [Model] is fitted to.
type Data struct {
	sdk.Cohort
	Bank *sdk.Bank
	// Folds has the exercises as the factors would know them without some students. Student s is absent from
	// Folds[s % len(Folds)], and is traced with that one. Otherwise each answer would help to predict itself.
	Folds []Exercises
	Seed  uint64
}

// example is a student to learn from.
type example struct {
	history   *History
	exercises Exercises
}

// examplesOf returns the students who have answers, in random order.
func examplesOf(data *Data) []example {
	starts := data.Responses.Starts(data.Students)
	students := rand.New(rand.NewPCG(data.Seed, 3)).Perm(data.Students)
	students = slices.DeleteFunc(students, func(student int) bool { return starts[student] == starts[student+1] })
	examples := make([]example, len(students))
	kernel.ParallelBlocks(len(students), examplesPerTask, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			student := students[i]
			responses := Span(data.Responses, int(starts[student]), int(starts[student+1]))
			examples[i] = example{NewHistory(responses), data.Folds[student%len(data.Folds)]}
		}
	})
	return examples
}

// Span returns a view of responses lo to hi-1.
func Span(r sdk.Responses, lo, hi int) sdk.Responses {
	view := sdk.Responses{Pairs: r.Range(lo, hi), Score: r.Score[lo:hi]}
	if r.Time != nil {
		view.Time = r.Time[lo:hi]
	}
	if r.Order != nil {
		view.Order = r.Order[lo:hi]
	}
	return view
}

// leading returns the first examples, as many as have about so many answers.
func leading(examples []example, answers int) []example {
	for i := range examples {
		answers -= examples[i].history.Len()
		if answers <= 0 {
			return examples[:i+1]
		}
	}
	return examples
}

// answerStarts returns where each example's answers would begin if all lay end to end, and then their total.
func answerStarts(examples []example) []int {
	starts := make([]int, len(examples)+1)
	for i := range examples {
		starts[i+1] = starts[i] + examples[i].history.Len()
	}
	return starts
}

// examplesPerTask share one goroutine's buffers.
const examplesPerTask = 16
