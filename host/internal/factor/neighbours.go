package factor

import (
	"math"

	"cogdiag/internal/kernel"
)

const (
	// neighbourCount known exercises have a say in a new one's prior.
	neighbourCount = 16
	// What the regression misses on two exercises has covariance exp(sharpness * (cosine - 1)),
	// beside ownVariance for each alone.
	sharpness, ownVariance = 4, 0.7
)

// neighbours predicts what the regression will miss on an exercise from what it missed on those that read most like
// it, by Gaussian process regression on the nearest few. Banks are full of variants of one question, which no
// linear function of the text tells from their topic. It has a row for each known exercise, or none.
type neighbours struct {
	directions, missed kernel.Matrix
}

// directionsOf returns the leading text features at length 1.
func directionsOf(features kernel.Matrix) kernel.Matrix {
	directions := features.ColRange(0, min(features.Cols, maxTextComponents)).Clone()
	for i := range directions.Rows {
		row := directions.Row(i)
		if squares := kernel.Dot(row, row); squares > 0 {
			kernel.Linear(row, row, float32(1/math.Sqrt(float64(squares))), 0)
		}
	}
	return directions
}

// covarianceAt is that of two exercises whose directions have this cosine.
func covarianceAt(cosine float32) float32 { return float32(math.Exp(sharpness * float64(cosine-1))) }

// setCovariances fills a packed triangle with the covariances among some known exercises.
func (n neighbours) setCovariances(packed []float32, exercises []int32) {
	for i, one := range exercises {
		row := packed[triangle(i):]
		for j, other := range exercises[:i] {
			row[j] = covarianceAt(kernel.Dot(n.directions.Row(int(one)), n.directions.Row(int(other))))
		}
		row[i] = 1 + ownVariance
	}
}

// correct adds the prediction for each of the directions to its row of dst.
// A row costs a product with every known exercise.
func (n neighbours) correct(dst, directions kernel.Matrix) {
	count := min(neighbourCount, n.missed.Rows)
	if count == 0 {
		return
	}
	kernel.ParallelBlocks(dst.Rows, blockNodes, func(lo, hi int) {
		w := borrowWorkspace()
		defer w.release()
		cosines := w.matrix(&w.columns, hi-lo, n.directions.Rows)
		clear(cosines.Data)
		kernel.MulAddTransB(cosines, directions.RowRange(lo, hi), n.directions)
		among, weights := kernel.New(hi-lo, triangle(count)), kernel.New(hi-lo, count)
		var nearest kernel.Lists
		for row := range hi - lo {
			near := kernel.Largest(cosines.Row(row), count)
			nearest.Append(near...)
			for i, one := range near {
				weights.Row(row)[i] = covarianceAt(cosines.At(row, int(one)))
			}
			n.setCovariances(among.Row(row), near)
		}
		// The mean of a Gaussian with this precision and pull is the solution of among x = weights.
		kernel.GaussianMoments(weights, among, among, weights)
		kernel.EdgeSum(dst.RowRange(lo, hi), weights.Data, n.missed, nearest)
	})
}
