package metrics

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"cogdiag/host/internal/dataset"
	"cogdiag/internal/kernel"
	"cogdiag/sdk/tensor"
)

// BestLR is the logistic regression of Gervet, Koedinger, Schneider and Mitchell, "When is deep learning the best
// approach to knowledge tracing?" (2020). Its features are the exercise, its concepts, and log(1 + count) of the
// student's earlier right answers and attempts: in all, on each of those concepts, and at this exercise.
type BestLR struct {
	tags     tensor.Lists
	concepts int
	weights  []float64
}

// The first features are shared by all exercises. After them each concept has three, and each exercise one.
const (
	interceptFeature = iota
	totalFeatures    // Every count has two features: the right answers and the attempts.
	_
	repeatFeatures
	_
	sharedFeatures
	featuresPerConcept = 3
)

const (
	// bestLRIterations is a bound. The search ends sooner, once the loss of an average response has stopped falling.
	bestLRIterations, bestLRTolerance = 300, 1e-6
	// bestLRBlocks of the responses are summed apart, so that the result does not depend on the number of cores.
	bestLRBlocks = 8
)

// FitBestLR finds the weights with the lowest log loss, under a standard normal prior on each.
func FitBestLR(ctx context.Context, r dataset.Responses, tags tensor.Lists, concepts int) (*BestLR, error) {
	b := &BestLR{tags: tags, concepts: concepts}
	problem := newRegression(b.features(r), r.Score, b.exerciseFeature(int32(tags.Len())))
	converged := &optimize.FunctionConverge{Absolute: bestLRTolerance * float64(r.Len()), Iterations: 5}
	settings := &optimize.Settings{MajorIterations: bestLRIterations, Converger: converged}
	// A line search that can go no further reports an error, and still returns the best point.
	result, err := optimize.Minimize(optimize.Problem{
		Func:   problem.loss,
		Grad:   problem.gradientAt,
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}, make([]float64, len(problem.scales)), settings, &optimize.LBFGS{})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if result == nil {
		return nil, err
	}
	b.weights = floats.MulTo(result.X, result.X, problem.scales)
	return b, nil
}

// PredictSteps implements [StepPredictor].
func (b *BestLR) PredictSteps(r dataset.Responses) []float32 {
	rows, predicted := b.features(r), make([]float32, r.Len())
	for row, position := range rows.positions {
		predicted[position] = float32(tensor.Logistic(rows.dot(row, b.weights)))
	}
	return predicted
}

func (b *BestLR) conceptFeature(concept int32) int {
	return sharedFeatures + featuresPerConcept*int(concept)
}

func (b *BestLR) exerciseFeature(exercise int32) int {
	return b.conceptFeature(int32(b.concepts)) + int(exercise)
}

// featureRows is a sparse matrix with a row for each response.
type featureRows struct {
	// positions says which response each row is. Row i has the entries from starts[i] up to starts[i+1].
	positions []int32
	starts    []int
	entries   []featureEntry
}

type featureEntry struct {
	feature int32
	value   float32
}

func (f *featureRows) row(i int) []featureEntry { return f.entries[f.starts[i]:f.starts[i+1]] }

func (f *featureRows) dot(row int, weights []float64) (sum float64) {
	for _, entry := range f.row(row) {
		sum += weights[entry.feature] * float64(entry.value)
	}
	return sum
}

func (b *BestLR) features(r dataset.Responses) *featureRows {
	counter := &featureCounter{BestLR: b, r: r, rows: featureRows{starts: []int{0}}}
	follow(r, counter)
	return &counter.rows
}

// featureCounter is the [follower] that writes each response's features.
type featureCounter struct {
	*BestLR
	r    dataset.Responses
	rows featureRows

	total                 Tally
	onConcept, onExercise map[int32]Tally
}

func (c *featureCounter) forget() {
	c.total, c.onConcept, c.onExercise = Tally{}, map[int32]Tally{}, map[int32]Tally{}
}

func (c *featureCounter) put(feature int, value float64) {
	if value != 0 {
		c.rows.entries = append(c.rows.entries, featureEntry{int32(feature), float32(value)})
	}
}

