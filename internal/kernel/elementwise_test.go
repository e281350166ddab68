package kernel

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

var unaries = []struct {
	name  string
	run   func(dst, x []float32)
	exact func(x float64) float64
}{
	{"Exp", Exp, math.Exp},
	{"Log", Log, math.Log},
	{"Sigmoid", Sigmoid, func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }},
	{"Tanh", Tanh, math.Tanh},
	{"ELU", ELU, func(x float64) float64 { return max(x, 0) + math.Expm1(min(x, 0)) }},
	{"Softplus", Softplus, func(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }},
	{"Sqrt", Sqrt, math.Sqrt},
	{"Rsqrt", Rsqrt, func(x float64) float64 { return 1 / math.Sqrt(x) }},
	{"Abs", Abs, math.Abs},
	{"PReLU", func(dst, x []float32) { PReLU(dst, x, 0.25) }, func(x float64) float64 { return max(x, x/4) }},
	{"Linear", func(dst, x []float32) { Linear(dst, x, 0.5, 3) }, func(x float64) float64 { return x/2 + 3 }},
	{"Clamp", func(dst, x []float32) { Clamp(dst, x, -1, 2) }, func(x float64) float64 { return max(-1, min(2, x)) }},
}

func TestUnariesOverTheWholeRange(t *testing.T) {
	forTwins(t, func(t *testing.T, f fixture) {
		nan, infinity := float32(math.NaN()), float32(math.Inf(1))
		x := []float32{0, nan, infinity, math.MaxFloat32, 1e-42, 1, 86, 87.4, 88.7, 88.8, 104}
		for range 10000 {
			x = append(x, math.Float32frombits(f.Uint32()), 100*f.Float32(), 2*f.Float32())
		}
		for _, v := range x {
			x = append(x, -v)
		}
		got := make([]float32, len(x))
		for _, unary := range unaries {
			unary.run(got, x)
			for i, v := range x {
				g, want := float64(got[i]), unary.exact(float64(v))
				right := got[i] == float32(want) || math.IsNaN(g) && math.IsNaN(want) ||
					!math.IsInf(want, 0) && math.Abs(g-want) <= 1e-6*math.Abs(want)+2e-38
				if !right {
					t.Fatalf("%s(%g) = %g, want %g", unary.name, v, g, want)
				}
				if unary.name == "Exp" && g > 0 && g < 0x1p-126 {
					t.Fatalf("Exp(%g) is denormal", v)
				}
			}
		}
	})
}

// The backward passes get their slopes from the results, so one outside its range would turn a gradient around.
func TestActivationsStayInTheirRanges(t *testing.T) {
	forTwins(t, func(t *testing.T, f fixture) {
		x, y := f.floats(20_000), f.floats(20_000)
		Linear(x, x, 20, 0)
		for name, run := range map[string]func(dst, x []float32){"Sigmoid": Sigmoid, "Tanh": Tanh} {
			if run(y, x); slices.Min(y) < -1 || slices.Max(y) > 1 {
				t.Errorf("%s goes from %v to %v", name, slices.Min(y), slices.Max(y))
			}
		}
		if ELU(y, x); slices.Min(y) < -1 {
			t.Errorf("ELU goes down to %v", slices.Min(y))
		}
	})
}

func TestUnariesDoNotDependOnPosition(t *testing.T) {
	forTwins(t, func(_ *testing.T, f fixture) {
		x, all := f.floats(75), f.floats(75)
		Abs(x, x)
		for _, unary := range unaries {
			unary.run(all, x)
			for lo := range len(x) + 1 {
				part := f.floats(len(x) - lo)
				copy(part, x[lo:])
				unary.run(part, part)
				f.same(unary.name, part, all[lo:])
			}
		}
	})
}

func TestRoughLog(t *testing.T) {
	forTwins(t, func(_ *testing.T, f fixture) {
		x, got := f.floats(1003), f.floats(1003)
		Linear(x, x, 80, 0)
		Exp(x, x)
		RoughLog(got, x)
		for i, value := range x {
			miss := float32(float64(got[i]) - math.Log(float64(value)))
			f.near("the error of RoughLog", []float32{miss}, []float64{0}, 1e-5)
		}
	})
}

