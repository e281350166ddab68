package main

import (
	"errors"
	"slices"

	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// The arrays of the state. The first has a row of [rates] for each exercise, the second one row of shares.
const (
	exercisesArray, profilesArray = "exercises", "profiles"
	rateColumns                   = 4
)

// fitted is what diagnoses: the posterior mode under the pooled priors.
type fitted struct {
	exercises []rates
	// profiles has each profile's share of the students, which is never 0.
	profiles []float64
}

// rates is an exercise's guess and slip, with the number of answers, real and prior, that each rests on.
type rates struct {
	guess, slip, guessAnswers, slipAnswers float64
}

// chance is the probability of a right answer, given that of meeting the rule.
func (r rates) chance(met float64) float64 { return r.guess + met*(1-r.slip-r.guess) }

func (e *em) rates(at step) []rates {
	all := make([]rates, e.exercises())
	for exercise := range all {
		guess, slip := at.from.guess[exercise], at.from.slip[exercise]
		unmet, met := e.records(at.counts, exercise)
		all[exercise] = rates{guess, slip, unmet.total(), met.total()}
	}
	return all
}

// discrimination returns the mean gain in the logit of a right answer from meeting an exercise's rule.
func (f fitted) discrimination() (mean float64) {
	for _, r := range f.exercises {
		mean += (logit(1-r.slip) - logit(r.guess)) / float64(len(f.exercises))
	}
	return mean
}

func (f fitted) parameters(l *lattice) parameters {
	p := parameters{shares: l.gather(f.profiles)}
	for _, r := range f.exercises {
		p.guess, p.slip = append(p.guess, r.guess), append(p.slip, r.slip)
	}
	return p
}

func (f fitted) state() sdk.State {
	exercises, profiles := tensor.New(len(f.exercises), rateColumns), tensor.New(1, len(f.profiles))
	for i, r := range f.exercises {
		copy(exercises.Row(i), []float32{float32(r.guess), float32(r.slip), float32(r.guessAnswers), float32(r.slipAnswers)})
	}
	for p, share := range f.profiles {
		profiles.Data[p] = float32(share)
	}
	return sdk.State{Arrays: map[string]tensor.Matrix{exercisesArray: exercises, profilesArray: profiles}}
}

func readState(state sdk.State, l *lattice) (f fitted, err error) {
	exercises, profiles := state.Arrays[exercisesArray], state.Arrays[profilesArray]
	damaged := errors.New("the model's parameters do not fit its exercises and concepts; train it again")
	outside := func(value float32) bool { return !(value > 0 && value < 1) }
	if exercises.Rows != l.exercises() || exercises.Cols != rateColumns || profiles.Rows != 1 || profiles.Cols != len(l.classOf) ||
		slices.ContainsFunc(profiles.Data, outside) {
		return f, damaged
	}
	for i := range exercises.Rows {
		row := exercises.Row(i)
		if outside(row[0]) || outside(row[1]) || !(min(row[2], row[3]) > 0) {
			return f, damaged
		}
		f.exercises = append(f.exercises, rates{float64(row[0]), float64(row[1]), float64(row[2]), float64(row[3])})
	}
	for _, share := range profiles.Row(0) {
		f.profiles = append(f.profiles, float64(share))
	}
	return f, nil
}
