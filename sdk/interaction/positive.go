package interaction

import (
	"math/rand/v2"
	"strconv"

	"cogdiag/sdk"
	"cogdiag/sdk/nn"
	"cogdiag/sdk/tensor"
)

// PositiveMLP is the network that ends NCDM, KaNCD and SimpleCD. Its input has a value per concept, zero outside the
// exercise's tags, and its weights are never negative: more mastery never lowers the prediction.
type PositiveMLP struct {
	dropout         float32
	weights, biases []*nn.Var
}

// PositiveMLPOptions declares the settings of a [PositiveMLP].
func PositiveMLPOptions() []sdk.Option {
	return []sdk.Option{
		{
			Name: "mlp", Kind: sdk.KindInts, Default: "16", Min: 1, Max: 2048,
			Help: "widths of the positive MLP's hidden layers",
		},
		{Name: "mlp_dropout", Kind: sdk.KindFloat, Default: "0", Max: 0.9, Help: "dropout in the positive MLP"},
	}
}

const (
	sharedWeight  = "mlp.shared"
	conceptWeight = "mlp.concept"
	firstBias     = "mlp.bias"
)

func mlpLayer(i int) Dense { return Dense("mlp." + strconv.Itoa(i)) }

// InitPositiveMLP returns the parameters of a [PositiveMLP]. A new concept gets the first layer's shared part.
func InitPositiveMLP(random *rand.Rand, request *sdk.InitRequest) []sdk.Param {
	widths := append(request.Options.Ints("mlp"), 1)
	offsets := tensor.New(len(request.Bank.Concepts), widths[0])
	params := []sdk.Param{
		{Name: sharedWeight, Value: nn.Uniform(random, 1, widths[0], 0, 2), Decay: true},
		{Name: conceptWeight, Value: offsets, Axis: sdk.AxisConcept, Decay: true},
		{Name: firstBias, Value: nn.Normal(random, 1, widths[0], 0.5), Decay: true},
	}
	for i := 1; i < len(widths); i++ {
		params = append(params, mlpLayer(i).Init(random, widths[i-1], widths[i])...)
	}
	return params
}

// BindPositiveMLP prepares the network for a pass.
func BindPositiveMLP(t *nn.Tape, m *Model) *PositiveMLP {
	p := &PositiveMLP{
		dropout: float32(m.Options.Float("mlp_dropout")),
		weights: []*nn.Var{t.Abs(t.AddRow(m.Param(conceptWeight), m.Param(sharedWeight)))},
		biases:  []*nn.Var{m.Param(firstBias)},
	}
	widths := m.Options.Ints("mlp")
	for i, inputs := range widths {
		// Positive weights add up rather than cancel, so a wide layer needs small ones to keep tanh from saturating.
		gain := 2.83 / sqrt(inputs)
		if i == len(widths)-1 {
			gain = 8 / sqrt(inputs)
		}
		layer := mlpLayer(i + 1)
		p.weights = append(p.weights, t.Scale(t.Abs(m.Param(layer.weight())), gain))
		p.biases = append(p.biases, m.Param(layer.bias()))
	}
	return p
}

// Logits returns a logit per pair, from a column with a value for each of the batch's tags.
func (p *PositiveMLP) Logits(t *nn.Tape, b *Batch, tags *nn.Var) *nn.Var {
	return p.laterLayers(t, t.SparseLinear(t.Mul(tags, nn.Column(b.TagShare)), b.Tags, p.weights[0], p.biases[0]))
}

// laterLayers returns a logit for each row of the first layer's sums.
func (p *PositiveMLP) laterLayers(t *nn.Tape, x *nn.Var) *nn.Var {
	for i := 1; i < len(p.weights); i++ {
		x = t.Linear(t.Dropout(t.Tanh(x), p.dropout), p.weights[i], p.biases[i])
	}
	return x
}
