// Package interaction turns a forward pass into an [sdk.Interaction].
//
// An author implements [Function]: Init returns the parameters, and Bind computes with them on an [nn.Tape].
// This package does the rest: the host's shifts, both losses, gradients, blocks on all cores, zero rows for
// newcomers, and scoring.
//
//	func (mirt) Bind(t *nn.Tape, m *interaction.Model) interaction.Head {
//		return interaction.Head{
//			Logits: func(t *nn.Tape, b *interaction.Batch) (pairs, tags *nn.Var) {
//				return t.PairDots(b.Students, b.Student, m.Exercises, b.Exercise), nil
//			},
//		}
//	}
//
// Work that does not involve students belongs in Bind, which runs once a step and once a loaded model.
// [PositiveMLP] and [Dense] are layers that several models share.
package interaction
