package main

import (
	"context"

	"golang.org/x/sync/errgroup"

	"cogdiag/sdk"
)

const (
	// usualWork is how many answers and masteries one chain may sweep over when the user sets no sweeps.
	usualWork                = 400_000_000
	fewestSweeps, mostSweeps = 200, 8000
	// A fit has so many rounds, of which the first are the warm-up.
	rounds, warmUpRounds = 100, 20
	// drawsPerRound bounds the memory of the record.
	drawsPerRound = 6
	// agreement is the R-hat below which a fit that the user has not sized stops early.
	agreement = 1.02
)

// sample runs the chains. Each has its own random stream, so the threads change nothing.
func sample(ctx context.Context, request *sdk.FitRequest, exercises []exercise) (*record, error) {
	skills := len(request.Bank.Concepts)
	answers, sweeps := trainingSheet(&request.Cohort, exercises, skills), request.Options.Int(sweepsOption)
	automatic := sweeps == 0
	if automatic {
		sweeps = min(max(usualWork/(request.Responses.Len()+request.Students*skills), fewestSweeps), mostSweeps)
	}
	perRound := (sweeps + rounds - 1) / rounds
	chains := make([]*chain, request.Options.Int(chainsOption))
	r := newRecord(exercises, skills, len(chains))
	for round := range rounds {
		var group errgroup.Group
		group.SetLimit(max(request.Threads, 1))
		for number := range chains {
			group.Go(func() error {
				if round == 0 {
					chains[number] = newChain(exercises, answers, newNoise(request.Seed, uint64(number)))
				}
				return chains[number].runRound(ctx, round, perRound, func() { r.add(number, chains[number]) })
			})
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
		r.sweeps += perRound
		if automatic && round >= 2*warmUpRounds && round%10 == 0 && r.agrees(agreement) {
			break
		}
		request.Progress(sdk.Progress{Stage: "sampling", Done: round, Total: rounds})
	}
	request.Progress(sdk.Progress{Stage: "sampling", Done: rounds, Total: rounds})
	return r, nil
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
			c.survey(float64(round) / float64(round+1))
		case !c.warming && sweep%apart == 0:
			keep()
		}
	}
	return nil
}
