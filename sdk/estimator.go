package sdk

import (
	"context"
	"encoding/json"
	"slices"

	"cogdiag/internal/kernel"
	"cogdiag/sdk/tensor"
)

// Estimator is a whole model with its own fitting.
type Estimator interface {
	Describer
	Fit(ctx context.Context, request *FitRequest) (*Fit, error)
	// Load prepares a fitted model for scoring.
	Load(ctx context.Context, model *EstimatorModel) (Scorer, error)
}

// FitRequest is the training data. Every exercise in it has at least one response.
type FitRequest struct {
	Options Options
	Bank    Bank
	Cohort
	Seed uint64
	// Threads is how many cores the fit may use. It must not change the result.
	Threads int
	// Progress is never nil. Call it from one goroutine at a time.
	Progress func(Progress)
}

// Cohort is some students and their responses. A student may have none.
type Cohort struct {
	Students int
	// StudentKeys identifies each student. It is nil unless the model holds students.
	StudentKeys []string
	Responses   Responses
}

// Progress says how far one stage of a fit has come.
type Progress struct {
	Stage       string
	Done, Total int
}

// Fit is the outcome of fitting.
type Fit struct {
	State  State
	Report Report
}

// State is all that a fitted model needs later. It is data only: named arrays and a JSON value.
type State struct {
	Arrays map[string]tensor.Matrix
	JSON   json.RawMessage
}

// EstimatorModel is a fitted model as the host stored it.
type EstimatorModel struct {
	// Digest is the same for two models only if all else is.
	Digest  string
	Options Options
	Bank    Bank
	State   State
}

// Scorer is a loaded [Estimator] model. It may also be an [Explainer] or an [Extender].
type Scorer interface {
	Score(ctx context.Context, query *Query) (*Scores, error)
}

// Query asks about students, known or new, given all their responses.
type Query struct {
	Cohort
	// Added holds only the exercises and concepts that are new to the model; see [Bank.Extend].
	Added Bank
	// Pairs asks for one probability each: that of the student's next answer, if it were to this exercise.
	Pairs Pairs
	// Grid asks for every student's probability on each of these exercises. Diagnoses are made from it, so a model
	// that reads order may give the lasting level here, without what a next answer owes to the last few minutes.
	Grid []int32
	// Concepts asks for every student's mastery of each of these concepts.
	Concepts []int32
	// Samples has a row for each of Concepts: the positions in Grid of the exercises that stand for it, at least one.
	Samples tensor.Lists
	// AsOf is the moment that the query is about, in milliseconds since 1970 UTC. If it is 0, or before a student's
	// latest response, it is the moment just after that response. A model never reads the clock.
	AsOf int64
	// PairTimes says when each pair would be answered, and is 0 where that is AsOf. It is nil if no pair has a time.
	PairTimes []int64
	// EveryStep asks for the probability of each of the cohort's responses, from the student's earlier steps alone:
	// what a pair with that exercise and time would get if the history ended before the response's sitting. Nothing
	// else in the sitting may count, not even an earlier try or that there was a further one. AsOf does not bear on it.
	// Only a model with [Capabilities.EveryStep] is asked.
	EveryStep bool
	// OwnPrior says that the cohort is a whole group, whose figures will be averaged. The model first estimates the
	// students' distribution from them alone, since drawing each toward the trained one would shrink the differences
	// between groups. Only a model with [Capabilities.OwnPrior] is asked.
	OwnPrior bool
}

// TimeOfPair returns when a pair would be answered, or 0 for just after the student's latest response.
func (q *Query) TimeOfPair(pair int) int64 {
	if q.PairTimes != nil && q.PairTimes[pair] != 0 {
		return q.PairTimes[pair]
	}
	return q.AsOf
}

// PairsByStudent lists, for each student, the positions of their pairs.
func (q *Query) PairsByStudent() tensor.Lists { return kernel.Group(q.Pairs.Student, q.Students) }

