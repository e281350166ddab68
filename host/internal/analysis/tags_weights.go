package analysis

import (
	"context"
	"math"
	"slices"

	"cogdiag/internal/kernel"
)

// example is the evidence for a tagged exercise, and the answer.
type example struct {
	has      clues
	evidence kernel.Matrix
	tags     []int32
}

// learnWeights returns weights of the evidence for each kind of clues that some untagged exercise has.
func (b *tagBank) learnWeights(ctx context.Context, tagged, untagged []int32) (map[clues][]float32, error) {
	// Some hundreds of examples settle a dozen weights. maxRows bounds their memory when concepts are many.
	const maxExamples, maxRows = 600, 1 << 20
	sample := make([]int32, min(len(tagged), maxExamples, maxRows/b.tested.Len()))
	for i := range sample {
		sample[i] = tagged[i*len(tagged)/len(sample)]
	}
	examples := make([]example, len(sample))
	err := b.eachEvidence(ctx, sample, func(i int, evidence kernel.Matrix) {
		examples[i] = example{b.clues[sample[i]], evidence, b.tags.Row(int(sample[i]))}
	})
	if err != nil {
		return nil, err
	}
	weights := map[clues][]float32{}
	for _, exercise := range untagged {
		if has := b.clues[exercise]; has != 0 && weights[has] == nil {
			lacksAClue := func(e example) bool { return e.has&has != has }
			weights[has] = fitWeights(has, slices.DeleteFunc(slices.Clone(examples), lacksAClue))
		}
	}
	return weights, nil
}

// weightPriors holds each column's weight before any example, how far examples may be expected to move it,
// and the clue without which it is 0.
var weightPriors = [evidenceWidth]struct {
	mean, deviation float32
	needs           clues
}{
	commonColumn: {0, 1, 0}, unusedColumn: {0, 1, 0}, nameColumn: {8, 4, hasText}, neighboursColumn: {0, 4, hasText},
	wordingColumns: {2, 4, hasText}, {2, 4, hasText}, {0.3, 0.5, hasText},
	overlapColumns: {0, 4, hasAnswers}, {0, 4, hasAnswers}, {0.1, 0.5, hasAnswers},
	residualColumns: {0, 8, hasAnswers}, {10, 16, hasAnswers}, {0, 0.5, hasAnswers},
}

// fitWeights finds the likeliest weights of a conditional logit by Newton's method. A step is halved until it helps.
func fitWeights(has clues, examples []example) []float32 {
	const maxSteps, tolerance = 30, 0.01
	weights, step := make([]float32, evidenceWidth), make([]float32, evidenceWidth)
	for j, prior := range weightPriors {
		if has&prior.needs == prior.needs {
			weights[j] = prior.mean
		}
	}
	least := math.Inf(1)
	for range maxSteps {
		tried := slices.Clone(weights)
		kernel.Add(tried, tried, step)
		loss, next := newtonStep(has, examples, tried)
		switch {
		case math.Abs(loss-least) < tolerance:
			return weights
		case loss < least:
			weights, least, step = tried, loss, next
		default:
			kernel.Linear(step, step, 0.5, 0)
		}
	}
	return weights
}

// newtonStep returns the negative log posterior of weights, and the step to the least of its quadratic approximation.
func newtonStep(has clues, examples []example, weights []float32) (loss float64, step []float32) {
	curvature, pull := kernel.New(evidenceWidth, evidenceWidth), kernel.New(1, evidenceWidth)
	var spread kernel.Matrix
	for _, known := range examples {
		scores, mean := chances(known.evidence, weights), kernel.New(1, evidenceWidth)
		kernel.MulAdd(mean, kernel.Wrap(1, len(scores), scores), known.evidence)
		kernel.Sub(pull.Data, pull.Data, mean.Data)
		for _, tag := range known.tags {
			loss -= math.Log(float64(scores[tag])+1e-30) / float64(len(known.tags))
			kernel.AddScaled(pull.Data, 1/float32(len(known.tags)), known.evidence.Row(int(tag)))
		}
		// The curvature is the covariance of the evidence under the scores, to which the unlikely add nothing.
		spread = kernel.Wrap(0, evidenceWidth, spread.Data[:0])
		for concept, score := range scores {
			if score > 1e-4 {
				root := float32(math.Sqrt(float64(score)))
				for j, value := range known.evidence.Row(concept) {
					spread.Data = append(spread.Data, root*(value-mean.Data[j]))
				}
				spread.Rows++
			}
		}
		kernel.MulAddTransA(curvature, spread, spread)
	}
	var packed []float32
	for j, prior := range weightPriors {
		precision, gap := 1/(prior.deviation*prior.deviation), prior.mean-weights[j]
		if has&prior.needs != prior.needs {
			precision, gap = 1e12, 0 // This pins the weight at 0.
		}
		loss += float64(precision*gap*gap) / 2
		pull.Data[j] += precision * gap
		curvature.Row(j)[j] += precision
		packed = append(packed, curvature.Row(j)[:j+1]...)
	}
	triangle := kernel.Wrap(1, len(packed), packed)
	kernel.GaussianMoments(pull, triangle, triangle, pull)
	return loss, pull.Data
}

// chances returns the softmax over concepts of their weighted evidence.
func chances(evidence kernel.Matrix, weights []float32) []float32 {
	scores := make([]float32, evidence.Rows)
	kernel.MulAddTransB(kernel.Wrap(1, len(scores), scores), kernel.Wrap(1, len(weights), weights), evidence)
	kernel.EdgeSoftmax(scores, kernel.Lists{Start: []int32{0, int32(len(scores))}, Index: kernel.Count(len(scores))})
	return scores
}
