package fusion

import (
	"math"

	"cogdiag/internal/kernel"
	"cogdiag/sdk/nn"
)

// attention is one head's way to share a node's message among its edges. It is what tells the encoders apart.
type attention interface {
	// bind does the work that all blocks share.
	bind(t *nn.Tape, sources *nn.Var) weigher
}

// weigher returns a weight for each edge into the own nodes. Each node's weights sum to 1.
type weigher func(t *nn.Tape, own *nn.Var, edges kernel.Lists) *nn.Var

func newAttention(a *architecture, p *parameters, name string) attention {
	headWidth := a.width / a.heads
	switch a.encoder {
	case encoderTransformer:
		return dotAttention{p.linear(name+".query", a.width, headWidth), p.weight(name+".key", a.width, headWidth)}
	case encoderGAT:
		return additiveAttention{p.weight(name+".own", a.width, 1), p.weight(name+".source", a.width, 1)}
	default:
		return evenAttention{}
	}
}

// evenAttention is graph convolution: the mean over a node's neighbours.
type evenAttention struct{}

func (evenAttention) bind(*nn.Tape, *nn.Var) weigher { return evenWeights }

func evenWeights(t *nn.Tape, _ *nn.Var, edges kernel.Lists) *nn.Var {
	weights := t.NewVar(len(edges.Entries()), 1)
	evenShares(weights.Value.Data, edges)
	return weights
}

// dotAttention is the graph transformer's softmax of query . key / sqrt(width). A key's bias would cancel in it.
type dotAttention struct {
	query linear
	key   *nn.Var
}

// bind moves the key's weights to the query's side. Edges then read only the source's own vector,
// and scoring needs no table of keys.
func (d dotAttention) bind(t *nn.Tape, sources *nn.Var) weigher {
	key := t.Scale(t.Transpose(d.key), float32(1/math.Sqrt(float64(d.key.Value.Cols))))
	query := linear{t.Linear(d.query.weight, key, nil), t.Linear(d.query.bias, key, nil)}
	return func(t *nn.Tape, own *nn.Var, edges kernel.Lists) *nn.Var {
		return t.EdgeSoftmax(t.EdgeDots(query.apply(t, own), sources, edges), edges)
	}
}

// additiveAttention is graph attention: the softmax of LeakyReLU(own . z_i + source . z_j).
type additiveAttention struct{ own, source *nn.Var }

var leakySlope = nn.Constant(single(0.2))

func (a additiveAttention) bind(t *nn.Tape, sources *nn.Var) weigher {
	source := t.Transpose(a.source)
	return func(t *nn.Tape, own *nn.Var, edges kernel.Lists) *nn.Var {
		ofSources := t.EdgeDots(t.Gather(source, make([]int32, edges.Len())), sources, edges)
		ofOwn := t.EdgeRepeat(t.Linear(own, a.own, nil), edges)
		return t.EdgeSoftmax(t.PReLU(t.Add(ofSources, ofOwn), leakySlope), edges)
	}
}
