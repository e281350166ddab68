package fusion

import (
	"math/rand/v2"

	"cogdiag/internal/kernel"
	"cogdiag/sdk/nn"
)

// parameters names the network's trained arrays, in the order that they were asked for.
type parameters struct {
	// source supplies each array: a new one for training, or a stored one.
	source func(shape) *nn.Var
	names  []string
	vars   []*nn.Var
}

// shape describes one array. Without inputs it is a PReLU's slope.
type shape struct {
	name               string
	rows, cols, inputs int
}

// startingValues is the source of a network that is about to be trained.
func startingValues(seed uint64) func(shape) *nn.Var {
	const firstSlope = 0.25
	random := rand.New(rand.NewPCG(seed, 1))
	return func(s shape) *nn.Var {
		if s.inputs == 0 {
			return nn.Constant(single(firstSlope))
		}
		return nn.Constant(nn.FanIn(random, s.rows, s.cols, s.inputs))
	}
}

func (p *parameters) add(name string, rows, cols, inputs int) *nn.Var {
	v := p.source(shape{"network." + name, rows, cols, inputs})
	p.names = append(p.names, "network."+name)
	p.vars = append(p.vars, v)
	return v
}

func (p *parameters) weight(name string, inputs, outputs int) *nn.Var {
	return p.add(name, inputs, outputs, inputs)
}

func (p *parameters) slope(name string) *nn.Var { return p.add(name, 1, 1, 0) }

type linear struct{ weight, bias *nn.Var }

func (p *parameters) linear(name string, inputs, outputs int) linear {
	return linear{p.weight(name+".weight", inputs, outputs), p.add(name+".bias", 1, outputs, inputs)}
}

func (l linear) apply(t *nn.Tape, x *nn.Var) *nn.Var { return t.Linear(x, l.weight, l.bias) }

func single(value float32) kernel.Matrix { return kernel.Wrap(1, 1, []float32{value}) }
