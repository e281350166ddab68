package main

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"cogdiag/sdk"
)

const (
	usualChains = 2
	// A chain holds four numbers for each student and concept; at this many in all chains that is 800 MB.
	maxCells = 50_000_000
	// usualWork is what one chain may do when the user sets no sweeps: a few seconds.
	usualWork                = 7e9
	fewestSweeps, mostSweeps = 300, 10000
	// A fit has so many rounds, of which the first are the warm-up.
	rounds, warmUpRounds = 100, 15
	// drawsPerRound bounds the memory of the record.
	drawsPerRound = 6
)

// sampler is one fit by the paper's method. Every chain has its own random stream, so the threads change nothing.
type sampler struct {
	request   *sdk.FitRequest
	exercises []exercise
	answers   *answerTable
	sweeps    int
}

// sample is the paper's fit: it runs the chains and returns their draws.
func sample(ctx context.Context, request *sdk.FitRequest, exercises []exercise) (*record, error) {
	skills, chainCount := len(request.Bank.Concepts), cmp.Or(request.Options.Int(chainsOption), usualChains)
	if chainCount*request.Students*skills > maxCells {
		return nil, sdk.Unsupported("%d chains x %d students x %d concepts is more than the %d that "+
			"the paper's sampler takes; train on a sample of the students, or by the default method",
			chainCount, request.Students, skills, maxCells)
	}
	answers := trainingTable(&request.Cohort, exercises, skills)
	s := &sampler{request, exercises, answers, request.Options.Int(sweepsOption)}
	automatic := s.sweeps == 0
	if automatic {
		s.sweeps = int(min(max(usualWork/s.work(s.answers), fewestSweeps), mostSweeps))
	}
	progress := func(done int) { request.Progress(sdk.Progress{Stage: "sampling", Done: done, Total: rounds}) }
	progress(0)
	pilot, err := s.bestPilot(ctx)
	if err != nil {
		return nil, err
	}
	perRound := (s.sweeps + rounds - 1) / rounds
	chains := make([]*chain, chainCount)
	r := newRecord(exercises, skills, len(chains))
	r.piloted = pilot != nil
	for round := range rounds {
		err := inParallel(request.Threads, len(chains), func(number int) error {
			if round == 0 {
				chains[number] = s.start(pilot, s.answers, newNoise(request.Seed, uint64(number)))
			}
			return chains[number].runRound(ctx, round, perRound, func() { r.add(number, chains[number]) })
		})
		if err != nil {
			return nil, err
		}
		r.sweeps += perRound
		if automatic && round >= 2*warmUpRounds && round%10 == 0 && r.isEnough() {
			break
		}
		progress(round)
	}
	progress(rounds)
	return r, nil
}

// work is roughly the nanoseconds that a sweep takes. The clock would make the fit differ from run to run.
func (s *sampler) work(answers *answerTable) float64 {
	// A column has a fixed cost of about so many answers.
	const perColumn, perMastery = 120, 15
	total := perMastery * len(answers.counts) * len(answers.testing)
	for _, column := range answers.columns {
		skills := len(s.exercises[column.exercise].tags)
		total += (len(column.sign) + perColumn) * (2*skills + 4) * (skills + 1)
	}
	return float64(total)
}

// inParallel calls run for each of some tasks, on up to so many threads, and returns the first error.
func inParallel(threads, tasks int, run func(task int) error) error {
	var group errgroup.Group
	group.SetLimit(max(threads, 1))
	for task := range tasks {
		group.Go(func() error { return run(task) })
	}
	return group.Wait()
}

// runRound makes so many sweeps. After the warm-up it calls keep at even intervals.
func (c *chain) runRound(ctx context.Context, round, sweeps int, keep func()) error {
	c.warming = round < warmUpRounds
	apart := (sweeps + drawsPerRound - 1) / drawsPerRound
	for sweep := range sweeps {
		if err := ctx.Err(); err != nil {
			return err
		}
		c.sweep()
		switch {
		case c.warming && sweep%10 == 0:
			// The memory lengthens as the chain settles.
			c.measureSlopes(float64(round) / float64(round+1))
		case !c.warming && sweep%apart == 0:
			keep()
		}
	}
	return nil
}
