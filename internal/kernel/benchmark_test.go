package kernel

import (
	"fmt"
	"testing"
)

// These time the assembly where there is any. Add -tags purego for the Go twins.

// measure reports nanoseconds for each of the items that run handles, or GFLOP/s if those are operations.
func measure(b *testing.B, name, unit string, items int, run func()) {
	b.Helper()
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			run()
		}
		figure := float64(b.Elapsed().Nanoseconds()) / float64(b.N) / float64(items)
		if unit == "GFLOP/s" {
			figure = 1 / figure
		}
		b.ReportMetric(figure, unit)
	})
}

func (f fixture) compact(rows, cols int) Matrix { return f.matrix(rows, cols).Clone() }

// BenchmarkLayer times the three products of a dense layer: forward, and the gradients of its weights and input.
func BenchmarkLayer(b *testing.B) {
	f := newFixture(b)
	for _, shape := range [][3]int{
		{256, 32, 32}, {256, 15, 32}, {256, 32, 15}, {256, 32, 1}, {256, 1, 32}, {128, 96, 112},
		{1, 112, 700}, {8, 112, 700}, {128, 112, 700}, {256, 512, 256}, {256, 1536, 512},
	} {
		rows, in, out := shape[0], shape[1], shape[2]
		x, w, y, bias := f.compact(rows, in), f.compact(in, out), f.compact(rows, out), f.floats(out)
		dx, dw := New(rows, in), New(in, out)
		name, operations := fmt.Sprintf("%dx%dx%d/", rows, in, out), 2*rows*in*out
		measure(b, name+"Affine", "GFLOP/s", operations, func() { Affine(y, x, w, bias) })
		measure(b, name+"TransA", "GFLOP/s", operations, func() { MulAddTransA(dw, x, y) })
		measure(b, name+"TransB", "GFLOP/s", operations, func() { MulAddTransB(dx, y, w) })
	}
}

func BenchmarkEdges(b *testing.B) {
	const rows, sources = 256, 5000
	f := newFixture(b)
	for _, degree := range []int{3, 200} {
		edges := f.edges(rows, 1, degree, sources)
		count := len(edges.Entries())
		values, weights := f.floats(count), f.floats(count)
		name := fmt.Sprintf("degree1-%d/", degree)
		for _, cols := range []int{8, 32, 112, 512} {
			a, x, dst := f.compact(rows, cols), f.compact(sources, cols), New(rows, cols)
			measure(b, fmt.Sprint(name, "Dots", cols), "ns/edge", count, func() { EdgeDots(values, a, x, edges) })
			measure(b, fmt.Sprint(name, "Sum", cols), "ns/edge", count, func() { EdgeSum(dst, weights, x, edges) })
			measure(b, fmt.Sprint(name, "Scatter", cols), "ns/edge", count, func() {
				EdgeScatter(x, weights, a, edges)
			})
		}
		measure(b, name+"Softmax", "ns/edge", count, func() { EdgeSoftmax(values, edges) })
		measure(b, name+"SoftmaxBackward", "ns/edge", count, func() {
			copy(values, weights)
			EdgeSoftmaxBackward(values, weights, edges)
		})
	}
}

func BenchmarkPairs(b *testing.B) {
	const count, rows = 4096, 2000
	f := newFixture(b)
	left, right, values := f.indexes(count, rows), f.indexes(count, rows), f.floats(count)
	for _, cols := range []int{1, 16, 32} {
		x, y, dst := f.compact(rows, cols), f.compact(rows, cols), New(rows, cols)
		measure(b, fmt.Sprint("Dots", cols), "ns/pair", count, func() { PairDots(values, x, left, y, right) })
		measure(b, fmt.Sprint("Sum", cols), "ns/pair", count, func() { PairSum(dst, left, values, y, right) })
	}
}

func BenchmarkElementwise(b *testing.B) {
	const n = 2048
	f := newFixture(b)
	dst, x := make([]float32, n), f.compact(1, n).Data
	Abs(x, x)
	for _, unary := range unaries {
		measure(b, unary.name, "ns/element", n, func() { unary.run(dst, x) })
	}
	measure(b, "TanhBackward", "ns/element", n, func() { TanhBackward(dst, x, x) })
	measure(b, "DropoutMask", "ns/element", n, func() { DropoutMask(dst, 0.5, 1, 0) })
}

func BenchmarkGaussianMoments(b *testing.B) {
	const rows = 128
	f := newFixture(b)
	for _, n := range []int{4, 12, 13, 33} {
		precision, _ := f.precisions(rows, n)
		pull, mean, moment := f.compact(rows, n), New(rows, n), New(rows, precision.Cols)
		measure(b, fmt.Sprint(n), "ns/system", rows, func() { GaussianMoments(mean, moment, precision, pull) })
	}
}
