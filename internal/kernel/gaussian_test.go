package kernel

import (
	"testing"

	"gonum.org/v1/gonum/mat"
)

// precisions returns random positive definite matrices, packed in rows and in full.
func (f fixture) precisions(rows, n int) (Matrix, []*mat.Dense) {
	packed, full := f.matrix(rows, n*(n+1)/2), make([]*mat.Dense, rows)
	for row := range rows {
		root, p := f.matrix(n, n), New(n, n)
		MulAddTransA(p, root, root)
		for i := range n {
			p.Row(i)[i]++
			copy(packed.Row(row)[i*(i+1)/2:], p.Row(i)[:i+1])
		}
		full[row] = dense(p)
	}
	return packed, full
}

func TestGaussianMoments(t *testing.T) {
	forTwins(t, func(t *testing.T, f fixture) {
		for n := 1; n <= MaxGaussian; n++ {
			rows := 8 + n%11
			precision, full := f.precisions(rows, n)
			pull, mean, moment := f.matrix(rows, n), f.matrix(rows, n), f.matrix(rows, precision.Cols)
			GaussianMoments(mean, moment, precision, pull)
			for row, p := range full {
				var want mat.Dense
				if err := want.Inverse(p); err != nil {
					t.Fatal(err)
				}
				var wantMean mat.VecDense
				wantMean.MulVec(&want, mat.NewVecDense(n, wide(pull.Row(row))))
				want.RankOne(&want, 1, &wantMean, &wantMean)
				f.near("mean", mean.Row(row), wantMean.RawVector().Data, 1e-5)
				for i := range n {
					f.near("moment", moment.Row(row)[i*(i+1)/2:], want.RawRowView(i)[:i+1], 1e-5)
				}

				vector, triangle := pull.RowRange(row, row+1), precision.RowRange(row, row+1)
				GaussianMoments(vector, triangle, triangle, vector)
				f.same("mean alone and in place", vector.Data, mean.Row(row))
				f.same("moment alone and in place", triangle.Data, moment.Row(row))
			}
		}
	})
}

// A student with very many answers has a precision that is huge along a few directions and the prior's along the rest.
func TestGaussianMomentsWhenIllConditioned(t *testing.T) {
	forTwins(t, func(t *testing.T, f fixture) {
		for _, n := range []int{smallGaussian, smallGaussian + 1} {
			root, p, precision := f.matrix(3, n), New(n, n), New(1, n*(n+1)/2)
			MulAddTransA(p, root, root)
			Linear(p.Data, p.Data, 1000, 0)
			for i := range n {
				p.Row(i)[i]++
				copy(precision.Data[i*(i+1)/2:], p.Row(i)[:i+1])
			}
			var want mat.Dense
			if err := want.Inverse(dense(p)); err != nil {
				t.Fatal(err)
			}
			GaussianMoments(New(1, n), precision, precision, New(1, n))
			for i := range n {
				f.near("covariance", precision.Data[i*(i+1)/2:], want.RawRowView(i)[:i+1], 1e-3)
			}
		}
	})
}
