package main

import (
	"slices"

	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// The arrays of a fitted model, all posterior means.
const (
	// One row: each skill's difficulty.
	skillsArray = "skills"
	// A row per exercise: slip, guess, 1 if it is graded, and the posterior variance of its mean score.
	exercisesArray = "exercises"
	// One row: the learned values of each exercise's measure in turn, and then sigma.
	valuesArray = "values"
)

func (r *record) state() sdk.State {
	skills, exercises := tensor.New(1, r.skills), tensor.New(len(r.exercises), 4)
	for k := range r.skills {
		skills.Data[k] = r.mean(r.ofSkill(k))
	}
	for i, e := range r.exercises {
		var graded float32
		if e.graded {
			graded = 1
		}
		copy(exercises.Row(i), []float32{r.mean(r.ofExercise(i, slipTrace)), r.mean(r.ofExercise(i, guessTrace)), graded, r.scoreVariance(i)})
	}
	values := append(r.meanWorth(), r.mean(r.ofSigma()))
	return sdk.State{Arrays: map[string]tensor.Matrix{skillsArray: skills, exercisesArray: exercises, valuesArray: tensor.Wrap(1, len(values), values)}}
}

// fromState fills in exercises, and returns the parameters and the variance of each exercise's mean score.
func fromState(state sdk.State, exercises []exercise, skillCount int) (*parameters, []float32, error) {
	skills, rows, stored := state.Arrays[skillsArray], state.Arrays[exercisesArray], state.Arrays[valuesArray]
	count := learnedValues(exercises)
	if !slices.Equal([]int{skills.Rows, skills.Cols, rows.Rows, rows.Cols, stored.Rows, stored.Cols}, []int{1, skillCount, len(exercises), 4, 1, count + 1}) {
		return nil, nil, sdk.Invalid("model", "its parameters do not match its exercises and concepts; train it again")
	}
	values := stored.Row(0)
	p, doubt := &parameters{difficulty: skills.Row(0), exercises: exercises, sigma: values[count]}, make([]float32, len(exercises))
	for i := range exercises {
		e, row := &exercises[i], rows.Row(i)
		e.slip, e.guess, e.graded, doubt[i] = row[0], row[1], row[2] == 1, row[3]
		values = values[copy(e.measure.Values[:e.learned], values):]
	}
	return p, doubt, nil
}

func learnedValues(exercises []exercise) (count int) {
	for _, e := range exercises {
		count += e.learned
	}
	return count
}
