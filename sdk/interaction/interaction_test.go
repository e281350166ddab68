package interaction_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"cogdiag/sdk"
	"cogdiag/sdk/interaction"
	"cogdiag/sdk/nn"
	"cogdiag/sdk/tensor"
)

// product gives each pair the logit H_s . H_e, and each tag H_s . H_c.
type product struct{ maxPairs int }

func (p product) Describe() sdk.Description {
	return sdk.Description{Name: "product", Limits: sdk.Limits{MaxPairs: p.maxPairs}}
}

func (product) Init(*sdk.InitRequest) ([]sdk.Param, error) { return nil, nil }

func (p product) Bind(_ *nn.Tape, m *interaction.Model) interaction.Head {
	return interaction.Head{Logits: func(t *nn.Tape, b *interaction.Batch) (pairs, tags *nn.Var) {
		if p.maxPairs > 0 && b.Len() > p.maxPairs {
			panic("too many pairs")
		}
		pairs = t.PairDots(b.Students, b.Student, m.Exercises, b.Exercise)
		tags = t.PairDots(b.Students, b.TagStudent, m.Concepts, b.Tags.Index)
		return pairs, tags
	}}
}

func TestTheLossIsTheContractsWhateverTheSplit(t *testing.T) {
	column := func(values ...float32) tensor.Matrix { return tensor.Wrap(len(values), 1, values) }
	request := &sdk.StepRequest{
		Vectors: sdk.Vectors{Students: column(1, -2), Exercises: column(0.5, 1.5), Concepts: column(0.25, -1)},
		Bank:    sdk.Bank{Tags: tensor.Lists{Start: []int32{0, 1, 3}, Index: []int32{0, 0, 1}}},
		Pairs:   sdk.Pairs{Student: []int32{0, 1, 0}, Exercise: []int32{0, 0, 1}},
		Scores:  []float32{1, 0.25, 0}, Shifts: []float32{0.1, 0.2, -0.3}, Weights: []float32{1, 2, 1}, TagWeight: 0.2,
	}
	bce := func(logit, score float64) float64 { return math.Log1p(math.Exp(logit)) - score*logit }
	first := bce(0.6, 1) + 0.2*bce(0.25, 1)
	second := bce(-0.8, 0.25) + 0.2*bce(-0.5, 0.25)
	third := bce(1.2, 0) + 0.2*(bce(0.25, 0)+bce(-1, 0))/2
	want := (first + 2*second + third) / 4

	for _, maxPairs := range []int{0, 1, 2} {
		run := func() *sdk.Step {
			step, err := interaction.New(product{maxPairs}).Step(t.Context(), request)
			if err != nil {
				t.Fatal(err)
			}
			return step
		}
		step := run()
		if math.Abs(step.Loss-want) > 1e-6 {
			t.Errorf("with %d pairs at most the loss is %v, want %v", maxPairs, step.Loss, want)
		}
		loss := func() float64 { return run().Loss }
		for name, input := range map[string]struct{ value, gradient tensor.Matrix }{
			"students":  {request.Vectors.Students, step.Vectors.Students},
			"exercises": {request.Vectors.Exercises, step.Vectors.Exercises},
			"concepts":  {request.Vectors.Concepts, step.Vectors.Concepts},
			"shifts":    {column(request.Shifts...), column(step.Shifts...)},
		} {
			random := rand.New(rand.NewPCG(1, 1))
			if err := nn.CheckGradient(random, input.value, input.gradient, loss); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}
