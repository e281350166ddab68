package factor

import (
	"math/rand/v2"
	"slices"

	"cogdiag/host/internal/trace"
	"cogdiag/internal/kernel"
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
	if s.learning && trace.HasOrder(s.Visible.Responses) {
		s.Trace = trace.Fit(s.tracedData(), spread)
	}
}

func (s *Session) tracedData() *trace.Data {
	data := &trace.Data{Cohort: s.Visible, Bank: s.bank, Seed: s.request.Seed}
	data.Folds = make([]trace.Exercises, tracedFolds)
	fit := s.Fit
	if data.Responses.Len() > tracedAnswers {
		students := s.drawStudents(tracedAnswers)
		data.Students, data.Responses = len(students), data.Responses.OfStudents(students)
		fit = fit.Parts()(students)
	}
	kernel.Parallel(tracedFolds, func(fold int) {
		inFold := func(answer int) bool { return int(fit.Answers.Student[answer])%tracedFolds == fold }
		data.Folds[fold] = *fit.Without(inFold).traced()
	})
	return data
}

// drawStudents returns, in ascending order, random students who have about so many visible responses in all.
func (s *Session) drawStudents(responses int32) []int32 {
	starts := s.Visible.Responses.Starts(s.Visible.Students)
	var students []int32
	for _, student := range rand.New(rand.NewPCG(s.request.Seed, 5)).Perm(s.Visible.Students) {
		if responses <= 0 {
			break
		}
		students = append(students, int32(student))
		responses -= starts[student+1] - starts[student]
	}
	slices.Sort(students)
	return students
}
