package interaction

import (
	"cogdiag/sdk/nn"
)

// Gap is the shape that NCDM, KaNCD and SimpleCD share. They differ in how they get its three parts:
//
//	logit = PositiveMLP(discrimination * (sigmoid(ability) - sigmoid(difficulty)) * Q)
type Gap struct {
	// Abilities is as in [Head].
	Abilities func(t *nn.Tape, students *nn.Var, student, concept []int32) *nn.Var
	// Difficulty is a column in logits, with a value for each entry of the bank's Tags.
	Difficulty *nn.Var
	// Discrimination is a positive column with a value per exercise, or nil for 1.
	Discrimination *nn.Var
}

// Discrimination is a layer that reads a value between 0 and 2 from each exercise's vector.
func Discrimination(t *nn.Tape, m *Model, layer Dense) *nn.Var {
	return t.Scale(t.Sigmoid(layer.Apply(t, m, m.Exercises)), 2)
}

// Head binds the model's [PositiveMLP] to the three parts. A tag's own logit is ability - difficulty.
func (g Gap) Head(t *nn.Tape, m *Model) Head {
	mlp, needed := BindPositiveMLP(t, m), t.Sigmoid(g.Difficulty)
	return Head{
		Abilities: g.Abilities,
		Logits: func(t *nn.Tape, b *Batch) (pairs, tags *nn.Var) {
			ability := g.Abilities(t, b.Students, b.TagStudent, b.Tags.Index)
			gap := t.Sub(t.Sigmoid(ability), t.Gather(needed, b.TagEntry))
			if g.Discrimination != nil {
				gap = t.Mul(gap, t.Gather(t.Gather(g.Discrimination, b.Exercise), b.TagPair))
			}
			if t.Training() {
				tags = t.Sub(ability, t.Gather(g.Difficulty, b.TagEntry))
			}
			return mlp.Logits(t, b, gap), tags
		},
	}
}
