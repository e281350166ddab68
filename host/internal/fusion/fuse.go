package fusion

import (
	"fmt"

	"cogdiag/internal/kernel"
	"cogdiag/sdk/nn"
)

// fuser turns the features of one kind of node into Z.
type fuser struct {
	*architecture
	kind kind

	// The response projector starts with lift, for factors, or with a block of rows for each neighbouring kind.
	lift     linear
	rows     [kinds]*nn.Var
	response projector
	// The text projector starts with read.
	read linear
	text projector
	// weigh and vote are the matrix and the vector of the attention between the two.
	weigh linear
	vote  *nn.Var
}

// newFuser takes the number of nodes of each kind that training saw.
func newFuser(a *architecture, p *parameters, k kind, known [kinds]int) *fuser {
	f := &fuser{architecture: a, kind: k}
	name, first := k.String(), a.projector[0]
	switch a.features {
	case featuresFactors:
		f.lift = p.linear(name+".lift", factorFeatures(a.rank), first)
	case featuresRows:
		nodes := known[student] + known[exercise] + known[concept]
		for _, from := range neighbours[k] {
			f.rows[from] = p.add(fmt.Sprintf("%s.rows.%s", k, from), known[from], first, nodes)
		}
		f.lift.bias = p.add(name+".rows.bias", 1, first, nodes)
	}
	if a.features != featuresNone {
		f.response = newProjector(a, p, name+".response")
	}
	if a.textWidth > 0 {
		f.read = p.linear(name+".read", a.textWidth, first)
		f.text = newProjector(a, p, name+".text")
		if a.attention && a.features != featuresNone {
			f.weigh = p.linear(name+".weigh", a.width, a.width)
			f.vote = p.weight(name+".vote", a.width, 1)
		}
	}
	return f
}

// fuse returns Z for nodes lo to hi-1.
func (f *fuser) fuse(t *nn.Tape, n *nodes, lo, hi int) *nn.Var {
	switch {
	case f.textWidth == 0:
		return f.projectResponses(t, n, lo, hi)
	case f.features == featuresNone:
		return f.projectText(t, n, lo, hi)
	}
	return f.mix(t, f.projectText(t, n, lo, hi), f.projectResponses(t, n, lo, hi))
}

// projectText is the left half of equation 4.
func (f *fuser) projectText(t *nn.Tape, n *nodes, lo, hi int) *nn.Var {
	features := t.Dropout(n.features(t, n.text, lo, hi), f.textDropout)
	return f.text.apply(t, f.read.apply(t, features))
}

// projectResponses is the right half of equation 4.
func (f *fuser) projectResponses(t *nn.Tape, n *nodes, lo, hi int) *nn.Var {
	if f.features == featuresFactors {
		return f.response.apply(t, f.lift.apply(t, n.features(t, n.factors, lo, hi)))
	}
	var sum *nn.Var
	for _, from := range neighbours[f.kind] {
		row := n.from[from].row.RowRange(lo, hi)
		sum = plus(t, sum, t.EdgeSum(entryValues(n.from[from].signs, row), f.rows[from], row))
	}
	return f.response.apply(t, t.AddRow(sum, f.lift.bias))
}

// mix is equations 5 and 6: each node weighs its text against its responses.
func (f *fuser) mix(t *nn.Tape, text, response *nn.Var) *nn.Var {
	if !f.attention {
		return t.Scale(t.Add(text, response), 0.5)
	}
	// A softmax over two scores is the sigmoid of their difference.
	preference := t.Sub(t.Tanh(f.weigh.apply(t, text)), t.Tanh(f.weigh.apply(t, response)))
	difference := t.Sub(text, response)
	textWeight := t.Sigmoid(t.Linear(preference, f.vote, nil))
	return t.Add(response, t.ScaleRows(difference, textWeight))
}

// projector is the part of a projector after its first linear layer.
type projector struct {
	*architecture
	slopes []*nn.Var
	dense  []linear
}

func newProjector(a *architecture, p *parameters, name string) projector {
	made := projector{architecture: a}
	for i, inputs := range a.projector {
		outputs, layer := a.width, fmt.Sprintf("%s.%d", name, i)
		if i+1 < len(a.projector) {
			outputs = a.projector[i+1]
		}
		made.slopes = append(made.slopes, p.slope(layer+".slope"))
		made.dense = append(made.dense, p.linear(layer, inputs, outputs))
	}
	return made
}

func (p projector) apply(t *nn.Tape, x *nn.Var) *nn.Var {
	for i, layer := range p.dense {
		y := layer.apply(t, t.Dropout(t.PReLU(x, p.slopes[i]), p.dropout))
		if p.residual && x.Value.Cols == y.Value.Cols {
			y = t.Add(x, y)
		}
		x = y
	}
	return x
}

// plus adds to a sum that may not have begun.
func plus(t *nn.Tape, sum, term *nn.Var) *nn.Var {
	if sum == nil {
		return term
	}
	return t.Add(sum, term)
}

// entryValues returns the part of values, one per entry of some lists, that belongs to a block of their rows.
func entryValues(values []float32, block kernel.Lists) *nn.Var {
	return nn.Column(values[block.Start[0]:block.Start[block.Len()]])
}
