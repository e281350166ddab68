package nn

import (
	"cogdiag/internal/kernel"
	"cogdiag/sdk/tensor"
)

// Gather returns the given rows of x, which may repeat.
func (t *Tape) Gather(x *Var, rows []int32) *Var {
	out := t.NewVar(len(rows), x.Value.Cols, x)
	if x.Value.Cols == 1 {
		kernel.Take(out.Value.Data, x.Value.Data, rows)
	} else {
		clear(out.Value.Data)
		kernel.PairSum(out.Value, nil, nil, x.Value, rows)
	}
	t.OnBackward(out, func(grad tensor.Matrix) {
		dx, _ := t.Grad(x)
		kernel.PairSum(dx, rows, nil, grad, nil)
	})
	return out
}

// PairDots returns the column of dot products a[aRows[k]] . b[bRows[k]].
func (t *Tape) PairDots(a *Var, aRows []int32, b *Var, bRows []int32) *Var {
	out := t.NewVar(len(aRows), 1, a, b)
	kernel.PairDots(out.Value.Data, a.Value, aRows, b.Value, bRows)
	t.OnBackward(out, func(grad tensor.Matrix) {
		if da, ok := t.Grad(a); ok {
			kernel.PairSum(da, aRows, grad.Data, b.Value, bRows)
		}
		if db, ok := t.Grad(b); ok {
			kernel.PairSum(db, bRows, grad.Data, a.Value, aRows)
		}
	})
	return out
}

// EdgeDots returns a column with a value for each entry j of each row i of edges: a[i] . x[j].
func (t *Tape) EdgeDots(a, x *Var, edges tensor.Lists) *Var {
	out := t.NewVar(len(edges.Entries()), 1, a, x)
	kernel.EdgeDots(out.Value.Data, a.Value, x.Value, edges)
	t.OnBackward(out, func(grad tensor.Matrix) {
		if da, ok := t.Grad(a); ok {
			kernel.EdgeSum(da, grad.Data, x.Value, edges)
		}
		if dx, ok := t.Grad(x); ok {
			kernel.EdgeScatter(dx, grad.Data, a.Value, edges)
		}
	})
	return out
}

// EdgeSum returns, for each row of edges, the sum of x's rows that it lists. The column weights has a value per entry.
func (t *Tape) EdgeSum(weights, x *Var, edges tensor.Lists) *Var {
	return t.SparseLinear(weights, edges, x, nil)
}

// SparseLinear is [Tape.Linear] for an input that is zero but at the entries of edges, where the column values has it.
func (t *Tape) SparseLinear(values *Var, edges tensor.Lists, weight, bias *Var) *Var {
	out := t.NewVar(edges.Len(), weight.Value.Cols, values, weight, bias)
	if bias == nil {
		clear(out.Value.Data)
	} else {
		repeatRow(out.Value, bias.Value.Data)
	}
	kernel.EdgeSum(out.Value, values.Value.Data, weight.Value, edges)
	t.OnBackward(out, func(grad tensor.Matrix) {
		if values.tracked {
			dots := t.gradients.take(values.Value.Rows)
			kernel.EdgeDots(dots, grad, weight.Value, edges)
			t.addGrad(values, 1, dots)
		}
		if dWeight, ok := t.Grad(weight); ok {
			kernel.EdgeScatter(dWeight, values.Value.Data, grad, edges)
		}
		if dBias, ok := t.Grad(bias); ok {
			kernel.ColumnSums(dBias.Data, grad)
		}
	})
	return out
}

// EdgeSoftmax normalises a column with a value per entry, so that each row of edges sums to 1.
// Values beyond 15 either way count as 15.
func (t *Tape) EdgeSoftmax(values *Var, edges tensor.Lists) *Var {
	return t.apply(values,
		func(dst, x []float32) {
			copy(dst, x)
			kernel.EdgeSoftmax(dst, edges)
		},
		func(dx, dy, y []float32) {
			grad := t.gradients.take(len(dy))
			copy(grad, dy)
			kernel.EdgeSoftmaxBackward(grad, y, edges)
			kernel.Add(dx, dx, grad)
		})
}

// EdgeTotals sums a column with a value per entry over each row of edges.
func (t *Tape) EdgeTotals(values *Var, edges tensor.Lists) *Var {
	out := t.NewVar(edges.Len(), 1, values)
	eachRow(values.Value.Data, edges, func(i int, row []float32) { out.Value.Data[i] = kernel.Sum(row) })
	t.OnBackward(out, func(grad tensor.Matrix) {
		dValues, _ := t.Grad(values)
		eachRow(dValues.Data, edges, func(i int, row []float32) { kernel.Linear(row, row, 1, grad.Data[i]) })
	})
	return out
}

// EdgeRepeat gives each entry of edges its row's value in the column values.
func (t *Tape) EdgeRepeat(values *Var, edges tensor.Lists) *Var {
	out := t.newZeros(len(edges.Entries()), 1, values)
	eachRow(out.Value.Data, edges, func(i int, row []float32) { kernel.Linear(row, row, 1, values.Value.Data[i]) })
	t.OnBackward(out, func(grad tensor.Matrix) {
		dValues, _ := t.Grad(values)
		eachRow(grad.Data, edges, func(i int, row []float32) { dValues.Data[i] += kernel.Sum(row) })
	})
	return out
}

func eachRow(values []float32, edges tensor.Lists, visit func(i int, row []float32)) {
	for i := range edges.Len() {
		visit(i, values[edges.Start[i]-edges.Start[0]:edges.Start[i+1]-edges.Start[0]])
	}
}
