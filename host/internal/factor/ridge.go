package factor

import (
	"math"
	"slices"

	"cogdiag/internal/hash"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// The scale of a feature is the prior deviation of its coefficient, in units of what the features leave unexplained.
const interceptScale, tagScale, textScale = 10, 0.7, 0.15

// sparse is a matrix with a value for each entry of its lists.
type sparse struct {
	kernel.Lists
	values []float32
}

func (s sparse) times(x kernel.Matrix) kernel.Matrix {
	product := kernel.New(s.Len(), x.Cols)
	kernel.EdgeSum(product, s.values, x, s.Lists)
	return product
}

// design returns what the prior means of exercises first on are regressed on: a constant, the known concepts and text.
func design(bank *sdk.Bank, first int) (rows sparse, features int) {
	textStart := int32(1 + bank.KnownConcepts)
	var index []int32
	for exercise := first; exercise < bank.Tags.Len(); exercise++ {
		tags := bank.Tags.Row(exercise)
		index, rows.values = append(index[:0], 0), append(rows.values, interceptScale)
		for _, concept := range tags {
			if int(concept) < bank.KnownConcepts {
				index, rows.values = append(index, 1+concept), append(rows.values, tagScale/float32(len(tags)))
			}
		}
		for component := range textComponents(bank) {
			index = append(index, textStart+int32(component))
			rows.values = append(rows.values, textScale*bank.ExerciseText.At(exercise, component))
		}
		rows.Append(index...)
	}
	return rows, int(textStart) + textComponents(bank)
}

// maxTextComponents leaves out all but the leading ones, since the regression's cost is their square.
const maxTextComponents = 64

func textComponents(bank *sdk.Bank) int { return min(bank.ExerciseText.Cols, maxTextComponents) }

// ridge regresses on a fixed sparse design X. Conjugate gradients keep its cost linear in the number of concepts.
type ridge struct {
	design, transposed sparse
	// gram is XᵀX + I.
	gram     sparse
	diagonal []float32
}

func newRidge(rows sparse, features int) *ridge {
	r := &ridge{design: rows, diagonal: make([]float32, features)}
	var origin []int32
	r.transposed.Lists, origin = rows.Transpose(features)
	r.transposed.values = kernel.Pick(rows.values, origin)

	sums, listed := make([]float32, features), make([]bool, features)
	var index []int32
	for feature := range features {
		index, sums[feature], listed[feature] = append(index[:0], int32(feature)), 1, true
		for entry := r.transposed.Start[feature]; entry < r.transposed.Start[feature+1]; entry++ {
			lo, hi := rows.Span(int(r.transposed.Index[entry]))
			for k, other := range rows.Index[lo:hi] {
				if !listed[other] {
					index, listed[other] = append(index, other), true
				}
				sums[other] += r.transposed.values[entry] * rows.values[lo+k]
			}
		}
		r.diagonal[feature] = sums[feature]
		r.gram.Append(index...)
		for _, other := range index {
			r.gram.values = append(r.gram.values, sums[other])
			sums[other], listed[other] = 0, false
		}
	}
	return r
}

// fit improves coefficients, a row per feature, until they predict targets as well as the penalty allows.
func (r *ridge) fit(coefficients, targets kernel.Matrix) {
	r.solve(coefficients, r.transposed.times(targets))
}

// solve sets x to gram⁻¹ b, from its present value.
func (r *ridge) solve(x, b kernel.Matrix) {
	const maxIterations, tolerance = 200, 1e-5
	inverse := make([]float32, 0, len(x.Data))
	for _, value := range r.diagonal {
		inverse = append(inverse, slices.Repeat([]float32{1 / value}, x.Cols)...)
	}
	residual, scaled, direction := r.gram.times(x).Data, make([]float32, len(x.Data)), kernel.New(x.Rows, x.Cols)
	kernel.Sub(residual, b.Data, residual)
	previous := float32(math.Inf(1))
	for range maxIterations {
		kernel.Mul(scaled, residual, inverse)
		size := kernel.Dot(residual, scaled)
		if size <= tolerance*float32(len(x.Data)) {
			return
		}
		kernel.Linear(direction.Data, direction.Data, size/previous, 0)
		kernel.Add(direction.Data, direction.Data, scaled)
		image := r.gram.times(direction).Data
		length := size / kernel.Dot(direction.Data, image)
		kernel.AddScaled(x.Data, length, direction.Data)
		kernel.AddScaled(residual, -length, image)
		previous = size
	}
}

// freedom estimates the regression's degrees of freedom, features - trace(gram⁻¹), from random signs (Hutchinson).
func (r *ridge) freedom() float64 {
	const probes = 32
	signs, solved := kernel.New(r.gram.Len(), probes), kernel.New(r.gram.Len(), probes)
	for i := range signs.Data {
		signs.Data[i] = float32(hash.Mix(0, uint64(i))&2) - 1
	}
	r.solve(solved, signs)
	estimate := float64(r.gram.Len()) - float64(kernel.Dot(signs.Data, solved.Data))/probes
	return min(max(estimate, 0), float64(r.design.Len()))
}
