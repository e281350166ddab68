package main

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"cogdiag/sdk"
)

// On thousands of students the posterior has modes that no chain can leave: they differ in which skill
// accounts for the hard exercises. A mean over chains in different modes would fit none, so pilots look
// for a deep mode, and the chains all start from it.
const (
	pilots = 4
	// A pilot runs on a sixteenth, an eighth and a quarter of the students, where that is at least this many.
	fewestInPilot = 200
	// Each such stage does this share of a chain's work.
	stageShare = 0.04
	// comparedStudents is about how many students' answers decide between the pilots.
	comparedStudents = 1500
)

// bestPilot returns the pilot whose parameters explain the answers best, or nil if there are too few answers for
// pilots.
func (s *sampler) bestPilot(ctx context.Context) (*chain, error) {
	var stages []*answerTable
	for _, every := range []int{16, 8, 4} {
		if s.request.Students/every < fewestInPilot {
			continue
		}
		stage := trainingTable(everyNth(&s.request.Cohort, every), s.exercises, len(s.answers.testing))
		// Where exercises have few answers each, fewer students save little, and the modes are shallow anyway.
		if s.work(stage) < s.work(s.answers)/2 {
			stage.step = s.answers.step
			stages = append(stages, stage)
		}
	}
	if len(stages) == 0 {
		return nil, nil
	}
	compared := everyNth(&s.request.Cohort, max(s.request.Students/comparedStudents, 1))
	chains := make([]*chain, pilots)
	evidence := make([]float64, pilots)
	err := inParallel(s.request.Threads, pilots, func(number int) error {
		pilot, err := s.runPilot(ctx, stages, newNoise(s.request.Seed, ^uint64(number)))
		if err != nil {
			return err
		}
		chains[number] = pilot
		evidence[number] = newPopulation(pilot.parameters).logEvidence(compared)
		return nil
	})
	return chains[floats.MaxIdx(evidence)], err
}

// runPilot runs a chain on ever more students. With few, sweeps are cheap and the modes are shallow.
func (s *sampler) runPilot(ctx context.Context, stages []*answerTable, random noise) (*chain, error) {
	var c *chain
	for _, stage := range stages {
		c = s.start(c, stage, random)
		perRound := int(math.Ceil(stageShare * float64(s.sweeps) * s.work(s.answers) / s.work(stage) / warmUpRounds))
		for round := range warmUpRounds {
			if err := c.runRound(ctx, round, perRound, nil); err != nil {
				return nil, err
			}
		}
	}
	return c, nil
}

// start returns a chain with students of its own, at the parameters of from or, if that is nil, at random ones.
func (s *sampler) start(from *chain, answers *answerTable, random noise) *chain {
	p, positions := &parameters{exercises: s.exercises, sigma: startingSigma}, make([][]float64, len(s.exercises))
	if from != nil {
		p.difficulty, p.sigma = from.difficulty, from.sigma
		for i, w := range from.walkers {
			positions[i] = slices.Clone(w.position)
		}
		return newChain(p, positions, answers, random)
	}
	for range answers.testing {
		p.difficulty = append(p.difficulty, float32(random.NormFloat64()*difficultySpread/2))
	}
	for i, e := range s.exercises {
		positions[i] = []float64{-2 * random.Float64(), -2 * random.Float64()}
		for len(positions[i]) < e.dimensions() {
			positions[i] = append(positions[i], random.NormFloat64()/4)
		}
	}
	return newChain(p, positions, answers, random)
}

func everyNth(cohort *sdk.Cohort, n int) *sdk.Cohort {
	var students []int32
	for student := 0; student < cohort.Students; student += n {
		students = append(students, int32(student))
	}
	return &sdk.Cohort{Students: len(students), Responses: cohort.Responses.OfStudents(students)}
}
