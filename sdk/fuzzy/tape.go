package fuzzy

import (
	"cogdiag/sdk/nn"
	"cogdiag/sdk/tensor"
)

// In this file skills has a row per integral, starting at entry 0, and the columns have a value per entry.

// Sugeno returns a column with the integral of each row. x holds the masteries, and mu the measure of each
// one's [Cut], from [CutMeasures] or [CutWeights]. The gradient goes to the one value that the integral equals.
func Sugeno(t *nn.Tape, x, mu *nn.Var, skills tensor.Lists) *nn.Var {
	out := t.NewVar(skills.Len(), 1, x, mu)
	levels, worth := x.Value.Data, mu.Value.Data
	for row := range skills.Len() {
		var eta float32
		for k := skills.Start[row]; k < skills.Start[row+1]; k++ {
			eta = max(eta, min(levels[k], worth[k]))
		}
		out.Value.Data[row] = eta
	}
	t.OnBackward(out, func(grad tensor.Matrix) {
		dx, _ := t.Grad(x)
		dMu, _ := t.Grad(mu)
		for row, eta := range out.Value.Data {
			k := skills.Start[row]
			for k < skills.Start[row+1]-1 && min(levels[k], worth[k]) != eta {
				k++
			}
			to := dx.Data
			if worth[k] < levels[k] {
				to = dMu.Data
			}
			if to != nil {
				to[k] += grad.Data[row]
			}
		}
	})
	return out
}

// CutMeasures returns the measure of each mastery's [Cut], as a constant. It is 0 in rows whose measure is nil.
func CutMeasures(t *nn.Tape, x *nn.Var, skills tensor.Lists, measure func(row int) Measure) *nn.Var {
	out := t.NewVar(x.Value.Rows, 1)
	clear(out.Value.Data)
	for row := range skills.Len() {
		if m := measure(row); m != nil {
			lo, hi := skills.Span(row)
			for k := lo; k < hi; k++ {
				out.Value.Data[k] = m.Of(Cut(x.Value.Data[lo:hi], x.Value.Data[k]))
			}
		}
	}
	return out
}

// CutWeights returns the sum of the weights over each mastery's [Cut]: an additive measure.
func CutWeights(t *nn.Tape, x, weights *nn.Var, skills tensor.Lists) *nn.Var {
	out := t.NewVar(x.Value.Rows, 1, weights)
	clear(out.Value.Data)
	addOverCuts(out.Value.Data, weights.Value.Data, x.Value.Data, skills, 1)
	t.OnBackward(out, func(grad tensor.Matrix) {
		dWeights, _ := t.Grad(weights)
		addOverCuts(dWeights.Data, grad.Data, x.Value.Data, skills, -1)
	})
	return out
}

// addOverCuts adds to dst[k] the values of the entries at or above k in x, or with direction -1 at or below it.
func addOverCuts(dst, values, x []float32, skills tensor.Lists, direction float32) {
	for row := range skills.Len() {
		lo, hi := skills.Span(row)
		for k := lo; k < hi; k++ {
			dst[k] += values[k]
			for j := k + 1; j < hi; j++ {
				rise := direction * (x[j] - x[k])
				dst[k] += values[j] * indicator(rise >= 0)
				dst[j] += values[k] * indicator(rise <= 0)
			}
		}
	}
}

// indicator compiles without a branch, which on the order of two masteries would be mispredicted half the time.
func indicator(holds bool) float32 {
	var one int32
	if holds {
		one = 1
	}
	return float32(one)
}

// Distort raises positive values to the power of exponent. On [CutWeights] it gives a [Distorted] measure.
func Distort(t *nn.Tape, values, exponent *nn.Var) *nn.Var {
	return t.Exp(t.Mul(t.Log(values), exponent))
}
