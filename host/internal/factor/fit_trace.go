package factor

import (
	"math/rand/v2"
	"slices"

	"cogdiag/host/internal/trace"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

const (
	// tracedAnswers bounds the cost of learning how students change. Beyond it, students are drawn at random.
	tracedAnswers = 250_000
	// The students are dealt into tracedFolds, and each is traced with exercises that were fitted without their fold.
	tracedFolds = 3
)

// FitTrace gives the offsets their spread and, if the responses have an order, learns how students change.
func (s *Session) FitTrace(spread float32) {
	s.Trace = trace.Starting(spread)
	if !s.learning || !trace.HasOrder(s.request.Responses) {
		return
	}
	visible := s.request.Cohort
	visible.Responses = s.visible(visible.Responses)
	if trace.HasOrder(visible.Responses) {
		s.Trace = trace.Fit(s.tracedData(visible), spread)
	}
}

func (s *Session) tracedData(visible sdk.Cohort) *trace.Data {
	data := &trace.Data{Cohort: visible, Bank: s.bank, Seed: s.request.Seed}
	data.Folds = make([]trace.Exercises, tracedFolds)
	fit := s.Fit
	if data.Responses.Len() > tracedAnswers {
		students := drawStudents(&visible, tracedAnswers, s.request.Seed)
		data.Students, data.Responses = len(students), data.Responses.OfStudents(students)
		fit = fit.Parts()(students)
	}
	kernel.Parallel(tracedFolds, func(fold int) {
		inFold := func(answer int) bool { return int(fit.Answers.Student[answer])%tracedFolds == fold }
		data.Folds[fold] = *fit.Without(inFold).traced()
	})
	return data
}

// drawStudents returns, in ascending order, random students who have about so many responses in all.
func drawStudents(cohort *sdk.Cohort, responses int32, seed uint64) []int32 {
	starts := cohort.Responses.Starts(cohort.Students)
	var students []int32
	for _, student := range rand.New(rand.NewPCG(seed, 5)).Perm(cohort.Students) {
		if responses <= 0 {
			break
		}
		students = append(students, int32(student))
		responses -= starts[student+1] - starts[student]
	}
	slices.Sort(students)
	return students
}
