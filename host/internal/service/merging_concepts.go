package service

import (
	"context"
	"slices"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
)

// MergeConcepts gives the kept concept the exercises and children of the other, and deletes the other.
func (s *Service) MergeConcepts(ctx context.Context, who auth.Identity, name, kept, other string) error {
	if kept == other {
		return message.Invalid("concept", "concept_merged_with_itself", "the two are the same concept; choose another")
	}
	edit := store.Edit{Dataset: name, Action: "merge-concepts"}
	_, err := s.editUndoably(ctx, who, edit, func(e *historyEditor) error {
		bank := e.Bank()
		for _, id := range []string{kept, other} {
			if _, stored := bank.ConceptIndex(id); !stored {
				return notFound("concept", id)
			}
		}
		e.SetDetail(other + " into " + kept)
		return changeBank(e, store.BankChange{
			Exercises:       retagged(bank.Exercises, other, kept),
			Concepts:        reparented(bank, other, kept),
			DeletedConcepts: []string{other},
		})
	})
	return err
}

// retagged returns the exercises that have one concept, with another in its place.
func retagged(exercises []dataset.Exercise, from, to string) (changed []dataset.Exercise) {
	swap := func(concepts []string) []string {
		concepts = slices.Clone(concepts)
		if i := slices.Index(concepts, from); i >= 0 {
			concepts[i] = to
		}
		slices.Sort(concepts)
		return slices.Compact(concepts)
	}
	for _, exercise := range exercises {
		if !slices.Contains(exercise.Concepts, from) {
			continue
		}
		exercise.Concepts = swap(exercise.Concepts)
		exercise.Strategies = slices.Clone(exercise.Strategies)
		for i, strategy := range exercise.Strategies {
			exercise.Strategies[i].Concepts = swap(strategy.Concepts)
		}
		changed = append(changed, exercise)
	}
	return changed
}

// reparented returns the children of one concept, under another. If that other is itself under the first, it moves up
// into the first's place, or it would be its own ancestor.
func reparented(bank *dataset.Dataset, from, to string) (changed []dataset.Concept) {
	parentOf := func(id string) string {
		index, _ := bank.ConceptIndex(id)
		return bank.Concepts[index].Parent
	}
	ancestor := parentOf(to)
	for ancestor != "" && ancestor != from {
		ancestor = parentOf(ancestor)
	}
	for _, concept := range bank.Concepts {
		switch {
		case concept.ID == to && ancestor == from:
			concept.Parent = parentOf(from)
		case concept.Parent == from:
			concept.Parent = to
		default:
			continue
		}
		changed = append(changed, concept)
	}
	return changed
}
