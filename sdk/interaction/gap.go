package interaction

import (
	"cogdiag/internal/kernel"
	"cogdiag/sdk/nn"
	"cogdiag/sdk/tensor"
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
	return g.head(BindPositiveMLP(t, m), t.Sigmoid(g.Difficulty))
}

// FinalHead is [Gap.Head] for a function that leaves the head's Logits and Abilities as they are. It then scores a
// class on many exercises several times as fast.
func (g Gap) FinalHead(t *nn.Tape, m *Model) Head {
	mlp, needed := BindPositiveMLP(t, m), t.Sigmoid(g.Difficulty)
	head := g.head(mlp, needed)
	head.table = g.table(mlp, needed, m.Bank.Tags)
	return head
}

// table computes what the head's Logits do, for all the students on one tag at a time.
func (g Gap) table(mlp *PositiveMLP, needed *nn.Var, tags tensor.Lists) tableFunc {
	weights, bias := mlp.weights[0].Value, mlp.biases[0].Value.Data
	return func(t *nn.Tape, masteries masteries, exercises []int32) *nn.Var {
		students := masteries.students()
		sums, gap := t.NewVar(len(exercises)*students, weights.Cols), t.NewVar(students, 1).Value
		for i, exercise := range exercises {
			own := sums.Value.RowRange(i*students, (i+1)*students)
			first, end := tags.Span(int(exercise))
			for entry := first; entry < end; entry++ {
				concept := tags.Index[entry]
				// These are separate steps so that they round as the head's do.
				kernel.Linear(gap.Data, masteries.on(concept), 1, -needed.Value.At(entry, 0))
				if g.Discrimination != nil {
					kernel.Linear(gap.Data, gap.Data, g.Discrimination.Value.At(int(exercise), 0), 0)
				}
				if end-first > 1 {
					kernel.Linear(gap.Data, gap.Data, 1/float32(end-first), 0)
				}
				if weight := weights.RowRange(int(concept), int(concept)+1); entry == first {
					kernel.Affine(own, gap, weight, bias)
				} else {
					kernel.MulAdd(own, gap, weight)
				}
			}
		}
		return mlp.laterLayers(t, sums)
	}
}

// head takes needed, the sigmoid of Difficulty.
func (g Gap) head(mlp *PositiveMLP, needed *nn.Var) Head {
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
