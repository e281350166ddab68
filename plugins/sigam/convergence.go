package main

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// convergence returns the split R-hat and the effective sample size of one quantity, given each chain's draws,
// as in Gelman et al., Bayesian Data Analysis, 3rd edition, sections 11.4 and 11.5.
func convergence(chains [][]float64) (rHat, effective float64) {
	n := len(chains[0]) / 2
	var (
		halves [][]float64
		means  []float64
		within float64
	)
	for _, draws := range chains {
		halves = append(halves, draws[:n], draws[len(draws)-n:])
	}
	for _, half := range halves {
		mean, variance := stat.MeanVariance(half, nil)
		means = append(means, mean)
		within += variance / float64(len(halves))
	}
	// The floor stands for float32's resolution, and keeps chains that never move from dividing by zero.
	within = max(within, 1e-14)
	pooled := max(within*float64(n-1)/float64(n)+stat.Variance(means, nil), 1e-14)

	correlation := func(lag int) float64 {
		var squares float64
		for _, half := range halves {
			distance := floats.Distance(half[lag:], half[:n-lag], 2)
			squares += distance * distance
		}
		return 1 - squares/float64(len(halves)*(n-lag))/(2*pooled)
	}
	time := -1.0
	for lag := 0; lag+1 < n; lag += 2 {
		pair := correlation(lag) + correlation(lag+1)
		if pair < 0 {
			break
		}
		time += 2 * pair
	}
	return math.Sqrt(pooled / within), float64(len(halves)*n) / max(time, 1)
}
