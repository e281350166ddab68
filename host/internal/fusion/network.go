package fusion

import (
	"slices"

	"cogdiag/internal/kernel"
	"cogdiag/sdk"
	"cogdiag/sdk/nn"
)

// A block of nodes and its edges stay in cache from the first operation to the last.
const blockNodes, blockEdges = 128, 4096

// network is the fusers and the encoder, which is a list of layers.
type network struct {
	*architecture
	parameters
	fusers  [kinds]*fuser
	encoder [][kinds]*layer
	// neighbourFusers compute the nodes that only send messages. They are the same as fusers, except in training.
	neighbourFusers [kinds]*fuser
}

// newNetwork takes the number of nodes of each kind that training sees.
func newNetwork(a *architecture, known [kinds]int, source func(shape) *nn.Var) *network {
	n := &network{architecture: a, parameters: parameters{source: source}, encoder: make([][kinds]*layer, a.layers)}
	for k := range kinds {
		n.fusers[k] = newFuser(a, &n.parameters, k, known)
		for depth := range n.encoder {
			n.encoder[depth][k] = newLayer(a, &n.parameters, depth, k)
		}
	}
	n.neighbourFusers = n.fusers
	return n
}

// stopNeighbourGradients has the fusers learn only from the nodes that a batch predicts. The other nodes are often
// several times as many, and are no different, so their backward pass would be much work for little.
func (n *network) stopNeighbourGradients(known [kinds]int) {
	constant := func(s shape) *nn.Var { return nn.Constant(n.vars[slices.Index(n.names, s.name)].Value) }
	// Dropout serves the gradient, so they need none.
	a := *n.architecture
	a.dropout, a.textDropout = 0, 0
	n.neighbourFusers = newNetwork(&a, known, constant).fusers
}

// states holds nodes' vectors at each depth: Z first, and H last.
type states [][kinds]*nn.Var

// frozen is the states of the exercises and concepts that are not computed again.
type frozen [][kinds]kernel.Matrix

// forward computes the graph's nodes. Their neighbours are the frozen nodes, which may be nil, and then each other.
func (n *network) forward(t *nn.Tape, g *graph, known frozen) states {
	computed := make(states, n.layers+1)
	for k := range kinds {
		computed[0][k] = t.Blocks(n.fusePlan(g, k), n.width, func(t *nn.Tape, lo, hi int) *nn.Var {
			fuser := n.fusers[k]
			if lo >= g[k].wanted {
				fuser = n.neighbourFusers[k]
			}
			return t.MaskRows(fuser.fuse(t, &g[k], lo, hi), n.mask)
		})
	}
	for depth, layers := range n.encoder {
		sources := func(k kind) *nn.Var {
			if known == nil {
				return computed[depth][k]
			}
			return nn.Constant(kernel.Stack(known[depth][k], computed[depth][k].Value))
		}
		for k := range kinds {
			computed[depth+1][k] = computed[depth][k]
			if g[k].count > 0 {
				plan := n.layerPlan(g, k, depth)
				computed[depth+1][k] = layers[k].encode(t, &g[k], plan, computed[depth][k], sources)
			}
		}
	}
	return computed
}

// layerPlan cuts the nodes that a layer computes into blocks, by the edges of their busiest channel.
func (n *network) layerPlan(g *graph, k kind, depth int) nn.Plan {
	busiest := g[k].from[neighbours[k][0]].Lists
	if depth == n.layers-1 {
		busiest = busiest.RowRange(0, g[k].wanted)
	}
	return nn.Plan{Bounds: busiest.Blocks(blockNodes, blockEdges), Shards: n.shards(g, k)}
}

// fusePlan takes larger blocks for wide projectors, whose weights do not stay in cache and are read once a block.
func (n *network) fusePlan(g *graph, k kind) nn.Plan {
	const wideProjector, wideBlock = 256, 512
	rows, size, shards := g[k].count, blockNodes, n.shards(g, k)
	if n.projector[0] >= wideProjector {
		blocks := shards * (1 + rows/(shards*wideBlock))
		size = 1 + rows/blocks
	}
	return nn.EvenPlan(rows, size, shards)
}

// shards uses more only while their work outweighs clearing and adding a copy of the gradients that they share.
func (n *network) shards(g *graph, k kind) int {
	const edgesPerNode, workPerSharedRow = 32, 32
	work := edgesPerNode * g[k].count
	shared := 8 * (n.projector[0] + n.textWidth)
	for _, from := range neighbours[k] {
		work += len(g[k].from[from].Entries())
		shared += g[from].count
	}
	// An even number keeps two cores equally busy.
	return min(max(work/(workPerSharedRow*shared), 2), 16) &^ 1
}

// vectors returns H.
func (s states) vectors() sdk.Vectors {
	h := s[len(s)-1]
	return sdk.Vectors{Students: h[student].Value, Exercises: h[exercise].Value, Concepts: h[concept].Value}
}

// freeze returns the frozen nodes, which may be nil, followed by a copy of the computed exercises and concepts.
func (s states) freeze(known frozen) frozen {
	all := make(frozen, len(s))
	copy(all, known)
	for depth := range s {
		for _, k := range []kind{exercise, concept} {
			all[depth][k] = kernel.Stack(all[depth][k], s[depth][k].Value.Clone())
		}
	}
	return all
}

// vectors returns H for the exercises and concepts from the given ones on.
func (f frozen) vectors(firstExercise, firstConcept int) sdk.Vectors {
	h := f[len(f)-1]
	return sdk.Vectors{Exercises: tail(h[exercise], firstExercise), Concepts: tail(h[concept], firstConcept)}
}
