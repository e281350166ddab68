package kernel

import (
	"slices"
	"testing"
)

func TestReplaceWhere(t *testing.T) {
	forTwins(t, func(_ *testing.T, f fixture) {
		for n := range 70 {
			dst, src, sign := f.floats(n), f.floats(n), f.floats(n)
			want := slices.Clone(dst)
			for i := range want {
				if sign[i] < 0 {
					want[i] = src[i]
				}
			}
			ReplaceWhere(dst, src, sign)
			f.same("ReplaceWhere", dst, want)
		}
	})
}

func TestMaxMin(t *testing.T) {
	forTwins(t, func(_ *testing.T, f fixture) {
		for n := 1; n < 110; n++ {
			x, sets := f.matrix(5, n), f.edges(1+n%4, 0, 3, 5)
			dst, caps, want := f.floats(n), f.floats(sets.Len()), make([]float32, n)
			for j := range want {
				var minima []float32
				for t := range caps {
					values := []float32{caps[t]}
					for _, i := range sets.Row(t) {
						values = append(values, x.At(int(i), j))
					}
					minima = append(minima, slices.Min(values))
				}
				want[j] = slices.Max(minima)
			}
			MaxMin(dst, caps, x, sets)
			f.same("MaxMin", dst, want)
		}
	})
}