func (c *featureCounter) putCounts(first int, counts Tally) {
	c.put(first, math.Log1p(counts.Earned))
	c.put(first+1, math.Log1p(float64(counts.Answers)))
}

func (c *featureCounter) predict(i int32) {
	exercise := c.r.Exercise[i]
	c.put(interceptFeature, 1)
	c.putCounts(totalFeatures, c.total)
	c.putCounts(repeatFeatures, c.onExercise[exercise])
	for _, concept := range c.tags.Row(int(exercise)) {
		c.put(c.conceptFeature(concept), 1)
		c.putCounts(c.conceptFeature(concept)+1, c.onConcept[concept])
	}
	c.put(c.exerciseFeature(exercise), 1)
	c.rows.positions = append(c.rows.positions, i)
	c.rows.starts = append(c.rows.starts, len(c.rows.entries))
}

func (c *featureCounter) learn(sitting []int32) {
	count := func(tallies map[int32]Tally, key int32, score float32) {
		tally := tallies[key]
		tally.add(score)
		tallies[key] = tally
	}
	for _, i := range sitting {
		exercise, score := c.r.Exercise[i], c.r.Score[i]
		c.total.add(score)
		count(c.onExercise, exercise, score)
		for _, concept := range c.tags.Row(int(exercise)) {
			count(c.onConcept, concept, score)
		}
	}
}

// regression is the loss of a logistic regression. Its variables are the weights over their scales, which gives the
// loss about the same curvature along each, and saves the optimiser most of its steps.
type regression struct {
	rows   *featureRows
	scores []float32
	scales []float64

	// The optimiser asks for the loss and the gradient in turn, and one pass gives both.
	at, gradient []float64
	value        float64
}

func newRegression(rows *featureRows, scores []float32, features int) *regression {
	// This is about the variance of an answer.
	const usualCurvature = 0.2
	scales := make([]float64, features)
	for _, entry := range rows.entries {
		scales[entry.feature] += usualCurvature * float64(entry.value*entry.value)
	}
	for feature, curvature := range scales {
		scales[feature] = 1 / math.Sqrt(1+curvature)
	}
	return &regression{rows: rows, scores: kernel.Pick(scores, rows.positions), scales: scales}
}

func (p *regression) gradientAt(gradient, x []float64) {
	p.loss(x)
	copy(gradient, p.gradient)
}

func (p *regression) loss(x []float64) float64 {
	if floats.Equal(x, p.at) {
		return p.value
	}
	p.at = append(p.at[:0], x...)
	weights := floats.MulTo(make([]float64, len(x)), x, p.scales)
	var (
		losses    [bestLRBlocks]float64
		gradients [bestLRBlocks][]float64
	)
	kernel.Parallel(bestLRBlocks, func(block int) {
		first, end := block*len(p.scores)/bestLRBlocks, (block+1)*len(p.scores)/bestLRBlocks
		losses[block], gradients[block] = p.sumRows(weights, first, end)
	})
	// The prior's loss is half the square of the weights, so its gradient is the weights.
	p.value = floats.Sum(losses[:]) + floats.Dot(weights, weights)/2
	p.gradient = weights
	for _, gradient := range gradients {
		floats.Add(p.gradient, gradient)
	}
	floats.Mul(p.gradient, p.scales)
	return p.value
}

// sumRows returns the log loss of some rows, and its gradient in the weights.
func (p *regression) sumRows(weights []float64, first, end int) (loss float64, gradient []float64) {
	gradient = make([]float64, len(weights))
	for row := first; row < end; row++ {
		z, score := p.rows.dot(row, weights), float64(p.scores[row])
		tail := math.Exp(-math.Abs(z))
		loss += max(z, 0) - score*z + math.Log(1+tail)
		probability := 1 / (1 + tail)
		if z < 0 {
			probability = 1 - probability
		}
		for _, entry := range p.rows.row(row) {
			gradient[entry.feature] += (probability - score) * float64(entry.value)
		}
	}
	return loss, gradient
}
