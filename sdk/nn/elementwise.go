package nn

import (
	"cogdiag/internal/kernel"
	"cogdiag/sdk/tensor"
)

// Add returns a + b.
func (t *Tape) Add(a, b *Var) *Var { return t.combine(a, b, kernel.Add, 1) }

// Sub returns a - b.
func (t *Tape) Sub(a, b *Var) *Var { return t.combine(a, b, kernel.Sub, -1) }

func (t *Tape) combine(a, b *Var, forward func(dst, a, b []float32), sign float32) *Var {
	rows, cols := sameShape(a, b)
	out := t.NewVar(rows, cols, a, b)
	forward(out.Value.Data, a.Value.Data, b.Value.Data)
	t.OnBackward(out, func(grad tensor.Matrix) {
		t.addGrad(b, sign, grad.Data)
		t.passGrad(a, grad)
	})
	return out
}

// Mul returns the elementwise product of a and b.
func (t *Tape) Mul(a, b *Var) *Var {
	rows, cols := sameShape(a, b)
	out := t.NewVar(rows, cols, a, b)
	kernel.Mul(out.Value.Data, a.Value.Data, b.Value.Data)
	t.OnBackward(out, func(grad tensor.Matrix) {
		if da, ok := t.Grad(a); ok {
			kernel.AddProduct(da.Data, grad.Data, b.Value.Data)
		}
		if db, ok := t.Grad(b); ok {
			kernel.AddProduct(db.Data, grad.Data, a.Value.Data)
		}
	})
	return out
}

// Scale returns factor * x.
func (t *Tape) Scale(x *Var, factor float32) *Var { return t.ScaleShift(x, factor, 0) }

// ScaleShift returns factor * x + shift.
func (t *Tape) ScaleShift(x *Var, factor, shift float32) *Var {
	return t.apply(x,
		func(dst, x []float32) { kernel.Linear(dst, x, factor, shift) },
		func(dx, dy, _ []float32) { kernel.AddScaled(dx, factor, dy) })
}

// Sigmoid returns 1 / (1 + exp(-x)).
func (t *Tape) Sigmoid(x *Var) *Var { return t.apply(x, kernel.Sigmoid, kernel.SigmoidBackward) }

// Tanh returns the hyperbolic tangent of x.
func (t *Tape) Tanh(x *Var) *Var { return t.apply(x, kernel.Tanh, kernel.TanhBackward) }

// ELU returns x where it is positive, and exp(x) - 1 elsewhere.
func (t *Tape) ELU(x *Var) *Var { return t.apply(x, kernel.ELU, kernel.ELUBackward) }

// Exp returns e to the power of x.
func (t *Tape) Exp(x *Var) *Var { return t.apply(x, kernel.Exp, kernel.AddProduct) }

// Log returns the natural logarithm of x, which must be positive.
func (t *Tape) Log(x *Var) *Var {
	return t.apply(x, kernel.Log, func(dx, dy, _ []float32) {
		for i, value := range x.Value.Data {
			dx[i] += dy[i] / value
		}
	})
}

// Abs returns the magnitude of x.
func (t *Tape) Abs(x *Var) *Var {
	return t.apply(x, kernel.Abs, func(dx, dy, _ []float32) { kernel.AbsBackward(dx, dy, x.Value.Data) })
}

// apply runs an elementwise function whose backward pass is given the function's output y.
func (t *Tape) apply(x *Var, forward func(dst, x []float32), backward func(dx, dy, y []float32)) *Var {
	out := t.NewVar(x.Value.Rows, x.Value.Cols, x)
	forward(out.Value.Data, x.Value.Data)
	t.OnBackward(out, func(grad tensor.Matrix) {
		dx, _ := t.Grad(x)
		backward(dx.Data, grad.Data, out.Value.Data)
	})
	return out
}

// PReLU returns x where it is positive, and slope * x elsewhere. The slope is a single value.
func (t *Tape) PReLU(x, slope *Var) *Var {
	out := t.NewVar(x.Value.Rows, x.Value.Cols, x, slope)
	kernel.PReLU(out.Value.Data, x.Value.Data, slope.Value.Data[0])
	t.OnBackward(out, func(grad tensor.Matrix) {
		dx, ok := t.Grad(x)
		if !ok {
			dx = t.gradients.zeros(grad.Rows, grad.Cols)
		}
		sum := kernel.PReLUBackward(dx.Data, grad.Data, x.Value.Data, slope.Value.Data[0])
		if dSlope, ok := t.Grad(slope); ok {
			dSlope.Data[0] += sum
		}
	})
	return out
}

// Dropout zeroes a share of the values at random in training, and scales the rest to keep the mean.
func (t *Tape) Dropout(x *Var, rate float32) *Var {
	if rate == 0 || !t.Training() {
		return x
	}
	return t.Mul(x, t.mask(x.Value.Rows, x.Value.Cols, rate))
}

// MaskRows zeroes a share of the rows at random in training, and leaves the rest as they are.
func (t *Tape) MaskRows(x *Var, rate float32) *Var {
	if rate == 0 || !t.Training() {
		return x
	}
	return t.ScaleRows(x, t.Scale(t.mask(x.Value.Rows, 1, rate), 1-rate))
}

func (t *Tape) mask(rows, cols int, rate float32) *Var {
	mask := t.NewVar(rows, cols)
	kernel.DropoutMask(mask.Value.Data, rate, t.nextSeed(), 0)
	return mask
}
