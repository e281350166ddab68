package text

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"cogdiag/sdk/tensor"
)

func TestPrincipalAxesAgreeWithSVD(t *testing.T) {
	const rows, cols, count = 200, 300, 12
	for _, rank := range []int{5, 60} {
		random := rand.New(rand.NewPCG(1, 2))
		left, right := tensor.New(rows, rank), tensor.New(rank, cols)
		for i := range left.Data {
			left.Data[i] = float32(random.NormFloat64() * math.Pow(0.85, float64(i%rank)))
		}
		for i := range right.Data {
			right.Data[i] = float32(random.NormFloat64())
		}
		x := product(left, right)
		exact := mat.NewDense(rows, cols, nil)
		exact.Apply(func(i, j int, _ float64) float64 { return float64(x.At(i, j)) }, exact)
		var svd mat.SVD
		var want mat.Dense
		svd.Factorize(exact, mat.SVDThinV)
		svd.VTo(&want)

		axes, err := principalAxes(x, count)
		if err != nil {
			t.Fatal(err)
		}
		for k := range count {
			var cosine, squares float64
			for j := range cols {
				cosine += float64(axes.At(j, k)) * want.At(j, k)
				squares += float64(axes.At(j, k) * axes.At(j, k))
			}
			if k < rank && math.Abs(math.Abs(cosine)-1) > 1e-3 || k >= rank && squares != 0 {
				t.Errorf("rank %d, axis %d: cosine %v, squared length %v", rank, k, cosine, squares)
			}
		}
	}
}

func TestRareEntriesWeighMore(t *testing.T) {
	weights := make([]float32, 3)
	inverseFrequencies(weights, tensor.Wrap(3, 3, []float32{1, 0, 0, -1, 0, 0, 0.1, -2, 0}))
	for j, want := range []float64{1, 1 + math.Log(2), 1 + math.Log(4)} {
		if math.Abs(float64(weights[j])-want) > 1e-6 {
			t.Errorf("weights %v", weights)
		}
	}
}
