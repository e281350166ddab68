package trace

import (
	"math"
	"math/rand/v2"
	"slices"

	"cogdiag/host/internal/adamw"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
	"cogdiag/sdk/nn"
)

const (
	headWidth = 32
	// Training takes headEpochs passes over the answers, within these bounds on its steps.
	headEpochs, leastHeadSteps, mostHeadSteps = 5, 20, 500
	// A step's batch goes through the network a block at a time, which stays in cache.
	headBatch, headBlock, headShards = 1024, 256, 2
	headRate, headDecay              = 0.015, 0.2
	// conceptPrecision is that of the prior on a concept's vector.
	conceptPrecision = 3
	// headDistil is the number of answers at which a target is half the score and half the lasting level's prediction.
	headDistil = 2000
)

// head predicts the next answer: logit = the sum of gate * evidence. A small network gives the gates from the context
// and the exercise's concepts. They are positive, so a right answer raises a prediction and a wrong one lowers it.
type head struct {
	// scaling has a column for each of the context's: the least and the largest value that training saw, so that the
	// network never extrapolates, and then the scale and the shift that standardise it.
	scaling kernel.Matrix
	// concepts has a vector for each concept that training saw.
	concepts *nn.Var
	layers   [3]struct{ weight, bias *nn.Var }
}

// The rows of a head's scaling.
const (
	scalingLeast = iota
	scalingLargest
	scalingScale
	scalingShift
	scalingRows
)

// layerShapes returns the inputs and outputs of each layer.
func layerShapes() [3][2]int {
	return [3][2]int{{contextColumns, headWidth}, {headWidth, headWidth}, {headWidth, evidenceColumns}}
}

// newHead returns a head whose gates pass the lasting level, and a little of each trace.
func newHead(random *rand.Rand, context kernel.Matrix, concepts int) *head {
	const startingGate = 0.05
	h := &head{scaling: scalingOf(context), concepts: nn.Variable(kernel.New(concepts, headWidth))}
	for i, shape := range layerShapes() {
		h.layers[i].weight = nn.Variable(nn.FanIn(random, shape[0], shape[1], shape[0]))
		h.layers[i].bias = nn.Variable(nn.FanIn(random, 1, shape[1], shape[0]))
	}
	last := h.layers[len(h.layers)-1]
	clear(last.weight.Value.Data)
	gates := last.bias.Value.Data
	kernel.Linear(gates, gates, 0, float32(math.Log(startingGate)))
	for _, open := range []int{evidenceTheta, evidenceOffsets, evidenceUp, evidenceDown} {
		gates[open] = 0
	}
	return h
}

func scalingOf(context kernel.Matrix) kernel.Matrix {
	const leastDeviation = 0.1
	scaling := kernel.New(scalingRows, context.Cols)
	least, largest := scaling.Row(scalingLeast), scaling.Row(scalingLargest)
	copy(least, context.Row(0))
	copy(largest, context.Row(0))
	sums, squares := make([]float64, context.Cols), make([]float64, context.Cols)
	for row := range context.Rows {
		for column, value := range context.Row(row) {
			if value < least[column] {
				least[column] = value
			} else if value > largest[column] {
				largest[column] = value
			}
			sums[column] += float64(value)
			squares[column] += float64(value * value)
		}
	}
	for column := range context.Cols {
		mean := sums[column] / float64(context.Rows)
		deviation := leastDeviation + math.Sqrt(max(squares[column]/float64(context.Rows)-mean*mean, 0))
		scaling.Row(scalingScale)[column] = float32(1 / deviation)
		scaling.Row(scalingShift)[column] = float32(-mean / deviation)
	}
	return scaling
}

// standardise brings each row of the context into the range and the scale of training.
func (h *head) standardise(context kernel.Matrix) {
	least, largest := h.scaling.Row(scalingLeast), h.scaling.Row(scalingLargest)
	scale, shift := h.scaling.Row(scalingScale), h.scaling.Row(scalingShift)
	for row := range context.Rows {
		values := context.Row(row)
		for column, value := range values {
			if value < least[column] {
				value = least[column]
			} else if value > largest[column] {
				value = largest[column]
			}
			values[column] = value*scale[column] + shift[column]
		}
	}
}

