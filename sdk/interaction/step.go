package interaction

import (
	"context"
	"slices"
	"sync"

	"cogdiag/internal/kernel"
	"cogdiag/sdk"
	"cogdiag/sdk/nn"
)

// stepTapes is apart from the scoring workspaces because a training tape grows large.
var stepTapes = sync.Pool{New: func() any { return nn.NewTape() }}

func (a adapter) Step(ctx context.Context, request *sdk.StepRequest) (*sdk.Step, error) {
	t := stepTapes.Get().(*nn.Tape)
	defer stepTapes.Put(t)
	t.Reset(nn.Training, request.Seed)

	pairs := request.Pairs.Len()
	students := nn.Variable(request.Vectors.Students)
	shifts := nn.Variable(kernel.New(pairs, 1))
	copy(shifts.Value.Data, request.Shifts)
	model := &Model{
		Options: request.Options, Bank: &request.Bank, Progress: request.Progress,
		Exercises: nn.Variable(request.Vectors.Exercises), Concepts: nn.Variable(request.Vectors.Concepts),
		params: wrapParams(request.Params, &request.Bank, nn.Variable),
	}
	head := a.function.Bind(t, model)
	weights := normalised(request.Weights, pairs)

	// A batch must outlive its block's backward pass, so each shard has its own.
	var batches sync.Map
	loss := t.Total(nn.EvenPlan(pairs, a.blockPairs, stepShards(request)), func(t *nn.Tape, lo, hi int) float64 {
		if ctx.Err() != nil {
			return 0
		}
		known, ok := batches.Load(t)
		if !ok {
			known = new(tagLoss)
			batches.Store(t, known)
		}
		tags := known.(*tagLoss)
		tags.fill(students, request.Pairs.Range(lo, hi), request.Bank.Tags)
		pairLogits, tagLogits := head.Logits(t, &tags.Batch)
		loss := t.CrossEntropy(t.Add(pairLogits, t.Rows(shifts, lo, hi)), request.Scores[lo:hi], weights[lo:hi])
		if tagLogits != nil && request.TagWeight != 0 {
			loss += tags.of(t, tagLogits, request.Scores[lo:hi], weights[lo:hi], request.TagWeight)
		}
		return loss
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	t.Backward()

	step := &sdk.Step{Loss: loss}
	step.Vectors = sdk.Vectors{
		Students:  students.Gradient(),
		Exercises: model.Exercises.Gradient(),
		Concepts:  model.Concepts.Gradient(),
	}
	if request.Shifts != nil {
		step.Shifts = shifts.Gradient().Data
	}
	for _, param := range request.Params {
		step.Params = append(step.Params, model.params[param.Name].Gradient())
	}
	return step, nil
}

// tagLoss is a batch with room for the loss that asks each tag to predict the answer by itself.
type tagLoss struct {
	Batch
	scores, weights []float32
}

func (l *tagLoss) of(t *nn.Tape, logits *nn.Var, scores, weights []float32, scale float32) float64 {
	l.scores, l.weights = resize(l.scores, len(l.TagPair)), resize(l.weights, len(l.TagPair))
	for k, pair := range l.TagPair {
		l.scores[k], l.weights[k] = scores[pair], scale*weights[pair]*l.TagShare[k]
	}
	return t.CrossEntropy(logits, l.scores, l.weights)
}

// normalised returns weights, or n ones, scaled to sum to 1.
func normalised(weights []float32, n int) []float32 {
	if weights == nil {
		return slices.Repeat([]float32{1 / float32(n)}, n)
	}
	scaled := make([]float32, n)
	if total := kernel.Sum(weights); total > 0 {
		kernel.Linear(scaled, weights, 1/total, 0)
	}
	return scaled
}

// stepShards uses more shards only while their pairs outweigh clearing and adding a copy of the gradients.
func stepShards(request *sdk.StepRequest) int {
	rows := request.Vectors.Students.Rows + request.Vectors.Concepts.Rows + request.Vectors.Exercises.Rows
	worthwhile := request.Pairs.Len() / max(2*rows, 1)
	shards := min(max(worthwhile, 2), 16)
	return shards - shards%2
}