func TestBinaries(t *testing.T) {
	pick := func(condition bool, yes, no float64) float64 {
		if condition {
			return yes
		}
		return no
	}
	binaries := []struct {
		name  string
		run   func(dst, a, b []float32)
		exact func(dst, a, b float64) float64
	}{
		{"Add", Add, func(_, a, b float64) float64 { return a + b }},
		{"Sub", Sub, func(_, a, b float64) float64 { return a - b }},
		{"Mul", Mul, func(_, a, b float64) float64 { return a * b }},
		{"AddProduct", AddProduct, func(d, a, b float64) float64 { return d + a*b }},
		{"AddScaled", func(d, a, _ []float32) { AddScaled(d, 3, a) }, func(d, a, _ float64) float64 { return d + 3*a }},
		{"TanhBackward", TanhBackward, func(dx, dy, y float64) float64 { return dx + dy*(1-y*y) }},
		{"SigmoidBackward", SigmoidBackward, func(dx, dy, y float64) float64 { return dx + dy*y*(1-y) }},
		{"ELUBackward", ELUBackward, func(dx, dy, y float64) float64 { return dx + dy*pick(y > 0, 1, y+1) }},
		{"AbsBackward", AbsBackward, func(dx, dy, x float64) float64 { return dx + pick(x < 0, -dy, dy) }},
		{
			"PReLUBackward", func(dx, dy, x []float32) { PReLUBackward(dx, dy, x, 0.25) },
			func(dx, dy, x float64) float64 { return dx + dy*pick(x > 0, 1, 0.25) },
		},
	}
	forTwins(t, func(_ *testing.T, f fixture) {
		for n := range 75 {
			dst, a, b := f.floats(n), f.floats(n), f.floats(n)
			copy(b, []float32{0, float32(math.Copysign(0, -1))})
			for _, binary := range binaries {
				want := wide(dst)
				for i := range want {
					want[i] = binary.exact(want[i], float64(a[i]), float64(b[i]))
				}
				binary.run(dst, a, b)
				f.near(binary.name, dst, want, 1e-6)
			}
			negatives := make([]float32, n)
			Clamp(negatives, b, -1, 0)
			f.near("Sum, Dot and the gradient of PReLU's slope",
				[]float32{Sum(a), Dot(a, b), PReLUBackward(dst, a, b, 0.25)},
				[]float64{floats.Sum(wide(a)), floats.Dot(wide(a), wide(b)), floats.Dot(wide(a), wide(negatives))},
				1e-5)
		}
	})
}

func TestDropoutMask(t *testing.T) {
	const n, rate, kept = 100_003, 0.2, 1.25
	var first []float32
	forTwins(t, func(t *testing.T, f fixture) {
		mask, other := f.floats(n), f.floats(n)
		DropoutMask(mask, rate, 7, 0)
		if first == nil {
			first = slices.Clone(mask)
		}
		if !slices.Equal(mask, first) {
			t.Fatal("the twins differ")
		}
		if slices.ContainsFunc(mask, func(v float32) bool { return v != 0 && v != kept }) {
			t.Fatal("a value is neither dropped nor kept")
		}
		// The mean is one, and so is the mean product of independent masks.
		f.near("mean and neighbours", []float32{Sum(mask) / n, Dot(mask[1:], mask[:n-1]) / n}, []float64{1, 1}, 0.01)
		for _, seed := range []uint64{8, 7 + 1<<32} {
			DropoutMask(other, rate, seed, 0)
			f.near("another seed", []float32{Dot(mask, other) / n}, []float64{1}, 0.01)
		}
		DropoutMask(other[:45], rate, 7, 1001)
		f.same("a piece", other[:45], mask[1001:1046])
		DropoutMask(mask, 0, 7, 0)
		f.same("no dropout", []float32{Sum(mask)}, []float32{n})
	})
}
