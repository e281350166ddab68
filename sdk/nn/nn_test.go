package nn_test

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"cogdiag/sdk/nn"
	"cogdiag/sdk/tensor"
)

const rows, cols = 5, 6

// edges has an empty row, a single entry and a repeat; it is a view that starts past the first entry.
var edges = tensor.Lists{
	Start: []int32{0, 1, 4, 4, 5, 7, 11},
	Index: []int32{3, 0, 2, 4, 1, 3, 3, 0, 1, 2, 4},
}.RowRange(1, 6)

type inputs struct{ a, b, weight, row, column, entries, one *nn.Var }

var operations = map[string]func(t *nn.Tape, in inputs) *nn.Var{
	"Add":        func(t *nn.Tape, in inputs) *nn.Var { return t.Add(in.a, in.b) },
	"Sub":        func(t *nn.Tape, in inputs) *nn.Var { return t.Sub(in.a, in.b) },
	"Mul":        func(t *nn.Tape, in inputs) *nn.Var { return t.Mul(in.a, t.Mul(in.b, in.b)) },
	"ScaleShift": func(t *nn.Tape, in inputs) *nn.Var { return t.ScaleShift(in.a, -2, 0.5) },
	"Sigmoid":    func(t *nn.Tape, in inputs) *nn.Var { return t.Sigmoid(in.a) },
	"Tanh":       func(t *nn.Tape, in inputs) *nn.Var { return t.Tanh(in.a) },
	"ELU":        func(t *nn.Tape, in inputs) *nn.Var { return t.ELU(in.a) },
	"Exp":        func(t *nn.Tape, in inputs) *nn.Var { return t.Exp(in.a) },
	"Abs":        func(t *nn.Tape, in inputs) *nn.Var { return t.Abs(in.a) },
	"PReLU":      func(t *nn.Tape, in inputs) *nn.Var { return t.PReLU(in.a, in.one) },
	"Dropout":    func(t *nn.Tape, in inputs) *nn.Var { return t.Dropout(in.a, 0.3) },
	"MaskRows":   func(t *nn.Tape, in inputs) *nn.Var { return t.MaskRows(in.a, 0.3) },
	"Linear":     func(t *nn.Tape, in inputs) *nn.Var { return t.Linear(in.a, in.weight, in.row) },
	"Transpose":  func(t *nn.Tape, in inputs) *nn.Var { return t.Transpose(in.a) },
	"AddRow":     func(t *nn.Tape, in inputs) *nn.Var { return t.AddRow(in.a, in.row) },
	"ScaleRows":  func(t *nn.Tape, in inputs) *nn.Var { return t.ScaleRows(in.a, in.column) },
	"Concat":     func(t *nn.Tape, in inputs) *nn.Var { return t.Concat(in.a, in.column, in.b) },
	"Rows":       func(t *nn.Tape, in inputs) *nn.Var { return t.Rows(in.a, 1, 4) },
	"Gather":     func(t *nn.Tape, in inputs) *nn.Var { return t.Gather(in.a, edges.Index) },
	"Gather one": func(t *nn.Tape, in inputs) *nn.Var { return t.Gather(in.column, edges.Index) },
	"PairDots": func(t *nn.Tape, in inputs) *nn.Var {
		return t.PairDots(in.a, edges.Index[1:], in.b, edges.Index[:10])
	},
	"EdgeDots":     func(t *nn.Tape, in inputs) *nn.Var { return t.EdgeDots(in.a, in.b, edges) },
	"SparseLinear": func(t *nn.Tape, in inputs) *nn.Var { return t.SparseLinear(in.entries, edges, in.b, in.row) },
	"EdgeSum":      func(t *nn.Tape, in inputs) *nn.Var { return t.EdgeSum(in.entries, in.b, edges) },
	"EdgeSoftmax":  func(t *nn.Tape, in inputs) *nn.Var { return t.EdgeSoftmax(in.entries, edges) },
	"EdgeTotals":   func(t *nn.Tape, in inputs) *nn.Var { return t.EdgeTotals(in.entries, edges) },
	"EdgeRepeat":   func(t *nn.Tape, in inputs) *nn.Var { return t.EdgeRepeat(in.column, edges) },
	"Sums that share their terms": func(t *nn.Tape, in inputs) *nn.Var {
		x, y := t.Tanh(in.a), t.Tanh(in.b)
		return t.Mul(t.Add(t.Add(x, x), t.Sub(y, x)), t.Add(y, x))
	},
	"Blocks of which some are constant": func(t *nn.Tape, in inputs) *nn.Var {
		return t.Blocks(nn.EvenPlan(rows, 1, 2), cols, func(t *nn.Tape, lo, hi int) *nn.Var {
			if lo%3 == 0 {
				return t.Exp(nn.Constant(tensor.New(hi-lo, cols)))
			}
			return t.Tanh(t.Rows(in.a, lo, hi))
		})
	},
	"Blocks": func(t *nn.Tape, in inputs) *nn.Var {
		own, shared := t.Tanh(in.a), t.Tanh(in.b)
		return t.Blocks(nn.EvenPlan(rows, 2, 2), cols, func(t *nn.Tape, lo, hi int) *nn.Var {
			z, block := t.Dropout(t.Linear(t.Rows(own, lo, hi), in.weight, in.row), 0.2), edges.RowRange(lo, hi)
			return t.Add(z, t.EdgeSum(t.EdgeDots(z, shared, block), shared, block))
		})
	},
}

