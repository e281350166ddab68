package fusion

import (
	"math/rand/v2"

	"cogdiag/internal/kernel"
	"cogdiag/sdk/nn"
)

// parameters names the network's trained arrays, in the order that they were made.
type parameters struct {
	random *rand.Rand
	names  []string
	vars   []*nn.Var
}

func (p *parameters) add(name string, value kernel.Matrix) *nn.Var {
	v := nn.Variable(value)
	p.names, p.vars = append(p.names, "network."+name), append(p.vars, v)
	return v
}

func (p *parameters) weight(name string, inputs, outputs int) *nn.Var {
	return p.add(name, nn.FanIn(p.random, inputs, outputs, inputs))
}

// values returns the arrays by name, without copying.
func (p *parameters) values() map[string]kernel.Matrix {
	values := make(map[string]kernel.Matrix, len(p.vars))
	for i, v := range p.vars {
		values[p.names[i]] = v.Value
	}
	return values
}

type linear struct{ weight, bias *nn.Var }

func (p *parameters) linear(name string, inputs, outputs int) linear {
	return linear{p.weight(name+".weight", inputs, outputs), p.add(name+".bias", nn.FanIn(p.random, 1, outputs, inputs))}
}

func (l linear) apply(t *nn.Tape, x *nn.Var) *nn.Var { return t.Linear(x, l.weight, l.bias) }

func single(value float32) kernel.Matrix { return kernel.Wrap(1, 1, []float32{value}) }
