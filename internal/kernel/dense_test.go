package kernel

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestProducts(t *testing.T) {
	shapes := [][3]int{{150, 300, 83}, {301, 70, 130}, {1, 112, 700}, {1100, 9, 1}, {33, 600, 1}}
	for _, rows := range []int{1, 2, 5, 6, 13, 32} {
		for _, depth := range []int{1, 3, 15, 32} {
			for _, cols := range []int{1, 2, 7, 8, 9, 15, 16, 17, 43, 112} {
				shapes = append(shapes, [3]int{rows, depth, cols})
			}
		}
	}
	forTwins(t, func(_ *testing.T, f fixture) {
		for _, shape := range shapes {
			rows, depth, cols := shape[0], shape[1], shape[2]
			a, b, aT, bT := f.matrix(rows, depth), f.matrix(depth, cols), f.matrix(depth, rows), f.matrix(cols, depth)
			dst, bias := f.matrix(rows, cols), f.floats(cols)
			check := func(name string, start *mat.Dense, left, right mat.Matrix, run func()) {
				var want mat.Dense
				want.Mul(left, right)
				want.Add(&want, start)
				run()
				f.nearMatrix(fmt.Sprint(name, shape), dst, &want, 5e-5)
			}
			check("MulAdd", dense(dst), dense(a), dense(b), func() { MulAdd(dst, a, b) })
			check("MulAddTransA", dense(dst), dense(aT).T(), dense(b), func() { MulAddTransA(dst, aT, b) })
			check("MulAddTransB", dense(dst), dense(a), dense(bT).T(), func() { MulAddTransB(dst, a, bT) })
			check("Affine without bias", dense(New(rows, cols)), dense(a), dense(b), func() { Affine(dst, a, b, nil) })
			biases := Wrap(1, cols, bias).TakeRows(make([]int32, rows))
			check("Affine", dense(biases), dense(a), dense(b), func() { Affine(dst, a, b, bias) })
		}
	})
}

func TestProductRowsDoNotDependOnTheBatch(t *testing.T) {
	forTwins(t, func(_ *testing.T, f fixture) {
		for _, cols := range []int{1, 5, 15, 32, 100} {
			a, b, bias := f.matrix(37, 300), f.matrix(300, cols), f.floats(cols)
			run := func(a Matrix) Matrix {
				dst := New(a.Rows, cols)
				Affine(dst, a, b, bias)
				MulAddTransB(dst, a, transposeOf(b))
				return dst
			}
			all := run(a)
			for i := range a.Rows {
				f.same("row alone", run(a.RowRange(i, i+1)).Data, all.Row(i))
			}
		}
	})
}

func TestEmptyProducts(t *testing.T) {
	forTwins(t, func(_ *testing.T, f fixture) {
		dst := f.matrix(2, 2)
		Affine(dst, New(2, 0), New(0, 2), []float32{1, 2})
		MulAddTransA(dst, New(0, 2), New(0, 2))
		MulAdd(New(0, 2), New(0, 3), New(3, 2))
		f.same("bias alone", dst.Clone().Data, []float32{1, 2, 1, 2})
	})
}

func TestTransposeAndColumnSums(t *testing.T) {
	forTwins(t, func(_ *testing.T, f fixture) {
		sizes := []int{1, 3, 4, 5, 8, 15, 66, 135}
		for _, rows := range sizes {
			for _, cols := range sizes {
				x, dst, sums := f.matrix(rows, cols), f.matrix(cols, rows), f.floats(cols)
				Transpose(dst, x)
				exact := dense(x)
				f.nearMatrix("Transpose", dst, mat.DenseCopyOf(exact.T()), 0)
				want := wide(sums)
				for j := range want {
					want[j] += mat.Sum(exact.ColView(j))
				}
				ColumnSums(sums, x)
				f.near("ColumnSums", sums, want, 1e-5)
			}
		}
	})
}