// NewScores returns zeros for everything that the query asks, with masteries and bounds.
func (q *Query) NewScores() *Scores {
	perConcept := func() tensor.Matrix { return tensor.New(q.Students, len(q.Concepts)) }
	scores := &Scores{
		Pairs: make([]float32, q.Pairs.Len()), Grid: tensor.New(q.Students, len(q.Grid)),
		Mastery: perConcept(), Low: perConcept(), High: perConcept(),
	}
	if q.EveryStep {
		scores.Responses = make([]float32, q.Responses.Len())
	}
	return scores
}

// ExpectedScores averages a students x Grid matrix of probabilities over each concept's sample.
func (q *Query) ExpectedScores(grid tensor.Matrix) tensor.Matrix {
	expected := tensor.New(grid.Rows, len(q.Concepts))
	if grid.Rows == 1 {
		q.averageRow(expected.Row(0), grid.Row(0))
	} else {
		q.averageColumns(expected, grid)
	}
	return expected
}

// averageRow is [Query.ExpectedScores] for one student.
func (q *Query) averageRow(expected, probabilities []float32) {
	for concept := range expected {
		sample := q.Samples.Row(concept)
		var sum float32
		for _, at := range sample {
			sum += probabilities[at]
		}
		expected[concept] = sum / float32(len(sample))
	}
}

// averageColumns turns a few students at a time on their side, so that one vector adds an exercise for them all.
func (q *Query) averageColumns(expected, grid tensor.Matrix) {
	if expected.Empty() {
		return
	}
	width := min(grid.Rows, 16)
	ones := slices.Repeat([]float32{1}, len(q.Samples.Index))
	byExercise, byConcept := make([]float32, grid.Cols*width), make([]float32, expected.Cols*width)
	for lo := 0; lo < grid.Rows; lo += width {
		hi := min(lo+width, grid.Rows)
		probabilities := tensor.Wrap(grid.Cols, hi-lo, byExercise[:grid.Cols*(hi-lo)])
		sums := tensor.Wrap(expected.Cols, hi-lo, byConcept[:expected.Cols*(hi-lo)])
		kernel.Transpose(probabilities, grid.RowRange(lo, hi))
		clear(sums.Data)
		kernel.EdgeSum(sums, ones, probabilities, q.Samples)
		for concept := range sums.Rows {
			row, size := sums.Row(concept), float32(len(q.Samples.Row(concept)))
			for student := range row {
				row[student] /= size
			}
		}
		kernel.Transpose(expected.RowRange(lo, hi), sums)
	}
}

// Scores answers a [Query]. Every value lies in [0, 1].
type Scores struct {
	Pairs []float32
	// Grid is students x Query.Grid.
	Grid tensor.Matrix
	// Mastery is students x Query.Concepts. If it is empty, the host reports the expected score.
	Mastery tensor.Matrix
	// Low and High bound a 90% interval for [Query.ExpectedScores]. Both may be empty.
	Low, High tensor.Matrix
	// Responses answers [Query.EveryStep], with a probability at the position of each of the query's responses.
	Responses []float32
}

// Explainer is a [Scorer] that can say how an exercise works.
type Explainer interface {
	// Explain reports on one exercise and, if the query has a pair, on how student 0 meets it. The query asks for
	// nothing else. It has no other students, except those who have answered an exercise in Added.
	Explain(ctx context.Context, exercise int, query *Query) (*Report, error)
}

// Extender is a [Scorer] that can fit new exercises and concepts once, in place of in every query. The scorers of a
// model that declares [Capabilities.KeepsNewcomers] must be one.
type Extender interface {
	// Extend returns the model's state with the newcomers in added, fitted to the cohort's responses. The cohort is
	// the students who have answered one of them, and may be empty. The scorer itself must not change.
	//
	// The host keeps that state, and passes it to [Estimator.Load] with the whole bank; see [Bank.Extend]. The scorer
	// that results must answer as this one does when a query brings the same newcomers and cohort.
	Extend(ctx context.Context, added *Bank, cohort *Cohort) (*State, error)
}