var (
	noSlope      = nn.Column([]float32{0})
	sumOfColumns = nn.Column(slices.Repeat([]float32{1}, evidenceColumns))
)

// logits returns a column with one for each row of f, whose context is standardised.
func (h *head) logits(t *nn.Tape, f features, tags kernel.Lists) *nn.Var {
	edges, shares := h.knownTags(f.exercises, tags)
	hidden := t.Linear(nn.Constant(f.context), h.layers[0].weight, h.layers[0].bias)
	hidden = t.Add(hidden, t.EdgeSum(nn.Column(shares), h.concepts, edges))
	for _, layer := range h.layers[1:] {
		hidden = t.Linear(t.PReLU(hidden, noSlope), layer.weight, layer.bias)
	}
	gates := t.ScaleShift(t.ELU(hidden), 1, 1)
	return t.Linear(t.Mul(gates, nn.Constant(f.evidence)), sumOfColumns, nil)
}

// knownTags lists the concepts of each exercise that have a vector, with one over the number of its tags.
func (h *head) knownTags(exercises []int32, tags kernel.Lists) (edges kernel.Lists, shares []float32) {
	edges.Start = make([]int32, len(exercises)+1)
	edges.Index, shares = make([]int32, 0, 2*len(exercises)), make([]float32, 0, 2*len(exercises))
	for i, exercise := range exercises {
		own := tags.Row(int(exercise))
		for _, concept := range own {
			if int(concept) < h.concepts.Value.Rows {
				edges.Index = append(edges.Index, concept)
				shares = append(shares, 1/float32(len(own)))
			}
		}
		edges.Start[i+1] = int32(len(edges.Index))
	}
	return edges, shares
}

// predict sets dst to the logits of f, whose context is standardised.
func (h *head) predict(t *nn.Tape, dst []float32, f features, tags kernel.Lists) {
	for lo := 0; lo < len(dst); lo += headBlock {
		hi := min(lo+headBlock, len(dst))
		t.Reset(nn.Scoring, 0)
		copy(dst[lo:hi], h.logits(t, f.rows(lo, hi), tags).Value.Data)
	}
}

// train fits the head to targets, and reports false if it diverges.
// The rows of f are standardised, and in random order.
func (h *head) train(f features, targets []float32, tags kernel.Lists) bool {
	params := []sdk.Param{{Value: h.concepts.Value}}
	gradients := []kernel.Matrix{h.concepts.Gradient()}
	for _, layer := range h.layers {
		params = append(params, sdk.Param{Value: layer.weight.Value, Decay: true}, sdk.Param{Value: layer.bias.Value})
		gradients = append(gradients, layer.weight.Gradient(), layer.bias.Gradient())
	}
	batch := min(headBatch, len(targets))
	steps := min(leastHeadSteps+headEpochs*len(targets)/batch, mostHeadSteps)
	settings := adamw.Settings{
		Rate: headRate, Decay: headDecay, Clip: 1, Beta2: adamw.ShortBeta2, OneCycle: true, Steps: steps,
	}
	optimiser := adamw.New(settings, params)
	weights := slices.Repeat([]float32{1 / float32(batch)}, headBlock)
	t, plan := nn.NewTape(), nn.EvenPlan(batch, headBlock, headShards)
	for step := range steps {
		first := step * batch % (len(targets) - batch + 1)
		for _, gradient := range gradients {
			clear(gradient.Data)
		}
		t.Reset(nn.Training, 0)
		t.Total(plan, func(t *nn.Tape, lo, hi int) float64 {
			logits := h.logits(t, f.rows(first+lo, first+hi), tags)
			return t.CrossEntropy(logits, targets[first+lo:first+hi], weights[:hi-lo])
		})
		kernel.AddScaled(h.concepts.Gradient().Data, conceptPrecision/float32(len(targets)), h.concepts.Value.Data)
		if !optimiser.Step(gradients) {
			return false
		}
	}
	return true
}
