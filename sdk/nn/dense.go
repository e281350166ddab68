package nn

import (
	"cogdiag/internal/kernel"
	"cogdiag/sdk/tensor"
)

// Linear returns x weight + bias. The weight is inputs x outputs; the bias is one row, or nil.
func (t *Tape) Linear(x, weight, bias *Var) *Var {
	out := t.NewVar(x.Value.Rows, weight.Value.Cols, x, weight, bias)
	var shift []float32
	if bias != nil {
		shift = bias.Value.Data
	}
	kernel.Affine(out.Value, x.Value, weight.Value, shift)
	t.OnBackward(out, func(grad tensor.Matrix) {
		// The forward pass left x long ago. It can be on its way back to the cache during the first product.
		kernel.Prefetch(x.Value.Data)
		if dx, ok := t.Grad(x); ok {
			kernel.MulAddTransB(dx, grad, weight.Value)
		}
		if dWeight, ok := t.Grad(weight); ok {
			kernel.MulAddTransA(dWeight, x.Value, grad)
		}
		if dBias, ok := t.Grad(bias); ok {
			kernel.ColumnSums(dBias.Data, grad)
		}
	})
	return out
}

// Transpose returns the transpose of x.
func (t *Tape) Transpose(x *Var) *Var {
	out := t.NewVar(x.Value.Cols, x.Value.Rows, x)
	kernel.Transpose(out.Value, x.Value)
	t.OnBackward(out, func(grad tensor.Matrix) {
		back := t.gradients.matrix(x.Value.Rows, x.Value.Cols)
		kernel.Transpose(back, grad)
		t.addGrad(x, 1, back.Data)
	})
	return out
}

// AddRow adds row, which has one row, to every row of x.
func (t *Tape) AddRow(x, row *Var) *Var {
	out := t.NewVar(x.Value.Rows, x.Value.Cols, x, row)
	repeatRow(out.Value, row.Value.Data)
	kernel.Add(out.Value.Data, out.Value.Data, x.Value.Data)
	t.OnBackward(out, func(grad tensor.Matrix) {
		t.addGrad(x, 1, grad.Data)
		if dRow, ok := t.Grad(row); ok {
			kernel.ColumnSums(dRow.Data, grad)
		}
	})
	return out
}

func repeatRow(dst tensor.Matrix, row []float32) {
	if len(row) != dst.Cols {
		panic("nn: a row differs in width from the matrix")
	}
	for done := copy(dst.Data, row); done < len(dst.Data); {
		done += copy(dst.Data[done:], dst.Data[:done])
	}
}

// ScaleRows multiplies each row of x by that row's value in the column scale.
func (t *Tape) ScaleRows(x, scale *Var) *Var {
	out := t.newZeros(x.Value.Rows, x.Value.Cols, x, scale)
	kernel.PairSum(out.Value, nil, scale.Value.Data, x.Value, nil)
	t.OnBackward(out, func(grad tensor.Matrix) {
		if dx, ok := t.Grad(x); ok {
			kernel.PairSum(dx, nil, scale.Value.Data, grad, nil)
		}
		if scale.tracked {
			dots := t.gradients.take(x.Value.Rows)
			kernel.PairDots(dots, grad, nil, x.Value, nil)
			t.addGrad(scale, 1, dots)
		}
	})
	return out
}

// Concat returns its arguments side by side.
func (t *Tape) Concat(parts ...*Var) *Var {
	if len(parts) == 1 {
		return parts[0]
	}
	starts := make([]int, len(parts)+1)
	for i, part := range parts {
		starts[i+1] = starts[i] + part.Value.Cols
	}
	out := t.NewVar(parts[0].Value.Rows, starts[len(parts)], parts...)
	for i, part := range parts {
		out.Value.ColRange(starts[i], starts[i+1]).CopyFrom(part.Value)
	}
	t.OnBackward(out, func(grad tensor.Matrix) {
		for i, part := range parts {
			piece := t.gradients.matrix(part.Value.Rows, part.Value.Cols)
			piece.CopyFrom(grad.ColRange(starts[i], starts[i+1]))
			t.addGrad(part, 1, piece.Data)
		}
	})
	return out
}
