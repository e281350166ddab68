package main

import (
	"context"
	"math"
	"runtime"
	"slices"

	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// scorer is a fitted FuzzyCDF-SI-GAM. It holds no student.
type scorer struct {
	bank *sdk.Bank
	population
	// doubt is the posterior variance of each exercise's mean score.
	doubt []float32
}

func newScorer(bank *sdk.Bank, p *parameters, doubt []float32) *scorer {
	return &scorer{bank, newPopulation(p), doubt}
}

var errNewcomers = sdk.Unsupported("fuzzycdf-sigam takes no new exercises or concepts; train it again, or use sigam")

func (s *scorer) Score(ctx context.Context, query *sdk.Query) (*sdk.Scores, error) {
	if !query.Added.Empty() {
		return nil, errNewcomers
	}
	perConcept := func() tensor.Matrix { return tensor.New(query.Students, len(query.Concepts)) }
	scores := &sdk.Scores{
		Pairs: make([]float32, query.Pairs.Len()), Grid: tensor.New(query.Students, len(query.Grid)),
		Mastery: perConcept(), Low: perConcept(), High: perConcept(),
	}
	pairs := make([][]int, query.Students)
	for pair, student := range query.Pairs.Student {
		pairs[student] = append(pairs[student], pair)
	}
	return scores, inParallel(runtime.GOMAXPROCS(0), query.Students, func(student int) error {
		if len(pairs[student])+len(query.Grid)+len(query.Concepts) == 0 || ctx.Err() != nil {
			return ctx.Err()
		}
		p := s.given(ownAnswers(&query.Cohort, student))
		for _, pair := range pairs[student] {
			scores.Pairs[pair] = p.mean(p.successOn(int(query.Pairs.Exercise[pair]), p.room))
		}
		s.diagnose(scores, query, student, p)
		return nil
	})
}

// diagnose fills in a student's rows of scores.
func (s *scorer) diagnose(scores *sdk.Scores, query *sdk.Query, student int, p posterior) {
	if len(query.Grid)+len(query.Concepts) == 0 {
		return
	}
	picked := p.resample(200)
	grid, draws := scores.Grid.Row(student), tensor.New(len(query.Grid), len(picked))
	for position, exercise := range query.Grid {
		success := p.successOn(int(exercise), p.room)
		grid[position] = p.mean(success)
		tensor.Take(draws.Row(position), success, picked)
	}
	expected := make([]float32, len(picked))
	for i, concept := range query.Concepts {
		scores.Mastery.Row(student)[i] = p.mean(p.x.Row(int(concept)))
		sample := query.Samples.Row(i)
		share := 1 / float32(len(sample))
		var mean, doubt float32
		clear(expected)
		for _, position := range sample {
			tensor.AddScaled(expected, share, draws.Row(int(position)))
			mean, doubt = mean+share*grid[position], doubt+share*share*s.doubt[query.Grid[position]]
		}
		scores.Low.Row(student)[i], scores.High.Row(student)[i] = interval(expected, mean, doubt)
	}
}

// interval returns the middle 90% of draws, which it sorts, widened around their mean by an independent variance.
func interval(draws []float32, mean, variance float32) (low, high float32) {
	slices.Sort(draws)
	tail, extra := len(draws)/20, 1.645*math.Sqrt(float64(variance))
	widen := func(distance float32) float32 { return float32(math.Hypot(float64(max(distance, 0)), extra)) }
	return max(mean-widen(mean-draws[tail]), 0), min(mean+widen(draws[len(draws)-1-tail]-mean), 1)
}

func (s *scorer) Explain(_ context.Context, exercise int, query *sdk.Query) (*sdk.Report, error) {
	if !query.Added.Empty() {
		return nil, errNewcomers
	}
	e := s.exercises[exercise]
	var masteries tensor.Matrix
	if query.Students > 0 {
		p := s.given(query.Responses)
		picked := p.resample(1000)
		masteries = tensor.New(len(picked), len(e.tags))
		for i, draw := range picked {
			for k, skill := range e.tags {
				masteries.Row(i)[k] = p.x.At(int(skill), int(draw))
			}
		}
	}
	return explanation{s.bank, exercise, e.measure, e.slip, e.guess}.report(masteries), nil
}
