package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// forTwins runs test on the Go twins and, where there is any, on the assembly.
func forTwins(t *testing.T, test func(t *testing.T, f fixture)) {
	t.Helper()
	defer func(assembly, wide bool) { useAssembly, useAVX512 = assembly, wide }(useAssembly, useAVX512)
	for _, name := range twins() {
		useAssembly, useAVX512 = name != "go", name == "avx512"
		t.Run(name, func(t *testing.T) { test(t, newFixture(t)) })
	}
}

func twins() []string {
	switch {
	case useAVX512:
		return []string{"go", "avx2", "avx512"}
	case useAssembly:
		return []string{"go", "avx2"}
	default:
		return []string{"go"}
	}
}

// A fixture makes seeded inputs and compares results.
type fixture struct {
	testing.TB
	*rand.Rand
}

func newFixture(tb testing.TB) fixture {
	tb.Helper()
	return fixture{tb, rand.New(rand.NewPCG(1, 2))}
}

// guard is a signalling NaN: reading it spoils a result, and any arithmetic changes its bits.
const guard = 0x7fa0beef

// strided returns random values with guards before, after and between the rows, and checks those on cleanup.
func (f fixture) strided(rows, cols, stride int) Matrix {
	const margin = 17
	data := make([]float32, rows*stride+2*margin)
	fill(data, math.Float32frombits(guard))
	m := Matrix{Rows: rows, Cols: cols, Stride: stride, Data: data[margin:][:max(0, (rows-1)*stride+cols)]}
	for i := range rows {
		for j := range cols {
			m.Row(i)[j] = 2*f.Float32() - 1
		}
	}
	f.Cleanup(func() {
		for i := range rows {
			fill(m.Row(i), math.Float32frombits(guard))
		}
		if slices.ContainsFunc(data, func(v float32) bool { return math.Float32bits(v) != guard }) {
			f.Errorf("wrote outside a %d x %d matrix", rows, cols)
		}
	})
	return m
}

func (f fixture) matrix(rows, cols int) Matrix { return f.strided(rows, cols, cols+3*f.IntN(2)) }

func (f fixture) floats(n int) []float32 { return f.strided(1, n, n).Data }

func (f fixture) indexes(count, size int) []int32 {
	indexes := make([]int32, count)
	for i := range indexes {
		indexes[i] = f.Int32N(int32(size))
	}
	return indexes
}

// edges returns a view that does not start at entry 0, with degrees from lo to hi.
func (f fixture) edges(rows, lo, hi, size int) Lists {
	var edges Lists
	edges.Append(0, 0, 0)
	for range rows {
		edges.Append(f.indexes(lo+f.IntN(hi-lo+1), size)...)
	}
	return edges.RowRange(1, rows+1)
}

func (f fixture) near(what string, got []float32, want []float64, tolerance float64) {
	f.Helper()
	for i, w := range want {
		if !(math.Abs(float64(got[i])-w) <= tolerance*max(1, math.Abs(w))) {
			f.Fatalf("%s: element %d of %d is %g, want %g", what, i, len(want), got[i], w)
		}
	}
}

func (f fixture) nearMatrix(what string, got Matrix, want *mat.Dense, tolerance float64) {
	f.Helper()
	for i := range got.Rows {
		f.near(what, got.Row(i), want.RawRowView(i), tolerance)
	}
}

func (f fixture) same(what string, got, want []float32) {
	f.Helper()
	if !slices.Equal(got, want) {
		f.Fatalf("%s: got %v, want exactly %v", what, got, want)
	}
}

func wide(x []float32) []float64 {
	result := make([]float64, len(x))
	for i, v := range x {
		result[i] = float64(v)
	}
	return result
}

func dense(m Matrix) *mat.Dense { return mat.NewDense(m.Rows, m.Cols, wide(m.Clone().Data)) }

func transposeOf(m Matrix) Matrix {
	result := New(m.Cols, m.Rows)
	Transpose(result, m)
	return result
}
