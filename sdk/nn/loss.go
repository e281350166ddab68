package nn

import (
	"cogdiag/internal/kernel"
	"cogdiag/sdk/tensor"
)

// CrossEntropy returns the sum of weight * (log(1 + exp(logit)) - score * logit), and makes it a loss of the pass.
func (t *Tape) CrossEntropy(logits *Var, scores, weights []float32) float64 {
	x := logits.Value.Data
	work := t.values.take(len(x))
	kernel.Softplus(work, x)
	loss := float64(kernel.Dot(work, weights))
	kernel.Mul(work, x, scores)
	loss -= float64(kernel.Dot(work, weights))
	if t.Training() && logits.tracked {
		backward := func(tensor.Matrix) {
			kernel.Sigmoid(work, x)
			kernel.Sub(work, work, scores)
			grad, _ := t.Grad(logits)
			kernel.AddProduct(grad.Data, work, weights)
		}
		t.backward = append(t.backward, operation{backward: backward})
	}
	return loss
}
