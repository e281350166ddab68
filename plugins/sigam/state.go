package main

import (
	"slices"

	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// fitted is all that a fit leaves behind.
type fitted struct {
	*parameters
	// scoreVariances holds the posterior variance of each exercise's mean score.
	scoreVariances []float32
	// uncertainties has one for each exercise. It is nil after the paper's sampler.
	uncertainties []uncertainty
}

// The arrays of a stored model.
const (
	// One row: each skill's difficulty.
	skillsArray = "skills"
	// A row per exercise: slip, guess, 1 if it is graded, and the variance of its mean score.
	exercisesArray, exerciseColumns = "exercises", 4
	// One row: the learned values of each exercise's measure in turn, and then sigma.
	valuesArray = "values"
	// A row per peak: each exercise's position in turn. The paper's sampler leaves out this array and the next.
	peaksArray = "peaks"
	// One row: each exercise's axes in turn.
	axesArray = "axes"
)

func (f *fitted) state() sdk.State {
	exercises := tensor.New(len(f.exercises), exerciseColumns)
	var values []float32
	for i, e := range f.exercises {
		var graded float32
		if e.graded {
			graded = 1
		}
		copy(exercises.Row(i), []float32{e.slip, e.guess, graded, f.scoreVariances[i]})
		values = append(values, e.measure.Values[:e.learned]...)
	}
	arrays := map[string]tensor.Matrix{
		skillsArray: oneRow(f.difficulty), exercisesArray: exercises, valuesArray: oneRow(append(values, f.sigma)),
	}
	if f.uncertainties != nil {
		arrays[peaksArray], arrays[axesArray] = packUncertainties(f.uncertainties)
	}
	return sdk.State{Arrays: arrays}
}

func oneRow(values []float32) tensor.Matrix { return tensor.Wrap(1, len(values), values) }

func packUncertainties(uncertainties []uncertainty) (peaks, axes tensor.Matrix) {
	var positions, allAxes []float32
	count := len(uncertainties[0].positions)
	for peak := range count {
		for _, u := range uncertainties {
			positions = append(positions, convert[float32](u.positions[peak])...)
		}
	}
	for _, u := range uncertainties {
		allAxes = append(allAxes, convert[float32](slices.Concat(u.axes...))...)
	}
	return tensor.Wrap(count, len(positions)/count, positions), oneRow(allAxes)
}

var errOtherShape = sdk.Invalid("model", "its parameters do not match its exercises and concepts; train it again")

// fromState fills in the exercises.
func fromState(state sdk.State, exercises []exercise, skillCount int) (*fitted, error) {
	skills, rows, stored := state.Arrays[skillsArray], state.Arrays[exercisesArray], state.Arrays[valuesArray]
	count := learnedValues(exercises)
	if !hasShape(skills, 1, skillCount) || !hasShape(rows, len(exercises), exerciseColumns) ||
		!hasShape(stored, 1, count+1) {
		return nil, errOtherShape
	}
	values := stored.Row(0)
	f := &fitted{parameters: &parameters{difficulty: skills.Row(0), exercises: exercises, sigma: values[count]}}
	for i := range exercises {
		e, row := &exercises[i], rows.Row(i)
		e.slip, e.guess, e.graded = row[0], row[1], row[2] == 1
		f.scoreVariances = append(f.scoreVariances, row[3])
		copy(e.measure.Values, values[:e.learned])
		values = values[e.learned:]
	}
	var err error
	if peaks, ok := state.Arrays[peaksArray]; ok {
		f.uncertainties, err = unpackUncertainties(peaks, state.Arrays[axesArray], exercises)
	}
	return f, err
}

func unpackUncertainties(peaks, axes tensor.Matrix, exercises []exercise) ([]uncertainty, error) {
	var dimensions, squares int
	for _, e := range exercises {
		dimensions += e.dimensions()
		squares += e.dimensions() * e.dimensions()
	}
	if peaks.Rows == 0 || peaks.Cols != dimensions || !hasShape(axes, 1, squares) {
		return nil, errOtherShape
	}
	uncertainties := make([]uncertainty, len(exercises))
	start, rest := 0, convert[float64](axes.Row(0))
	for i, e := range exercises {
		u, size := &uncertainties[i], e.dimensions()
		for peak := range peaks.Rows {
			u.positions = append(u.positions, convert[float64](peaks.Row(peak)[start:start+size]))
		}
		u.axes = slices.Collect(slices.Chunk(rest[:size*size], size))
		start, rest = start+size, rest[size*size:]
	}
	return uncertainties, nil
}

func hasShape(m tensor.Matrix, rows, cols int) bool { return m.Rows == rows && m.Cols == cols }

func convert[To, From float32 | float64](values []From) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = To(value)
	}
	return converted
}

func learnedValues(exercises []exercise) (count int) {
	for _, e := range exercises {
		count += e.learned
	}
	return count
}
