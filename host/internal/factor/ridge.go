package factor

import (
	"math"
	"slices"

	"cogdiag/internal/hash"
	"cogdiag/internal/kernel"
)

// ridge regresses on a fixed design X. Conjugate gradients keep its cost linear in the number of concepts.
type ridge struct {
	design
	transposedTags sparse
	// XᵀX is sparse among the tags. textGram has its other columns.
	tagGram  sparse
	textGram kernel.Matrix
	// diagonal is that of XᵀX + I.
	diagonal []float32
}

func newRidge(d design) *ridge {
	r := &ridge{design: d, transposedTags: d.tags.transpose(d.tagFeatures)}
	r.tagGram, r.textGram = d.tags.gram(r.transposedTags), r.transposedTimes(d.text)
	for feature := range d.tagFeatures {
		lo, hi := r.transposedTags.Span(feature)
		column := r.transposedTags.values[lo:hi]
		r.diagonal = append(r.diagonal, 1+kernel.Dot(column, column))
	}
	for component := range d.text.Cols {
		r.diagonal = append(r.diagonal, 1+r.textGram.At(d.tagFeatures+component, component))
	}
	return r
}

// transposedTimes returns Xᵀ y.
func (r *ridge) transposedTimes(y kernel.Matrix) kernel.Matrix {
	product := kernel.New(r.features(), y.Cols)
	ofTags, ofText := r.split(product)
	r.transposedTags.addProduct(ofTags, y)
	kernel.MulAddTransA(ofText, r.text, y)
	return product
}

// gramTimes returns (XᵀX + I) x.
func (r *ridge) gramTimes(x kernel.Matrix) kernel.Matrix {
	product := x.Clone()
	toTags, toText := r.split(product)
	fromTags, fromText := r.split(x)
	tagsByText, _ := r.split(r.textGram)
	r.tagGram.addProduct(toTags, fromTags)
	kernel.MulAdd(toTags, tagsByText, fromText)
	kernel.MulAddTransA(toText, r.textGram, x)
	return product
}

// fit improves coefficients, a row per feature, until they predict targets as well as the penalty allows.
func (r *ridge) fit(coefficients, targets kernel.Matrix) {
	r.solve(coefficients, r.transposedTimes(targets))
}

// solve sets x to (XᵀX + I)⁻¹ b, from its present value, by conjugate gradients scaled by the diagonal.
func (r *ridge) solve(x, b kernel.Matrix) {
	const maxIterations, tolerance = 200, 1e-5
	inverse := make([]float32, 0, len(x.Data))
	for _, value := range r.diagonal {
		inverse = append(inverse, slices.Repeat([]float32{1 / value}, x.Cols)...)
	}
	scaled, direction := make([]float32, len(x.Data)), kernel.New(x.Rows, x.Cols)
	residual := r.gramTimes(x).Data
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
		image := r.gramTimes(direction).Data
		length := size / kernel.Dot(direction.Data, image)
		kernel.AddScaled(x.Data, length, direction.Data)
		kernel.AddScaled(residual, -length, image)
		previous = size
	}
}

// freedom estimates the regression's degrees of freedom, features - trace((XᵀX + I)⁻¹), from random signs (Hutchinson).
func (r *ridge) freedom() float64 {
	const probes = 32
	signs, solved := kernel.New(r.features(), probes), kernel.New(r.features(), probes)
	for i := range signs.Data {
		signs.Data[i] = float32(hash.Mix(0, uint64(i))&2) - 1
	}
	r.solve(solved, signs)
	estimate := float64(r.features()) - float64(kernel.Dot(signs.Data, solved.Data))/probes
	return min(max(estimate, 0), float64(r.tags.Len()))
}
