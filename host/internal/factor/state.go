package factor

import (
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/trace"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// The names of the model's arrays in a state.
const (
	meanArray         = "factors.mean"
	momentArray       = "factors.moment"
	coefficientsArray = "factors.coefficients"
	missedArray       = "factors.missed"
	priorArray        = "factors.prior"
	spreadArray       = "factors.spread"
)

// Store adds the model to a state's arrays.
func (m *Model) Store(arrays map[string]kernel.Matrix) {
	n := m.exercises.n
	arrays[meanArray] = m.Exercises().Clone()
	arrays[momentArray] = m.exercises.moment.ColRange(0, triangle(n)).Clone()
	arrays[coefficientsArray] = m.coefficients.ColRange(0, n).Clone()
	if missed := m.neighbours.missed; !missed.Empty() {
		arrays[missedArray] = missed.ColRange(0, n).Clone()
	}
	arrays[priorArray] = kernel.Wrap(1, triangle(n), m.priorCovariance)
	arrays[spreadArray] = kernel.Wrap(1, 1, []float32{m.Trace.Spread})
	m.Trace.Store(arrays)
}

// Load returns the model that [Model.Store] put in the state.
func Load(stored *sdk.EstimatorModel) (*Model, error) {
	bank, arrays := &stored.Bank, Arrays{Stored: stored.State.Arrays}
	n := min(max(stored.Options.Int("rank"), 1), MaxRank) + 1
	features := newDesign(bank, bank.Tags.Len()).features()
	mean := arrays.Get(meanArray, bank.Tags.Len(), n)
	moment := arrays.Get(momentArray, bank.Tags.Len(), triangle(n))
	coefficients := arrays.Get(coefficientsArray, features, n)
	prior := arrays.Get(priorArray, 1, triangle(n))
	spread := arrays.Get(spreadArray, 1, 1)
	var missed kernel.Matrix
	if textComponents(bank) > 0 {
		missed = arrays.Get(missedArray, bank.Tags.Len(), n)
	}
	if arrays.Err != nil {
		return nil, arrays.Err
	}
	traced, err := trace.Load(stored.State.Arrays, bank, spread.Data[0])
	if err != nil {
		return nil, err
	}
	m := &Model{
		Trace: traced, learning: stored.Options.Bool(LearningOption), bank: bank, cache: new(cache),
		exercises: newPosteriors(bank.Tags.Len(), n), coefficients: kernel.New(features, padded(n)),
	}
	m.Exercises().CopyFrom(mean)
	m.exercises.moment.ColRange(0, triangle(n)).CopyFrom(moment)
	m.coefficients.ColRange(0, n).CopyFrom(coefficients)
	if !missed.Empty() {
		m.neighbours = neighbours{directionsOf(bank.ExerciseText), kernel.New(missed.Rows, padded(n))}
		m.neighbours.missed.ColRange(0, n).CopyFrom(missed)
	}
	return m, m.setPrior(unpack(prior.Data, n))
}

// Arrays reads the arrays of a stored state. Err describes the first that was missing or of another shape.
type Arrays struct {
	Stored map[string]kernel.Matrix
	Err    error
}

// Get returns an array without copying, or an empty one if it has not that shape.
func (a *Arrays) Get(name string, rows, cols int) kernel.Matrix {
	array := a.Stored[name]
	if array.Rows == rows && array.Cols == cols {
		return array
	}
	if a.Err == nil {
		a.Err = message.Invalid("", "array_wrong_shape",
			"the model's array {array} is {rows} x {columns}, not {rows_due} x {columns_due}; train it again",
			name, array.Rows, array.Cols, rows, cols)
	}
	return kernel.Matrix{}
}
