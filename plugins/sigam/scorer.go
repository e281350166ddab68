package main

import (
	"context"
	"math"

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
	scores, pairs := query.NewScores(), query.PairsByStudent()
	tensor.Parallel(query.Students, func(student int) {
		if len(pairs.Row(student))+len(query.Grid)+len(query.Concepts) == 0 || ctx.Err() != nil {
			return
		}
		p := s.given(responsesOf(&query.Cohort, student))
		for _, pair := range pairs.Row(student) {
			scores.Pairs[pair] = p.predict(int(query.Pairs.Exercise[pair]))
		}
		s.diagnose(scores, query, student, p)
	})
	return scores, ctx.Err()
}

// diagnose fills in a student's rows of scores.
func (s *scorer) diagnose(scores *sdk.Scores, query *sdk.Query, student int, p posterior) {
	grid := scores.Grid.Row(student)
	for position, exercise := range query.Grid {
		grid[position] = p.predict(int(exercise))
	}
	if len(query.Concepts) == 0 {
		return
	}
	draws := p.resample(200)
	departures, room := make([]float32, draws.x.Cols), make([]float32, draws.x.Cols)
	for i, concept := range query.Concepts {
		sample := query.Samples.Row(i)
		share := 1 / float32(len(sample))
		var mean, guess, doubt float32
		clear(departures)
		for _, position := range sample {
			exercise := int(query.Grid[position])
			e := &s.exercises[exercise]
			tensor.AddScaled(departures, share*e.rise(), draws.eta(exercise, room))
			mean, guess, doubt = mean+share*grid[position], guess+share*e.guess, doubt+share*share*s.doubt[exercise]
		}
		tensor.Linear(departures, departures, 1, guess-mean)
		above := reach(departures, doubt)
		tensor.Linear(departures, departures, -1, 0)
		scores.Low.Row(student)[i], scores.High.Row(student)[i] = max(mean-reach(departures, doubt), 0), min(mean+above, 1)
		scores.Mastery.Row(student)[i] = p.mean(p.x.Row(int(concept)))
	}
}

// reach returns the 95% point of some departures from a mean, widened by an independent variance.
func reach(departures []float32, variance float32) float32 {
	tail := len(departures) / 20
	point := max(departures[tensor.Largest(departures, tail+1)[tail]], 0)
	return float32(math.Hypot(float64(point), 1.645*math.Sqrt(float64(variance))))
}

func (s *scorer) Explain(_ context.Context, exercise int, query *sdk.Query) (*sdk.Report, error) {
	if !query.Added.Empty() {
		return nil, errNewcomers
	}
	e := s.exercises[exercise]
	var masteries tensor.Matrix
	if query.Students > 0 {
		draws := s.given(responsesOf(&query.Cohort, 0)).resample(1000).x
		masteries = tensor.New(draws.Cols, len(e.tags))
		for draw := range masteries.Rows {
			for k, skill := range e.tags {
				masteries.Row(draw)[k] = draws.At(int(skill), draw)
			}
		}
	}
	return explanation{s.bank, exercise, e.measure, e.slip, e.guess}.report(masteries), nil
}
