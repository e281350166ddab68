package nn

import (
	"fmt"

	"cogdiag/internal/hash"
	"cogdiag/internal/kernel"
	"cogdiag/sdk/tensor"
)

// Var is a matrix that takes part in a computation. Its rows are adjacent in Value.Data.
type Var struct {
	Value tensor.Matrix

	grad    tensor.Matrix
	tracked bool
	// owner is the tape that made the Var, or nil for a Constant or Variable.
	owner *Tape
}

// Constant wraps a value that needs no gradient.
func Constant(value tensor.Matrix) *Var {
	if value.Stride != value.Cols {
		value = value.Clone()
	}
	return &Var{Value: value}
}

// Column wraps values as a Constant with one column.
func Column(values []float32) *Var { return Constant(tensor.Wrap(len(values), 1, values)) }

// Variable wraps a value whose gradient is wanted. Gradients add up over passes until the caller clears them.
func Variable(value tensor.Matrix) *Var {
	v := Constant(value)
	v.grad, v.tracked = tensor.New(value.Rows, value.Cols), true
	return v
}

// Gradient returns the gradient of a [Variable], without copying.
func (v *Var) Gradient() tensor.Matrix { return v.grad }

// Mode says what a pass is for.
type Mode int

// The modes.
const (
	// Scoring keeps no record and applies no dropout.
	Scoring Mode = iota
	Training
)

// Tape records one forward pass.
type Tape struct {
	mode      Mode
	seed      uint64
	draws     uint64
	values    arena
	gradients arena
	vars      varPool
	backward  []operation

	// A shard is a tape that runs some blocks for its parent. It keeps the gradients of outer Vars to itself.
	parent     *Tape
	outer      []outerGradient
	outerStore arena
	shards     []*Tape
	usedShards int
}

// operation is the backward pass of something on the tape. That of a loss has no out.
type operation struct {
	out      *Var
	backward func(grad tensor.Matrix)
}

// NewTape returns an empty tape in Scoring mode.
func NewTape() *Tape { return &Tape{} }

// Reset starts a new pass, which ends the life of every Var that the tape has made. The seed fixes its dropout.
func (t *Tape) Reset(mode Mode, seed uint64) {
	t.mode, t.seed, t.draws, t.usedShards = mode, seed, 0, 0
	t.values.reset()
	t.gradients.reset()
	t.vars.reset()
	clear(t.backward)
	t.backward = t.backward[:0]
}

// Training reports whether the pass is recorded.
func (t *Tape) Training() bool { return t.mode == Training }

func (t *Tape) nextSeed() uint64 {
	t.draws++
	return hash.Mix(t.seed, t.draws)
}

// NewVar returns the result of an operation on inputs, for the caller to fill. Its content is unspecified.
func (t *Tape) NewVar(rows, cols int, inputs ...*Var) *Var {
	v := t.vars.take()
	v.Value, v.owner = t.values.matrix(rows, cols), t
	for _, input := range inputs {
		v.tracked = v.tracked || t.Training() && input != nil && input.tracked
	}
	return v
}

func (t *Tape) newZeros(rows, cols int, inputs ...*Var) *Var {
	v := t.NewVar(rows, cols, inputs...)
	clear(v.Value.Data)
	return v
}

// OnBackward registers the backward pass of the operation that made out. It is called with out's gradient,
// which it must not change, and adds to the [Tape.Grad] of the inputs. It is skipped if out has none.
func (t *Tape) OnBackward(out *Var, backward func(grad tensor.Matrix)) {
	if out.tracked {
		t.backward = append(t.backward, operation{out, backward})
	}
}

// Grad returns where to add v's gradient, and false if v needs none.
func (t *Tape) Grad(v *Var) (tensor.Matrix, bool) {
	switch {
	case v == nil || !v.tracked:
		return tensor.Matrix{}, false
	case t.parent != nil && v.owner != t:
		return t.outerGrad(v), true
	case v.grad.Data == nil:
		v.grad = t.gradients.zeros(v.Value.Rows, v.Value.Cols)
	}
	return v.grad, true
}

// addGrad adds scale times values to v's gradient, if it needs one.
func (t *Tape) addGrad(v *Var, scale float32, values []float32) {
	if t.awaitsGrad(v) {
		v.grad = t.gradients.matrix(v.Value.Rows, v.Value.Cols)
		kernel.Linear(v.grad.Data, values, scale, 0)
	} else if grad, ok := t.Grad(v); ok {
		kernel.AddScaled(grad.Data, scale, values)
	}
}

// passGrad adds grad to v's gradient, and may keep it as that. The caller must be done with it.
func (t *Tape) passGrad(v *Var, grad tensor.Matrix) {
	if t.awaitsGrad(v) {
		v.grad = grad
	} else {
		t.addGrad(v, 1, grad.Data)
	}
}

// awaitsGrad reports whether v is this tape's own, and needs a gradient of which it has no part yet.
// The first part then need not be added to zeros.
func (t *Tape) awaitsGrad(v *Var) bool { return v.tracked && v.owner == t && v.grad.Data == nil }

// Seed gives a result of the pass its gradient, where the loss is computed elsewhere.
// The tape keeps and may change it.
func (t *Tape) Seed(v *Var, grad tensor.Matrix) {
	seed := Constant(grad)
	sameShape(v, seed)
	v.grad = seed.Value
}

// Backward adds to every Variable's gradient. It starts from the losses of the pass, and from any seeds.
func (t *Tape) Backward() { t.unwind(0, len(t.backward)) }

func (t *Tape) unwind(lo, hi int) {
	for i := hi - 1; i >= lo; i-- {
		switch op := t.backward[i]; {
		case op.out == nil:
			op.backward(tensor.Matrix{})
		case !op.out.grad.Empty():
			op.backward(op.out.grad)
		}
	}
}

func sameShape(a, b *Var) (rows, cols int) {
	if a.Value.Rows != b.Value.Rows || a.Value.Cols != b.Value.Cols {
		const problem = "nn: shapes %d x %d and %d x %d differ"
		panic(fmt.Sprintf(problem, a.Value.Rows, a.Value.Cols, b.Value.Rows, b.Value.Cols))
	}
	return a.Value.Rows, a.Value.Cols
}
