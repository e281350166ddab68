package conformance

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"cogdiag/sdk/tensor"
)

// The tolerances of [figures.compare].
const (
	exact = 0
	// rounding admits sums that were taken in another order.
	rounding = 1e-5
)

// figures is the numbers in some replies, by a name that reads well in a sentence.
type figures map[string][]float32

// compare describes the first figure of got that is not the one in f. Large values are allowed a relative error.
func (f figures) compare(got figures, tolerance float64) error {
	for _, name := range slices.Sorted(maps.Keys(got)) {
		if len(got[name]) != len(f[name]) {
			return fmt.Errorf("%s changed from %d values to %d", name, len(f[name]), len(got[name]))
		}
		for i, want := range f[name] {
			if math.Abs(float64(got[name][i]-want)) > tolerance*max(1, math.Abs(float64(want))) {
				return fmt.Errorf("%s changed from %v to %v", name, want, got[name][i])
			}
		}
	}
	return nil
}

// compareValues compares one list of figures with another, up to rounding.
func compareValues(name string, want, got []float32) error {
	return figures{name: want}.compare(figures{name: got}, rounding)
}

// row is empty for a matrix that the model left out.
func row(m tensor.Matrix, i int) []float32 {
	if m.Empty() {
		return nil
	}
	return m.Row(i)
}
