package fuzzy

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cogdiag/sdk/nn"
	"cogdiag/sdk/tensor"
)

var names = []string{"a", "b", "c", "d", "e", "f"}

// table3 is the measure of the SI-GAM paper's worked example.
func table3(t *testing.T) Focal {
	t.Helper()
	values := []float32{0, 0.2, 0.3, 0.32, 0.1, 0.52, 0.55, 0.87, 0.6, 0.72, 0.75, 0.9, 0.78, 0.92, 0.85, 1}
	return fromTable(t, values)
}

func fromTable(t *testing.T, values []float32) Focal {
	t.Helper()
	sets := make([]Set, len(values))
	for i := range sets {
		sets[i] = Set(i)
	}
	m, err := New(names[:Set(len(values)-1).Len()], sets, values)
	if err != nil {
		t.Fatal(err)
	}
	for set, want := range values {
		if got := m.Of(Set(set)); got != want {
			t.Fatalf("set %b is worth %g, want %g", set, got, want)
		}
	}
	return m
}

// randomMeasure has flat steps as well as rises.
func randomMeasure(t *testing.T, random *rand.Rand, skills int) Focal {
	t.Helper()
	values := make([]float32, 1<<skills)
	for set := 1; set < len(values); set++ {
		values[set] = random.Float32()
		for skill := range skills {
			values[set] = max(values[set], values[set&^(1<<skill)])
		}
	}
	values[len(values)-1] = 1
	return fromTable(t, values)
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %g, want %g", what, got, want)
	}
}

func TestWorkedExample(t *testing.T) {
	x := []float32{0.9, 0.3, 0.4, 0.6}
	for name, test := range map[string]struct {
		measure Measure
		want    float32
	}{
		"table 3":     {table3(t), 0.6},
		"conjunctive": {Conjunctive(4), 0.3},
		"disjunctive": {Disjunctive(4), 0.9},
		"strategies":  {AnyOf(4, 0b0011, 0b1100), 0.4},
	} {
		if got := Integral(test.measure, x); got != test.want {
			t.Errorf("%s gives %g, want %g", name, got, test.want)
		}
	}
}

func TestBinaryMasteriesGiveDINAAndItsKin(t *testing.T) {
	const first, second = Set(0b00111), Set(0b11001)
	for mastered := range Full(5) + 1 {
		x := make([]float32, 5)
		for _, skill := range mastered.Members() {
			x[skill] = 1
		}
		got := []float32{Integral(Conjunctive(5), x), Integral(Disjunctive(5), x), Integral(AnyOf(5, first, second), x)}
		hasStrategy := mastered.Contains(first) || mastered.Contains(second)
		want := []float32{indicator(mastered == Full(5)), indicator(mastered != 0), indicator(hasStrategy)}
		if !slices.Equal(got, want) {
			t.Errorf("profile %05b: DINA, DINO and multi-strategy DINA give %v, want %v", mastered, got, want)
		}
	}
}

func TestIntegralIsBoundedAndMonotone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		skills := 1 + random.IntN(len(names))
		m, x := randomMeasure(t, random, skills), nn.Uniform(random, 1, skills, 0, 1).Data
		eta := Integral(m, x)
		if eta < slices.Min(x) || eta > slices.Max(x) {
			t.Fatalf("the integral of %v is %g", x, eta)
		}
		raised := slices.Clone(x)
		raised[random.IntN(skills)] += random.Float32()
		if after := Integral(m, raised); after < eta {
			t.Fatalf("raising %v to %v lowers the integral from %g to %g", x, raised, eta, after)
		}
		set := random.IntN(len(m.Values))
		m.Values[set] = (m.Values[set] + 1) / 2
		if after := Integral(m, x); after < eta {
			t.Fatalf("raising the measure lowers the integral from %g to %g", eta, after)
		}
	}
}

func TestTheThreeIntegralsAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for skills := 1; skills <= len(names); skills++ {
		m, x := randomMeasure(t, random, skills), nn.Uniform(random, 9, 60, 0, 1)
		rows := []int32{8, 1, 4, 0, 6, 3}[:skills]
		x.Row(1)[0] = x.Row(8)[0] // A tie.
		many := make([]float32, x.Cols)
		m.Integrate(many, x, rows)
		for j, got := range many {
			var one []float32
			for _, row := range rows {
				one = append(one, x.At(int(row), j))
			}
			var lists tensor.Lists
			lists.Append(rows...)
			tape, column := nn.NewTape(), nn.Column(one)
			cuts := CutMeasures(tape, column, lists, func(int) Measure { return m })
			taped := Sugeno(tape, column, cuts, lists).Value.Data[0]
			if want := Integral(m, one); got != want || taped != want {
				t.Fatalf("for %v Integrate gives %g, Sugeno %g and Integral %g", one, got, taped, want)
			}
		}
	}
}

