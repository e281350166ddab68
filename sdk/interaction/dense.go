package interaction

import (
	"math/rand/v2"

	"cogdiag/sdk"
	"cogdiag/sdk/nn"
)

// Dense is a linear layer. Its value is the name that its two parameters begin with.
type Dense string

// Init returns the weight and the bias.
func (d Dense) Init(random *rand.Rand, inputs, outputs int) []sdk.Param {
	return []sdk.Param{
		{Name: d.weight(), Value: nn.FanIn(random, inputs, outputs, inputs), Decay: true},
		{Name: d.bias(), Value: nn.FanIn(random, 1, outputs, inputs), Decay: true},
	}
}

// Apply returns x weight + bias.
func (d Dense) Apply(t *nn.Tape, m *Model, x *nn.Var) *nn.Var {
	return t.Linear(x, m.Param(d.weight()), m.Param(d.bias()))
}

func (d Dense) weight() string { return string(d) + ".weight" }
func (d Dense) bias() string   { return string(d) + ".bias" }
