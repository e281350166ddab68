package main

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// A table holds evenly spaced quantiles of a distribution. Picking from it is several times faster than
// computing a draw, and a sweep needs three for each student and skill.
type table [tableSize]float32

const (
	tableBits = 12
	tableSize = 1 << tableBits
)

var (
	normals     = newTable(distuv.UnitNormal.Quantile)
	logNormals  = newTable(distuv.LogNormal{Sigma: 1}.Quantile)
	logUniforms = newTable(math.Log)
)

func newTable(quantile func(p float64) float64) *table {
	var t table
	for i := range t {
		t[i] = float32(quantile((float64(i) + 0.5) / tableSize))
	}
	return &t
}

// noise is one stream of random numbers.
type noise struct {
	*rand.Rand
	source *rand.PCG
}

func newNoise(seed, stream uint64) noise {
	source := rand.NewPCG(seed, stream)
	return noise{rand.New(source), source}
}

// fill sets dst to independent draws from t.
func (n noise) fill(dst []float32, t *table) {
	const mask = tableSize - 1
	source := *n.source
	for ; len(dst) >= 5; dst = dst[5:] {
		bits := source.Uint64()
		dst[0], dst[1], dst[2] = t[bits&mask], t[bits>>tableBits&mask], t[bits>>(2*tableBits)&mask]
		dst[3], dst[4] = t[bits>>(3*tableBits)&mask], t[bits>>(4*tableBits)&mask]
	}
	for i := range dst {
		dst[i] = t[source.Uint64()&mask]
	}
	*n.source = source
}