func TestIntegrateBackwardGivesEachGradientToOneInput(t *testing.T) {
	// The columns take turns. Their integrals are 0.7, from the second mastery; 0.5, from the first skill's worth;
	// and 0.4, from two tied masteries.
	const repeats = 200
	measure, rows := AnyOf(2, 0b01, 0b11), []int32{2, 0}
	measure.Values[0] = 0.5
	x := tensor.New(3, 3*repeats)
	copy(x.Row(2), slices.Repeat([]float32{0.9, 0.9, 0.4}, repeats))
	copy(x.Row(0), slices.Repeat([]float32{0.7, 0.1, 0.4}, repeats))
	eta, dx, dValues := make([]float32, x.Cols), tensor.New(3, x.Cols), make([]float32, 1)
	measure.Integrate(eta, x, rows)
	measure.IntegrateBackward(dx, dValues, slices.Repeat([]float32{1, 2, 4}, repeats), eta, x, rows)
	want := slices.Concat(
		slices.Repeat([]float32{1, 0, 0}, repeats), make([]float32, x.Cols), slices.Repeat([]float32{0, 0, 4}, repeats))
	if !slices.Equal(dx.Data, want) || dValues[0] != 2*repeats {
		t.Errorf("the gradients begin %v and %v, and the value's is %v", dx.Row(2)[:3], dx.Row(0)[:3], dValues)
	}
}

func TestDistortedMeasureOnATape(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var lists tensor.Lists
	for row := range 8 {
		lists.Append(make([]int32, 1+row%4)...)
	}
	entries := len(lists.Index)
	x, logits := nn.Variable(nn.Uniform(random, entries, 1, 0, 1)), nn.Variable(nn.Normal(random, entries, 1, 1))
	exponents := nn.Variable(nn.Uniform(random, lists.Len(), 1, 0.3, 2))
	tape, ones := nn.NewTape(), slices.Repeat([]float32{1}, lists.Len())
	loss := func() float64 {
		tape.Reset(nn.Training, 0)
		weights := tape.EdgeSoftmax(logits, lists)
		cuts := Distort(tape, CutWeights(tape, x, weights, lists), tape.EdgeRepeat(exponents, lists))
		eta := Sugeno(tape, x, cuts, lists)
		for row, got := range eta.Value.Data {
			lo, hi := lists.Span(row)
			want := Integral(Distorted{weights.Value.Data[lo:hi], exponents.Value.Data[row]}, x.Value.Data[lo:hi])
			near(t, "the integral", float64(got), float64(want), 1e-5)
		}
		return tape.CrossEntropy(eta, ones, ones)
	}
	loss()
	tape.Backward()
	for name, v := range map[string]*nn.Var{"masteries": x, "weights": logits, "exponents": exponents} {
		if slices.Max(v.Gradient().Data) == slices.Min(v.Gradient().Data) {
			t.Errorf("no gradient reaches the %s", name)
		}
		if err := nn.CheckGradient(random, v.Value, v.Gradient(), loss); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestNewNamesTheOffendingSets(t *testing.T) {
	const notMonotone = "not monotone: {a} is worth 0.6, but {a, c}, which contains it, only 0.5"
	for _, c := range []struct {
		sets   []Set
		values []float32
		want   string
	}{
		{[]Set{0b101, 0b001}, []float32{0.5, 0.6}, notMonotone},
		{[]Set{0b111}, []float32{0.9}, "not normalised: {a, b, c} is worth 0.9"},
		{[]Set{0}, []float32{0.1}, "not normalised: {} is worth 0.1"},
		{[]Set{0b011, 0b010}, []float32{1, 1.5}, "not normalised: {b} is worth 1.5"},
		{[]Set{0b100}, []float32{float32(math.NaN())}, "not normalised: {c} is worth NaN"},
		{[]Set{0b010, 0b010}, []float32{0.2, 0.3}, "{b} has both the values 0.2 and 0.3"},
	} {
		if _, err := New(names[:3], c.sets, c.values); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestIndicesOfKnownMeasures(t *testing.T) {
	for _, skills := range []int{2, 5, 16} {
		n := float64(skills)
		for sign, m := range map[float64]Measure{1: Conjunctive(skills), -1: Disjunctive(skills)} {
			near(t, "a Shapley value", Shapley(m)[1], 1/n, 1e-9)
			near(t, "an interaction", Interactions(m)[0][1], sign/(n-1), 1e-9)
			near(t, "the orness", Orness(m), (1-sign)/2, 1e-9)
		}
	}
	additive := Distorted{[]float32{0.5, 0.3, 0.2}, 1}
	near(t, "an additive Shapley value", Shapley(additive)[1], 0.3, 1e-6)
	near(t, "an additive interaction", Interactions(additive)[2][0], 0, 1e-6)
	near(t, "additive orness", Orness(additive), 0.5, 1e-6)

	// The skills of one strategy help each other, and make those of the other redundant. Idle skills change nothing.
	for skills, tolerance := range map[int]float64{4: 1e-9, 16: 0.03} {
		m := AnyOf(skills, 0b0011, 0b1100)
		near(t, "the interaction within a strategy", Interactions(m)[0][1], 2.0/3, tolerance)
		near(t, "the interaction across strategies", Interactions(m)[0][2], -1.0/3, tolerance)
		near(t, "a strategy's Shapley value", Shapley(m)[3], 0.25, tolerance)
	}
	// 0.6/4 + (0.52 + 0.45 + 0.68)/12 + (0.58 + 0.4 + 0.3)/12 + 0.13/4
	near(t, "table 3's Shapley value of the fourth skill", Shapley(table3(t))[3], 0.426667, 1e-5)
}
