package fusion

import (
	"math"

	"cogdiag/host/internal/factor"
	"cogdiag/sdk/tensor"
)

// fitNextShare returns the part of its usual weight, in quarters, with which the network predicts the held-out next
// answers best, and makes predicted.Model the predictions at that weight.
//
// The network is trained on answers in no order, and the head that predicts the next answer on the factors alone.
// So what the network adds to a next answer must be measured: on some logs it only dilutes the factors.
func fitNextShare(predicted factor.HeldOut, scores []float32) float32 {
	const quarters = 4
	without, lead := make([]float64, len(scores)), make([]float64, len(scores))
	for i := range scores {
		without[i] = logit(predicted.Factors[i])
		lead[i] = logit(predicted.Model[i]) - without[i]
	}
	best, least := 1.0, math.Inf(1)
	for quarter := quarters; quarter >= 0; quarter-- {
		share, loss := float64(quarter)/quarters, 0.0
		for i, score := range scores {
			x := without[i] + share*lead[i]
			loss += math.Log1p(math.Exp(x)) - float64(score)*x
		}
		if loss < least {
			best, least = share, loss
		}
	}
	if best == 0 {
		copy(predicted.Model, predicted.Factors)
		return 0
	}
	for i := range scores {
		predicted.Model[i] = float32(tensor.Logistic(without[i] + best*lead[i]))
	}
	return float32(best)
}

// logit is finite even where a float32 probability has rounded to 0 or 1.
func logit(probability float32) float64 {
	const edge = 1e-7
	return tensor.Logit(min(max(float64(probability), edge), 1-edge))
}
