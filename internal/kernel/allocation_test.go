//go:build !race

// The race detector makes a sync.Pool drop what it holds.

package kernel

import "testing"

func TestWarmCallsDoNotAllocate(t *testing.T) {
	forTwins(t, func(t *testing.T, f fixture) {
		a, b, dst, column := f.matrix(21, 21), f.matrix(21, 21), f.matrix(21, 21), f.matrix(21, 1)
		edges := f.edges(21, 1, 1, 21)
		values := f.floats(21)
		precision, _ := f.precisions(21, 6)
		allocations := testing.AllocsPerRun(10, func() {
			Affine(dst, a, b, nil)
			MulAddTransA(dst, a, b)
			MulAddTransB(dst, a, b)
			MulAdd(column, a, b.ColRange(0, 1))
			EdgeDots(values, a, b, edges)
			EdgeSoftmax(values, edges)
			EdgeSoftmaxBackward(values, values, edges)
			EdgeSum(dst, values, a, edges)
			EdgeScatter(dst, values, a, edges)
			PairSum(dst, nil, values, a, nil)
			GaussianMoments(dst.ColRange(0, 6), b, precision, a.ColRange(0, 6))
		})
		if allocations > 0 {
			t.Errorf("%g allocations", allocations)
		}
	})
}
