// The mirt plugin is multidimensional item response theory on the fusion core.
// It has no abilities on concepts, so its mastery is the expected score.
package main

import (
	"cogdiag/sdk"
	"cogdiag/sdk/interaction"
	"cogdiag/sdk/nn"
	"cogdiag/sdk/server"
)

func main() { server.Serve(interaction.New(mirt{})) }

type mirt struct{}

const ease interaction.Dense = "ease"

func (mirt) Describe() sdk.Description {
	return sdk.Description{
		Name: "mirt",
		Summary: "The logit is the dot product of the student's and the exercise's vectors, " +
			"plus the exercise's ease.",
		Capabilities: interaction.Inductive,
		StateVersion: 1,
	}
}

func (mirt) Init(request *sdk.InitRequest) ([]sdk.Param, error) {
	return ease.Init(request.Random(), request.Width, 1), nil
}

func (mirt) Bind(t *nn.Tape, m *interaction.Model) interaction.Head {
	eases := ease.Apply(t, m, m.Exercises)
	return interaction.Head{
		Logits: func(t *nn.Tape, b *interaction.Batch) (pairs, tags *nn.Var) {
			dots := t.PairDots(b.Students, b.Student, m.Exercises, b.Exercise)
			return t.Add(t.Scale(dots, m.DotScale()), t.Gather(eases, b.Exercise)), nil
		},
	}
}
