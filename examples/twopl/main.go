// The twopl plugin is the two-parameter logistic model on the fusion core, in a module of its own:
//
//	logit = discrimination * (ability - difficulty)
//
// All three are read from the vectors, so it takes newcomers. A known exercise may also move its own difficulty.
package main

import (
	"slices"

	"cogdiag/sdk"
	"cogdiag/sdk/interaction"
	"cogdiag/sdk/nn"
	"cogdiag/sdk/server"
	"cogdiag/sdk/tensor"
)

func main() { server.Serve(interaction.New(twoPL{})) }

type twoPL struct{}

const (
	ability        interaction.Dense = "ability"
	difficulty     interaction.Dense = "difficulty"
	discrimination interaction.Dense = "discrimination"
	offset                           = "difficulty.offset"
)

func (twoPL) Describe() sdk.Description {
	return sdk.Description{
		Name:         "twopl",
		Summary:      "One ability a student, and a difficulty and a discrimination an exercise.",
		Capabilities: interaction.Inductive,
		StateVersion: 1,
	}
}

func (twoPL) Init(request *sdk.InitRequest) ([]sdk.Param, error) {
	random := request.Random()
	offsets := sdk.Param{
		Name: offset, Value: tensor.New(request.Bank.Tags.Len(), 1), Axis: sdk.AxisExercise,
		Min: -1, Max: 1, Decay: true,
	}
	return slices.Concat(
		ability.Init(random, request.Width, 1),
		difficulty.Init(random, request.Width, 1),
		discrimination.Init(random, request.Width, 1),
		[]sdk.Param{offsets},
	), nil
}

// Bind gives no abilities by concept, so a diagnosis reports the expected score as mastery.
func (twoPL) Bind(t *nn.Tape, m *interaction.Model) interaction.Head {
	slopes := interaction.Discrimination(t, m, discrimination)
	difficulties := t.Add(difficulty.Apply(t, m, m.Exercises), m.Param(offset))
	return interaction.Head{Logits: func(t *nn.Tape, b *interaction.Batch) (pairs, tags *nn.Var) {
		abilities := ability.Apply(t, m, t.Gather(b.Students, b.Student))
		lead := t.Sub(abilities, t.Gather(difficulties, b.Exercise))
		return t.Mul(t.Gather(slopes, b.Exercise), lead), nil
	}}
}
