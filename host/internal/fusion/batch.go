package fusion

import (
	"cogdiag/host/internal/factor"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// batch is one step's data: a graph, and answers to predict from it, sorted by exercise.
type batch struct {
	graph *graph
	// bank holds the batch's own exercises. If those are not all, rows gives their rows in a parameter on each axis.
	bank sdk.Bank
	rows map[sdk.Axis][]int32

	pairs  sdk.Pairs
	scores []float32
	// evidence has an entry for each tag of each pair.
	evidence []factor.Evidence
}

// newBatch asks for the targets, each moved toward the factors' own prediction by the share distil.
func newBatch(g *graph, cohort *factor.Cohort, targets sdk.Responses, distil float32) *batch {
	byExercise := kernel.Group(targets.Exercise, cohort.Bank().Tags.Len())
	targets = targets.Take(byExercise.Index)
	b := &batch{
		graph:    g,
		bank:     withoutText(cohort.Bank()),
		pairs:    targets.Pairs,
		scores:   targets.Score,
		evidence: cohort.TagEvidence(targets.Pairs),
	}
	b.bank.Exercises = nil
	if distil > 0 {
		predicted := cohort.Logits(b.pairs)
		shifts, _ := b.shifts(cohort.Trace.Spread)
		kernel.Add(predicted, predicted, shifts)
		kernel.Sigmoid(predicted, predicted)
		kernel.Linear(b.scores, b.scores, 1-distil, 0)
		kernel.AddScaled(b.scores, distil, predicted)
	}
	return b
}

// shifts returns what the offsets add to each pair's logit, and the derivatives of that by the spread.
func (b *batch) shifts(spread float32) (shifts, slopes []float32) {
	shifts = make([]float32, b.pairs.Len())
	slopes = make([]float32, b.pairs.Len())
	rest := b.evidence
	for pair, exercise := range b.pairs.Exercise {
		tags := len(b.bank.Tags.Row(int(exercise)))
		var shift, slope float32
		for _, evidence := range rest[:tags] {
			shrink := evidence.Shrinkage(spread)
			shift += shrink * evidence.Pull
			slope += shrink * shrink * evidence.Pull
		}
		rest = rest[tags:]
		share := 1 / float32(tags)
		shifts[pair] = spread * shift * share
		slopes[pair] = slope * share
	}
	return shifts, slopes
}

// params returns the parameters with the rows of the batch's own exercises.
func (b *batch) params(all []sdk.Param) []sdk.Param {
	own := make([]sdk.Param, len(all))
	for i, param := range all {
		if rows, ok := b.rows[param.Axis]; ok {
			param.Value = param.Value.TakeRows(rows)
		}
		own[i] = param
	}
	return own
}

// widen turns the gradients of [batch.params] into those of all.
func (b *batch) widen(gradients []kernel.Matrix, all []sdk.Param) []kernel.Matrix {
	for i, param := range all {
		if rows, ok := b.rows[param.Axis]; ok {
			whole := kernel.New(param.Value.Rows, param.Value.Cols)
			kernel.PairSum(whole, rows, nil, gradients[i], nil)
			gradients[i] = whole
		}
	}
	return gradients
}
