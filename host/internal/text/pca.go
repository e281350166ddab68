package text

import (
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"cogdiag/internal/kernel"
	"cogdiag/sdk/tensor"
)

const (
	// spareAxes are carried beside the wanted ones, which then converge faster.
	spareAxes = 16
	// rounds of subspace iteration. The last few components mix with their neighbours, which does a model no harm.
	rounds = 3
	// Products are split into blocks of fixed size, so that sums do not depend on the thread count.
	blockRows, blockCols = 96, 256
)

// principalAxes returns the leading right singular vectors of x as columns, by randomised subspace iteration.
// Those beyond the rank of x are zero. The cost is about 4 * rounds * count multiplications for each entry of x.
func principalAxes(x tensor.Matrix, count int) (tensor.Matrix, error) {
	size := min(count+spareAxes, x.Rows, x.Cols)
	scores := tensor.New(x.Rows, size)
	random := rand.New(rand.NewPCG(1, 1))
	for i := range scores.Data {
		scores.Data[i] = random.Float32() - 0.5
	}
	asRows, subspace := tensor.New(size, x.Cols), tensor.New(x.Cols, size)
	for range rounds {
		clear(asRows.Data)
		kernel.ParallelBlocks(x.Cols, blockCols, func(lo, hi int) {
			kernel.MulAddTransA(asRows.ColRange(lo, hi), scores, x.ColRange(lo, hi))
		})
		orthonormalise(asRows)
		kernel.Transpose(subspace, asRows)
		scores = product(x, subspace)
	}
	rotation, err := leadingEigenvectors(scores, count)
	if err != nil {
		return tensor.Matrix{}, err
	}
	return product(subspace, rotation), nil
}

// orthonormalise runs modified Gram-Schmidt over the rows. One that depends on those before it becomes zero.
func orthonormalise(m tensor.Matrix) {
	// Both are shares of a row's length. What is left of the row is mere rounding error below the first. Below the
	// second it is no longer quite at right angles to the others, and needs another pass.
	const dependent, inexact = 1e-5, 1e-2
	for i := range m.Rows {
		row := m.Row(i)
		removeEarlier := func() float32 {
			for j := range i {
				kernel.AddScaled(row, -kernel.Dot(row, m.Row(j)), m.Row(j))
			}
			return norm(row)
		}
		before := norm(row)
		after := removeEarlier()
		if after < inexact*before {
			after = removeEarlier()
		}
		if after <= dependent*before {
			clear(row)
		} else {
			kernel.Linear(row, row, 1/after, 0)
		}
	}
}

// leadingEigenvectors returns those of scoresᵀ scores as columns, from the largest eigenvalue down.
func leadingEigenvectors(scores tensor.Matrix, count int) (tensor.Matrix, error) {
	size := scores.Cols
	gram := tensor.New(size, size)
	kernel.MulAddTransA(gram, scores, scores)
	symmetric := mat.NewSymDense(size, nil)
	for i := range size {
		for j := i; j < size; j++ {
			symmetric.SetSym(i, j, float64(gram.At(i, j)))
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(symmetric, true) {
		return tensor.Matrix{}, errors.New("the principal components of the text did not converge")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	values := eigen.Values(nil)

	// An axis with next to no variance is arbitrary, and would turn a later text into noise.
	const negligible = 1e-6
	leading := tensor.New(size, count)
	for k := 0; k < count && values[size-1-k] > negligible*values[size-1]; k++ {
		for i := range size {
			leading.Row(i)[k] = float32(vectors.At(i, size-1-k))
		}
	}
	return leading, nil
}

func product(a, b tensor.Matrix) tensor.Matrix {
	dst := tensor.New(a.Rows, b.Cols)
	kernel.ParallelBlocks(a.Rows, blockRows, func(lo, hi int) {
		kernel.Affine(dst.RowRange(lo, hi), a.RowRange(lo, hi), b, nil)
	})
	return dst
}

func norm(x []float32) float32 { return float32(math.Sqrt(float64(kernel.Dot(x, x)))) }

func sumOfSquares(m tensor.Matrix) float64 {
	var sum float64
	for i := range m.Rows {
		sum += float64(kernel.Dot(m.Row(i), m.Row(i)))
	}
	return sum
}

func finite(m tensor.Matrix) bool {
	sum := sumOfSquares(m)
	return !math.IsNaN(sum) && !math.IsInf(sum, 0)
}
