// Package interval gives 90% intervals for expected scores that hold when the model is not quite true.
package interval

import (
	"math"
	"sync/atomic"

	"gonum.org/v1/gonum/stat/distuv"

	"cogdiag/sdk/tensor"
)

// A Beta quantile takes a search, so [Around] interpolates in a grid over the logit of the mean and the logarithm of
// the count. Its points are worked out when first needed.
const (
	gridStep = 0.125

	leastLogit    = -8
	logits        = 129 // The rows of the grid.
	leastLogCount = -2.25
	counts        = 113 // Its columns.

	// The quantiles that bound a 90% interval.
	lowShare, highShare = 0.05, 0.95
)

// grid holds the distances from the mean to the two bounds, as the bits of two float32, or 0.
var grid [logits + 1][counts + 1]atomic.Uint64

// Around returns a 90% interval for an expected score with that posterior mean and variance.
//
// A posterior's own quantiles would lean on its shape, which comes from the model and not from the answers: scores pile
// up at guess and at 1 - slip, and none lies beyond. Students are not like that. Fitting does make the mean and the
// variance about right, so the interval is that of the Beta distribution that has them. It always holds the mean.
func Around(mean, variance float32) (low, high float32) {
	const tiny = 1e-12
	m := min(max(float64(mean), tiny), 1-tiny)
	count := max(m*(1-m)/max(float64(variance), tiny)-1, tiny)
	row, down := locate(math.Log(m/(1-m)), leastLogit, logits)
	column, across := locate(math.Log(count), leastLogCount, counts)
	var below, above float32
	for i, rowWeight := range [2]float64{1 - down, down} {
		for j, columnWeight := range [2]float64{1 - across, across} {
			toLow, toHigh := gridPoint(row+i, column+j)
			below += float32(rowWeight*columnWeight) * toLow
			above += float32(rowWeight*columnWeight) * toHigh
		}
	}
	return max(mean-below, 0), min(mean+above, 1)
}

// locate places a value on an axis of the grid: it returns the point at or below it, and how far it lies from there
// toward the next. A value outside the axis counts as its end.
func locate(value, least, points float64) (point int, fraction float64) {
	steps := min(max((value-least)/gridStep, 0), points-1)
	whole, fraction := math.Modf(steps)
	return int(whole), fraction
}

func gridPoint(row, column int) (toLow, toHigh float32) {
	bits := grid[row][column].Load()
	if bits == 0 {
		mean := tensor.Logistic(leastLogit + gridStep*float64(row))
		count := math.Exp(leastLogCount + gridStep*float64(column))
		beta := distuv.Beta{Alpha: mean * count, Beta: (1 - mean) * count}
		toLow = float32(max(mean-beta.Quantile(lowShare), 0))
		toHigh = float32(max(beta.Quantile(highShare)-mean, 0))
		bits = uint64(math.Float32bits(toLow))<<32 | uint64(math.Float32bits(toHigh))
		grid[row][column].Store(bits)
	}
	return math.Float32frombits(uint32(bits >> 32)), math.Float32frombits(uint32(bits))
}
