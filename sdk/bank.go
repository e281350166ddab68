package sdk

import (
	"slices"

	"cogdiag/sdk/tensor"
)

// Bank is the exercises and concepts, in the model's order. Those that training did not see come last.
// The per-exercise slices are parallel to the rows of Tags.
type Bank struct {
	// Concepts holds the ids. Untagged exercises share a hidden concept whose id is empty.
	Concepts []string
	// Exercises holds the ids. It is nil in a training step.
	Exercises []string
	// Tags is the Q-matrix: each exercise's concepts in ascending order, at least one.
	Tags tensor.Lists
	// Subjective marks the exercises that are graded on a scale.
	Subjective []bool
	// Strategies lists the ways to solve each exercise. It is nil if no exercise has any.
	Strategies [][]Strategy
	// KnownConcepts and KnownExercises count the leading ones that training saw.
	KnownConcepts, KnownExercises int
	// ExerciseText and ConceptText hold text features, a row each. They are empty if the model reads no
	// text, and for an Interaction, whose vectors have the text in them already.
	ExerciseText, ConceptText tensor.Matrix
}

// Strategy is one way to solve an exercise. Its concepts are among the exercise's tags.
type Strategy struct {
	Name     string
	Concepts []int32
}

// StrategiesOf returns the ways to solve an exercise, if it has any.
func (b *Bank) StrategiesOf(exercise int) []Strategy {
	if b.Strategies == nil {
		return nil
	}
	return b.Strategies[exercise]
}

// Empty reports whether the bank has neither exercises nor concepts.
func (b *Bank) Empty() bool { return b.Tags.Len() == 0 && len(b.Concepts) == 0 }

// Extend returns b followed by added, and changes neither. added holds newcomers: exercises and concepts that training
// did not see. Their tags index the joined list of concepts.
func (b *Bank) Extend(added *Bank) *Bank {
	if added.Empty() {
		return b
	}
	whole := *b
	whole.Concepts = slices.Concat(b.Concepts, added.Concepts)
	whole.Exercises = slices.Concat(b.Exercises, added.Exercises)
	whole.Subjective = slices.Concat(b.Subjective, added.Subjective)
	whole.Tags = tensor.Lists{Start: slices.Clone(b.Tags.Start), Index: slices.Clone(b.Tags.Index)}
	for exercise := range added.Tags.Len() {
		whole.Tags.Append(added.Tags.Row(exercise)...)
	}
	if b.Strategies != nil || added.Strategies != nil {
		whole.Strategies = make([][]Strategy, whole.Tags.Len())
		copy(whole.Strategies, b.Strategies)
		copy(whole.Strategies[b.Tags.Len():], added.Strategies)
	}
	whole.ExerciseText = tensor.Stack(b.ExerciseText, added.ExerciseText)
	whole.ConceptText = tensor.Stack(b.ConceptText, added.ConceptText)
	return &whole
}
