// The kancd plugin is the knowledge-association neural cognitive diagnosis model (Wang et al. 2023) on the fusion core.
package main

import (
	"slices"

	"cogdiag/sdk"
	"cogdiag/sdk/interaction"
	"cogdiag/sdk/nn"
	"cogdiag/sdk/server"
	"cogdiag/sdk/tensor"
)

func main() { server.Serve(interaction.New(kancd{})) }

type kancd struct{}

const (
	ability, difficulty product           = "ability", "difficulty"
	discrimination      interaction.Dense = "discrimination"
)

func (kancd) Describe() sdk.Description {
	return sdk.Description{
		Name:         "kancd",
		Summary:      "Mastery and difficulty are weighted products with the concept's vector.",
		Options:      interaction.PositiveMLPOptions(),
		Capabilities: interaction.Inductive,
		StateVersion: 1,
	}
}

func (kancd) Init(request *sdk.InitRequest) ([]sdk.Param, error) {
	random := request.Random()
	return slices.Concat(
		interaction.InitPositiveMLP(random, request),
		ability.init(request.Width), difficulty.init(request.Width), discrimination.Init(random, request.Width, 1),
	), nil
}

func (kancd) Bind(t *nn.Tape, m *interaction.Model) interaction.Head {
	concepts := ability.weigh(t, m)
	return interaction.Gap{
		Abilities: func(t *nn.Tape, students *nn.Var, student, concept []int32) *nn.Var {
			return t.AddRow(t.PairDots(students, student, concepts, concept), ability.bias(m))
		},
		Difficulty:     t.AddRow(t.EdgeDots(m.Exercises, difficulty.weigh(t, m), m.Bank.Tags), difficulty.bias(m)),
		Discrimination: interaction.Discrimination(t, m, discrimination),
	}.FinalHead(t, m)
}

// product is w . (H * H_c) + b, computed as H . (w * H_c) + b so that the weighing is done once for each concept.
type product string

func (p product) init(width int) []sdk.Param {
	return []sdk.Param{
		{Name: string(p) + ".weight", Value: tensor.Wrap(1, width, slices.Repeat([]float32{1}, width)), Decay: true},
		{Name: string(p) + ".bias", Value: tensor.New(1, 1), Decay: true},
	}
}

// weigh returns w * H_c for each concept.
func (p product) weigh(t *nn.Tape, m *interaction.Model) *nn.Var {
	weights := t.Gather(m.Param(string(p)+".weight"), make([]int32, len(m.Bank.Concepts)))
	return t.Scale(t.Mul(m.Concepts, weights), m.DotScale())
}

func (p product) bias(m *interaction.Model) *nn.Var { return m.Param(string(p) + ".bias") }
