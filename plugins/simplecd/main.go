// The simplecd plugin is DFCD's own interaction function, which has no parameters but its positive MLP.
package main

import (
	"cogdiag/sdk"
	"cogdiag/sdk/interaction"
	"cogdiag/sdk/nn"
	"cogdiag/sdk/server"
)

func main() { server.Serve(interaction.New(simpleCD{})) }

type simpleCD struct{}

func (simpleCD) Describe() sdk.Description {
	return sdk.Description{
		Name:         "simplecd",
		Summary:      "Mastery and difficulty are dot products with the concept's vector.",
		Options:      interaction.PositiveMLPOptions(),
		Capabilities: interaction.Inductive,
		StateVersion: 1,
	}
}

func (simpleCD) Init(request *sdk.InitRequest) ([]sdk.Param, error) {
	return interaction.InitPositiveMLP(request.Random(), request), nil
}

// Bind is equation 8 of DFCD: ability is H_s . H_c and difficulty is H_e . H_c.
func (simpleCD) Bind(t *nn.Tape, m *interaction.Model) interaction.Head {
	concepts := t.Scale(m.Concepts, m.DotScale())
	return interaction.Gap{
		Abilities: func(t *nn.Tape, students *nn.Var, student, concept []int32) *nn.Var {
			return t.PairDots(students, student, concepts, concept)
		},
		Difficulty: t.EdgeDots(m.Exercises, concepts, m.Bank.Tags),
	}.FinalHead(t, m)
}