func newInputs(random *rand.Rand) (inputs, []*nn.Var) {
	draw := func(rows, cols int) *nn.Var { return nn.Variable(nn.Normal(random, rows, cols, 0.7)) }
	in := inputs{
		draw(rows, cols), draw(rows, cols), draw(cols, cols), draw(1, cols), draw(rows, 1), draw(10, 1), draw(1, 1),
	}
	return in, []*nn.Var{in.a, in.b, in.weight, in.row, in.column, in.entries, in.one}
}

// lossOf gives every value its own score and weight, so that no two gradients can be swapped unseen.
func lossOf(t *nn.Tape, out *nn.Var) float64 {
	random, n := rand.New(rand.NewPCG(2, 2)), len(out.Value.Data)
	return t.CrossEntropy(out, nn.Uniform(random, n, 1, 0, 1).Data, nn.Uniform(random, n, 1, 0, 1).Data)
}

func checkPass(t *testing.T, pass func(*nn.Tape, inputs) float64) {
	t.Helper()
	random, tape := rand.New(rand.NewPCG(1, 1)), nn.NewTape()
	in, variables := newInputs(random)
	loss := func() float64 {
		tape.Reset(nn.Training, 7)
		return pass(tape, in)
	}
	loss()
	tape.Backward()
	var gradients []tensor.Matrix
	for _, v := range variables {
		gradients = append(gradients, v.Gradient().Clone())
	}
	for i, v := range variables {
		if err := nn.CheckGradient(random, v.Value, gradients[i], loss); err != nil {
			t.Errorf("input %d: %v", i, err)
		}
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for name, operation := range operations {
		t.Run(name, func(t *testing.T) {
			checkPass(t, func(tape *nn.Tape, in inputs) float64 { return lossOf(tape, operation(tape, in)) })
		})
	}
	t.Run("Total", func(t *testing.T) {
		checkPass(t, func(tape *nn.Tape, in inputs) float64 {
			weight := tape.Abs(in.weight)
			return tape.Total(nn.EvenPlan(rows, 1, 2), func(t *nn.Tape, lo, hi int) float64 {
				return lossOf(t, t.Linear(t.Rows(in.a, lo, hi), weight, in.row))
			})
		})
	})
}

func TestCheckGradientFindsAWrongOne(t *testing.T) {
	x := tensor.Wrap(1, 1, []float32{2})
	square := func() float64 { return float64(x.Data[0] * x.Data[0]) }
	if nn.CheckGradient(rand.New(rand.NewPCG(1, 1)), x, tensor.Wrap(1, 1, []float32{4.2}), square) == nil {
		t.Error("a gradient that is 5% off passed")
	}
}

func TestBlocksDoNotDependOnThreads(t *testing.T) {
	run := func(threads int) (all []float32) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		in, variables := newInputs(rand.New(rand.NewPCG(1, 1)))
		tape := nn.NewTape()
		tape.Reset(nn.Training, 7)
		lossOf(tape, operations["Blocks"](tape, in))
		tape.Backward()
		for _, v := range variables {
			all = append(all, v.Gradient().Data...)
		}
		return all
	}
	if !slices.Equal(run(1), run(4)) {
		t.Error("the gradients differ between 1 and 4 threads")
	}
}

func TestScoringAppliesNoDropout(t *testing.T) {
	x := nn.Column([]float32{1, 2, 3, 4})
	if tape := nn.NewTape(); !slices.Equal(tape.MaskRows(tape.Dropout(x, 0.9), 0.9).Value.Data, x.Value.Data) {
		t.Error("values were dropped outside training")
	}
}
