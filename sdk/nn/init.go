package nn

import (
	"math"
	"math/rand/v2"

	"cogdiag/sdk/tensor"
)

// Uniform returns a matrix of values drawn evenly from [lo, hi).
func Uniform(random *rand.Rand, rows, cols int, lo, hi float32) tensor.Matrix {
	m := tensor.New(rows, cols)
	for i := range m.Data {
		m.Data[i] = lo + (hi-lo)*random.Float32()
	}
	return m
}

// Normal returns a matrix of Gaussian values with mean 0.
func Normal(random *rand.Rand, rows, cols int, deviation float32) tensor.Matrix {
	m := tensor.New(rows, cols)
	for i := range m.Data {
		m.Data[i] = deviation * float32(random.NormFloat64())
	}
	return m
}

// FanIn returns starting values for the weight or bias of a linear layer: even within 1 / sqrt(inputs) of zero.
func FanIn(random *rand.Rand, rows, cols, inputs int) tensor.Matrix {
	bound := float32(1 / math.Sqrt(float64(max(inputs, 1))))
	return Uniform(random, rows, cols, -bound, bound)
}
