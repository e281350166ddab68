// The ncdm plugin is the neural cognitive diagnosis model (Wang et al. 2020) on the fusion core.
package main

import (
	"math/rand/v2"
	"slices"

	"cogdiag/sdk"
	"cogdiag/sdk/interaction"
	"cogdiag/sdk/nn"
	"cogdiag/sdk/server"
	"cogdiag/sdk/tensor"
)

func main() { server.Serve(interaction.New(ncdm{})) }

type ncdm struct{}

const (
	ability, difficulty perConcept        = "ability", "difficulty"
	discrimination      interaction.Dense = "discrimination"
)

func (ncdm) Describe() sdk.Description {
	return sdk.Description{
		Name:         "ncdm",
		Summary:      "Mastery and difficulty are linear layers with an output per concept.",
		Options:      interaction.PositiveMLPOptions(),
		Capabilities: interaction.Inductive,
		StateVersion: 1,
	}
}

func (ncdm) Init(request *sdk.InitRequest) ([]sdk.Param, error) {
	random := request.Random()
	return slices.Concat(
		interaction.InitPositiveMLP(random, request),
		ability.init(random, request), difficulty.init(random, request), discrimination.Init(random, request.Width, 1),
	), nil
}

func (ncdm) Bind(t *nn.Tape, m *interaction.Model) interaction.Head {
	abilityWeight, abilityBias := ability.bind(t, m)
	difficultyWeight, difficultyBias := difficulty.bind(t, m)
	tags := m.Bank.Tags
	return interaction.Gap{
		Abilities: func(t *nn.Tape, students *nn.Var, student, concept []int32) *nn.Var {
			return t.Add(t.PairDots(students, student, abilityWeight, concept), t.Gather(abilityBias, concept))
		},
		Difficulty:     t.Add(t.EdgeDots(m.Exercises, difficultyWeight, tags), t.Gather(difficultyBias, tags.Index)),
		Discrimination: interaction.Discrimination(t, m, discrimination),
	}.FinalHead(t, m)
}

// perConcept is equation 7 of DFCD: a linear layer with an output per concept. Each concept's weights are a shared
// part plus its own, so a new concept has the shared part.
type perConcept string

func (p perConcept) init(random *rand.Rand, request *sdk.InitRequest) []sdk.Param {
	concepts := len(request.Bank.Concepts)
	return []sdk.Param{
		{Name: string(p) + ".shared", Value: nn.Normal(random, 1, request.Width, 0.5), Decay: true},
		{Name: string(p) + ".weight", Value: tensor.New(concepts, request.Width), Axis: sdk.AxisConcept, Decay: true},
		{Name: string(p) + ".bias", Value: tensor.New(concepts, 1), Axis: sdk.AxisConcept, Decay: true},
	}
}

// bind returns a row of weights and a bias for each concept.
func (p perConcept) bind(t *nn.Tape, m *interaction.Model) (weight, bias *nn.Var) {
	weight = t.AddRow(m.Param(string(p)+".weight"), m.Param(string(p)+".shared"))
	return t.Scale(weight, m.DotScale()), m.Param(string(p) + ".bias")
}
