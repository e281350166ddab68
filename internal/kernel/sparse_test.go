package kernel

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

var widths = []int{1, 3, 8, 13, 16, 32, 63, 96, 112, 128, 250}

func TestEdges(t *testing.T) {
	forTwins(t, func(_ *testing.T, f fixture) {
		for _, cols := range widths {
			for _, degree := range []int{0, 3, 90} {
				edges := f.edges(29, 0, degree, 50)
				count := len(edges.Entries())
				a, x, dst := f.matrix(29, cols), f.matrix(50, cols), f.matrix(29, cols)
				dots, weights := f.floats(count), f.floats(count)
				scattered := f.matrix(50, cols)
				wantScattered := dense(scattered)
				exactA, exactX, wantSum := dense(a), dense(x), dense(dst)
				var wantDots []float64
				for i := range edges.Len() {
					for _, j := range edges.Row(i) {
						weight := float64(weights[len(wantDots)])
						floats.AddScaled(wantSum.RawRowView(i), weight, exactX.RawRowView(int(j)))
						floats.AddScaled(wantScattered.RawRowView(int(j)), weight, exactA.RawRowView(i))
						wantDots = append(wantDots, floats.Dot(exactA.RawRowView(i), exactX.RawRowView(int(j))))
					}
				}
				EdgeDots(dots, a, x, edges)
				f.near("EdgeDots", dots, wantDots, 1e-5)
				EdgeSum(dst, weights, x, edges)
				f.nearMatrix("EdgeSum", dst, wantSum, 1e-5)
				EdgeScatter(scattered, weights, a, edges)
				f.nearMatrix("EdgeScatter", scattered, wantScattered, 1e-5)

				for i := range edges.Len() {
					for e, j := range edges.Row(i) {
						alone := []float32{0}
						PairDots(alone, a, []int32{int32(i)}, x, []int32{j})
						f.same("edge alone", alone, ofRow(dots, edges, i)[e:e+1])
					}
				}
			}
		}
	})
}

func TestPairs(t *testing.T) {
	forTwins(t, func(_ *testing.T, f fixture) {
		for _, cols := range widths {
			for missing := range 7 {
				count := 1 + f.IntN(20)
				if cols <= 16 {
					count += pairBatch
				}
				a, b, dots := f.matrix(count, cols), f.matrix(count, cols), f.floats(count)
				aRows, bRows, weights := f.indexes(count, count), f.indexes(count, count), f.floats(count)
				exactA, exactB, wantSum, wantDots := dense(a), dense(b), dense(a), make([]float64, count)
				for k := range count {
					i, j, weight := int(aRows[k]), int(bRows[k]), float64(weights[k])
					i, j = unless(missing&1, i, k), unless(missing&2, j, k)
					wantDots[k] = floats.Dot(exactA.RawRowView(i), exactB.RawRowView(j))
					floats.AddScaled(wantSum.RawRowView(i), unless(missing&4, weight, 1), exactB.RawRowView(j))
				}
				aRows, bRows = unless(missing&1, aRows, nil), unless(missing&2, bRows, nil)
				PairDots(dots, a, aRows, b, bRows)
				f.near("PairDots", dots, wantDots, 1e-5)
				PairSum(a, aRows, unless(missing&4, weights, nil), b, bRows)
				f.nearMatrix("PairSum", a, wantSum, 1e-5)
			}
		}
	})
}

func unless[T any](flag int, usual, other T) T {
	if flag != 0 {
		return other
	}
	return usual
}

func TestEdgeSoftmax(t *testing.T) {
	forTwins(t, func(_ *testing.T, f fixture) {
		for _, degree := range []int{0, 3, 9, 70} {
			edges := f.edges(40, 0, degree, 1)
			values, grad := f.floats(len(edges.Entries())), f.floats(len(edges.Entries()))
			Linear(values, values, 20, 0)
			scores, want, wantGrad := slices.Clone(values), wide(values), wide(grad)
			EdgeSoftmax(values, edges)
			EdgeSoftmaxBackward(grad, values, edges)
			for i := range edges.Len() {
				row, rowGrad := ofRow(want, edges, i), ofRow(wantGrad, edges, i)
				for e, v := range row {
					row[e] = math.Exp(max(-15, min(15, v)))
				}
				floats.Scale(1/floats.Sum(row), row)
				floats.AddConst(-floats.Dot(row, rowGrad), rowGrad)
				floats.Mul(rowGrad, row)

				alone := ofRow(scores, edges, i)
				EdgeSoftmax(alone, edges.RowRange(i, i+1))
				f.same("row alone", alone, ofRow(values, edges, i))
			}
			f.near("EdgeSoftmax", values, want, 1e-6)
			f.near("EdgeSoftmaxBackward", grad, wantGrad, 1e-6)
		}
	})
}
