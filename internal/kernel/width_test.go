package kernel

import (
	"math"
	"slices"
	"testing"
)

// A stored model must give the same figures on a processor with AVX-512 as on one without.
func TestWideVectorsChangeNoBit(t *testing.T) {
	if !useAVX512 {
		t.Skip("this processor has no AVX-512")
	}
	defer func() { useAVX512 = true }()
	for _, cols := range []int{5, 16, 23, 32, 45, 96, 130, 250} {
		useAVX512 = false
		narrow := everyResult(newFixture(t), cols)
		useAVX512 = true
		for name, result := range everyResult(newFixture(t), cols) {
			sameBits := func(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }
			if !slices.EqualFunc(result, narrow[name], sameBits) {
				t.Errorf("%s differs with %d columns", name, cols)
			}
		}
	}
}

// everyResult runs each function that has a wide form.
func everyResult(f fixture, cols int) map[string][]float32 {
	const rows, depth = 37, 19
	results := map[string][]float32{}
	record := func(name string, run func(dst Matrix)) {
		dst := f.compact(rows, cols)
		run(dst)
		results[name] = dst.Data
	}
	x, y, edges := f.compact(rows, cols), f.compact(rows, cols), f.edges(rows, 0, 12, rows)
	weights := f.floats(len(edges.Entries()))
	for _, unary := range unaries {
		record(unary.name, func(dst Matrix) { unary.run(dst.Data, x.Data) })
	}
	record("AddProduct", func(dst Matrix) { AddProduct(dst.Data, x.Data, y.Data) })
	record("AbsBackward", func(dst Matrix) { AbsBackward(dst.Data, x.Data, y.Data) })
	record("DropoutMask", func(dst Matrix) { DropoutMask(dst.Data, 0.3, 7, 11) })
	record("MulAdd", func(dst Matrix) { MulAdd(dst, f.matrix(rows, depth), f.matrix(depth, cols)) })
	record("MulAddTransA", func(dst Matrix) { MulAddTransA(dst, f.matrix(depth, rows), f.matrix(depth, cols)) })
	record("MulAddTransB", func(dst Matrix) { MulAddTransB(dst, f.matrix(rows, depth), f.matrix(cols, depth)) })
	record("ColumnSums", func(dst Matrix) { ColumnSums(dst.Row(0), x) })
	record("EdgeSum", func(dst Matrix) { EdgeSum(dst, weights, x, edges) })
	record("EdgeScatter", func(dst Matrix) { EdgeScatter(dst, weights, x, edges) })
	return results
}
