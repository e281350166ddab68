package fusion

import (
	"context"
	"fmt"
	"math"

	"cogdiag/internal/hash"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
	"cogdiag/sdk/nn"
)

// trainable is all that the optimiser moves.
type trainable struct {
	*network
	// params are the interaction's.
	params []sdk.Param
	// The spread of the offsets is the factors' own times exp(2 logDeviation).
	logDeviation kernel.Matrix
}

// all lists every parameter, in the order of the gradients that [pass.backward] returns.
func (w *trainable) all() []sdk.Param {
	all := []sdk.Param{{Name: "spread", Value: w.logDeviation, Decay: true}}
	for i, v := range w.vars {
		all = append(all, sdk.Param{Name: w.names[i], Value: v.Value, Decay: true})
	}
	return append(all, w.params...)
}

// spreadFrom returns the trained spread, given the factors' own.
func (w *trainable) spreadFrom(start float32) float32 {
	return start * float32(math.Exp(2*float64(w.logDeviation.Data[0])))
}

// pass computes the gradients of one step after another, in three stages: [pass.forward], [pass.interact] and
// [pass.backward]. It works on a copy of the parameters, so the trainer's may move between two stages.
type pass struct {
	trainable
	trainer *trainer
	tape    *nn.Tape

	// The rest is what each stage leaves for the next.
	step     int
	batch    *batch
	computed states
	spread   float32
	slopes   []float32
	reply    *sdk.Step
}

func (t *trainer) newPass() *pass {
	blank := func(s shape) *nn.Var { return nn.Variable(kernel.New(s.rows, s.cols)) }
	p := &pass{trainer: t, tape: nn.NewTape()}
	known := sizes(t.request.Students, t.bank)
	p.network = newNetwork(t.architecture, known, blank)
	p.stopNeighbourGradients(known)
	p.logDeviation = single(0)
	for _, param := range t.params {
		param.Value = param.Value.Clone()
		p.params = append(p.params, param)
	}
	p.copyFrom(&t.trainable)
	return p
}

// copyFrom gives w the values of other.
func (w *trainable) copyFrom(other *trainable) {
	values := other.all()
	for i, own := range w.all() {
		own.Value.CopyFrom(values[i].Value)
	}
}

// extrapolate moves w, which has the values before an update, to where a second such update would lead.
func (w *trainable) extrapolate(updated *trainable) {
	values := updated.all()
	for i, own := range w.all() {
		kernel.Linear(own.Value.Data, own.Value.Data, -1, 0)
		kernel.AddScaled(own.Value.Data, 2, values[i].Value.Data)
		if own.Min != own.Max {
			kernel.Clamp(own.Value.Data, own.Value.Data, own.Min, own.Max)
		}
	}
}

// forward runs a step's batch through the network.
func (p *pass) forward(step int, b *batch) {
	p.step, p.batch = step, b
	p.spread = p.spreadFrom(p.trainer.session.Trace.Spread)
	p.tape.Reset(nn.Training, p.seed())
	p.computed = p.network.forward(p.tape, b.graph, nil)
}

func (p *pass) seed() uint64 { return hash.Mix(p.trainer.request.Seed, uint64(p.step)) }

// interact asks the interaction for the loss and its gradients. The training has so many steps in all.
func (p *pass) interact(ctx context.Context, steps int) error {
	t, b := p.trainer, p.batch
	request := &sdk.StepRequest{
		Options:   t.core.interactionOptions(t.options),
		Params:    b.params(p.params),
		Vectors:   p.computed.vectors(),
		Bank:      b.bank,
		Pairs:     b.pairs,
		Scores:    b.scores,
		TagWeight: float32(t.options.Float("tag_weight")),
		Seed:      p.seed(),
		Progress:  float32(p.step) / float32(steps),
	}
	request.Shifts, p.slopes = b.shifts(p.spread)
	reply, err := t.core.interaction.Step(ctx, request)
	if err != nil {
		return fmt.Errorf("training: %w", err)
	}
	p.reply = reply
	return nil
}

// backward takes the interaction's gradients back through the network, and returns those of every parameter.
func (p *pass) backward() []kernel.Matrix {
	gradients := []kernel.Matrix{single(2 * p.spread * kernel.Dot(p.reply.Shifts, p.slopes))}
	for _, v := range p.vars {
		clear(v.Gradient().Data)
		gradients = append(gradients, v.Gradient())
	}
	vectors := p.reply.Vectors
	for k, gradient := range [kinds]kernel.Matrix{vectors.Students, vectors.Exercises, vectors.Concepts} {
		p.tape.Seed(p.computed[p.layers][k], gradient)
	}
	p.tape.Backward()
	return append(gradients, p.batch.widen(p.reply.Params, p.params)...)
}
