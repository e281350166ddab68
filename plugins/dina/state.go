package main

import (
	"errors"
	"slices"

	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// The arrays of the state. All have profiles, one row of shares. DINA and DINO have a row for each exercise: guess,
// slip, and the answers behind each. G-DINA has a row for each group: its chance, and the answers behind that.
const (
	profilesArray, exercisesArray, groupsArray = "profiles", "exercises", "groups"
	exerciseColumns, groupColumns              = 4, 2
)

// fitted is what diagnoses: the posterior mode under the pooled priors.
type fitted struct {
	// chances has each group's, and answers how many, real and prior, each rests on.
	chances, answers []float64
	// profiles has each profile's share of the students, which is never 0.
	profiles []float64
}

// answersBehind returns how many answers, real and prior, each group's chance rests on.
func (e *em) answersBehind(c *counts) (answers []float64) {
	// A known chance has no error to speak of.
	const behindKnown = 1e6
	for exercise := range e.exercises() {
		for _, r := range e.records(c, exercise) {
			if e.isHeld[exercise] {
				answers = append(answers, behindKnown)
			} else {
				answers = append(answers, r.total())
			}
		}
	}
	return answers
}

// discrimination returns the mean gain in the logit of a right answer from meeting all of an exercise's conditions.
func (f fitted) discrimination(l *lattice) (mean float64) {
	for exercise := range l.exercises() {
		chances := ofExercise(l, exercise, f.chances)
		mean += (tensor.Logit(chances[len(chances)-1]) - tensor.Logit(chances[0])) / float64(l.exercises())
	}
	return mean
}

func (f fitted) parameters(l *lattice) parameters {
	return parameters{chances: f.chances, shares: l.gather(f.profiles)}
}

func (e estimator) state(f fitted) sdk.State {
	arrays := map[string]tensor.Matrix{profilesArray: toMatrix(f.profiles, len(f.profiles))}
	var cells []float64
	if e.isBinary() {
		for i := 0; i < len(f.chances); i += 2 {
			cells = append(cells, f.chances[i], 1-f.chances[i+1], f.answers[i], f.answers[i+1])
		}
		arrays[exercisesArray] = toMatrix(cells, exerciseColumns)
	} else {
		for i, chance := range f.chances {
			cells = append(cells, chance, f.answers[i])
		}
		arrays[groupsArray] = toMatrix(cells, groupColumns)
	}
	return sdk.State{Arrays: arrays}
}

func (e estimator) readState(state sdk.State, l *lattice) (fitted, error) {
	f := fitted{profiles: toFloat64(state.Arrays[profilesArray].Data)}
	if e.isBinary() {
		for row := range slices.Chunk(toFloat64(state.Arrays[exercisesArray].Data), exerciseColumns) {
			if len(row) == exerciseColumns {
				f.chances = append(f.chances, row[0], 1-row[1])
				f.answers = append(f.answers, row[2], row[3])
			}
		}
	} else {
		for row := range slices.Chunk(toFloat64(state.Arrays[groupsArray].Data), groupColumns) {
			if len(row) == groupColumns {
				f.chances = append(f.chances, row[0])
				f.answers = append(f.answers, row[1])
			}
		}
	}
	isOutside := func(value float64) bool { return !(value > 0 && value < 1) }
	isNone := func(answers float64) bool { return !(answers > 0) }
	hasShape := len(f.chances) == l.groups() && len(f.profiles) == len(l.classOf)
	hasBadShare := slices.ContainsFunc(f.chances, isOutside) || slices.ContainsFunc(f.profiles, isOutside)
	if !hasShape || hasBadShare || slices.ContainsFunc(f.answers, isNone) {
		return f, errors.New("the model's parameters do not fit its exercises and concepts; train it again")
	}
	return f, nil
}

func toMatrix(cells []float64, columns int) tensor.Matrix {
	m := tensor.New(len(cells)/columns, columns)
	for i, cell := range cells {
		m.Data[i] = float32(cell)
	}
	return m
}

func toFloat64(cells []float32) []float64 {
	wide := make([]float64, len(cells))
	for i, cell := range cells {
		wide[i] = float64(cell)
	}
	return wide
}
