package fuzzy

import (
	"cogdiag/internal/kernel"
	"cogdiag/sdk/tensor"
)

// Integral returns the Sugeno integral of x, which has a mastery for each skill.
func Integral(m Measure, x []float32) float32 {
	var eta float32
	for _, level := range x {
		eta = max(eta, min(level, m.Of(Cut(x, level))))
	}
	return eta
}

// Cut returns the skills whose mastery in x is at least level.
func Cut(x []float32, level float32) Set {
	var set Set
	for skill, mastery := range x {
		if mastery >= level {
			set = set.With(skill)
		}
	}
	return set
}

// Integrate sets dst[j] to the [Integral] of column j of x, in which skill i is the row rows[i].
// It uses the integral's other form, the max over sets A of min(mu(A), the least mastery in A), which needs no
// sorting: a column costs one vector lane's minimum for each member of each focal set.
func (f Focal) Integrate(dst []float32, x tensor.Matrix, rows []int32) {
	var room [64]int32
	sets := tensor.Lists{Start: f.members.Start, Index: room[:0]}
	for _, skill := range f.members.Index {
		sets.Index = append(sets.Index, rows[skill])
	}
	kernel.MaxMin(dst, f.Values, x, sets)
}
