package nn

import (
	"fmt"
	"math"
	"math/rand/v2"

	"cogdiag/sdk/tensor"
)

// CheckGradient compares gradient with finite differences of loss, which must read value each time that it is called.
// It nudges up to 24 entries of value, puts them back, and describes the first that disagrees.
func CheckGradient(random *rand.Rand, value, gradient tensor.Matrix, loss func() float64) error {
	const probes = 24
	if gradient.Rows != value.Rows || gradient.Cols != value.Cols {
		return fmt.Errorf("the gradient is %d x %d, but the value is %d x %d",
			gradient.Rows, gradient.Cols, value.Rows, value.Cols)
	}
	centre := loss()
	entries := random.Perm(value.Rows * value.Cols)
	for _, entry := range entries[:min(probes, len(entries))] {
		row, col := entry/value.Cols, entry%value.Cols
		claimed := float64(gradient.At(row, col))
		if found, ok := slopeAgrees(&value.Row(row)[col], claimed, centre, loss); !ok {
			return fmt.Errorf("at row %d, column %d the gradient is %.5g, but finite differences give %.5g",
				row, col, claimed, found)
		}
	}
	return nil
}

// slopeAgrees tries central differences and then each side alone, since a kink may lie on the other.
func slopeAgrees(x *float32, claimed, centre float64, loss func() float64) (found float64, ok bool) {
	const (
		relative = 0.02
		// noise is what rounding a float32 loss adds to a slope, per unit of loss.
		noise = 1e-4
	)
	original := *x
	defer func() { *x = original }()
	for _, step := range []float32{4e-3, 1e-3} {
		*x = original + step
		above := loss()
		*x = original - step
		below := loss()
		h := float64(step)
		found = (above - below) / (2 * h)
		for _, slope := range []float64{found, (above - centre) / h, (centre - below) / h} {
			if math.Abs(slope-claimed) <= relative*math.Abs(slope)+noise*math.Abs(centre) {
				return found, true
			}
		}
	}
	return found, false
}
