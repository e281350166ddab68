// The yourmodel plugin is an interaction function: it predicts an answer from the vectors that cogdiag learns for
// students, exercises and concepts.
package main

import (
	"cogdiag/sdk"
	"cogdiag/sdk/interaction"
	"cogdiag/sdk/nn"
	"cogdiag/sdk/server"
)

func main() { server.Serve(interaction.New(model{})) }

type model struct{}

const ease interaction.Dense = "ease"

func (model) Describe() sdk.Description {
	return sdk.Description{
		Name:         "yourmodel",
		Summary:      "The mean ability on an exercise's concepts, plus the exercise's ease.",
		Capabilities: interaction.Inductive,
		StateVersion: 1, // Raise it when the parameters change.
	}
}

// Init returns the parameters. The host trains and stores them.
func (model) Init(request *sdk.InitRequest) ([]sdk.Param, error) {
	return ease.Init(request.Random(), request.Width, 1), nil
}

// Bind is the forward pass. The tape works out the gradients.
func (model) Bind(t *nn.Tape, m *interaction.Model) interaction.Head {
	concepts := t.Scale(m.Concepts, m.DotScale())
	eases := ease.Apply(t, m, m.Exercises)
	abilities := func(t *nn.Tape, students *nn.Var, student, concept []int32) *nn.Var {
		return t.PairDots(students, student, concepts, concept)
	}
	return interaction.Head{
		Abilities: abilities, // Diagnoses report them as mastery.
		Logits: func(t *nn.Tape, b *interaction.Batch) (pairs, tags *nn.Var) {
			// Each tag of a pair has a logit of its own, and the pair's logit is their mean.
			tagAbilities := abilities(t, b.Students, b.TagStudent, b.Tags.Index)
			tagEases := t.Gather(t.Gather(eases, b.Exercise), b.TagPair)
			tags = t.Add(tagAbilities, tagEases)
			pairs = t.EdgeTotals(t.Mul(tags, nn.Column(b.TagShare)), b.Tags)
			return pairs, tags
		},
	}
}
