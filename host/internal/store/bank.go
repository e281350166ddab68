package store

import (
	"slices"
	"strings"

	"cogdiag/host/internal/dataset"
)

// BankChange adds, replaces and deletes parts of a bank. Exercises and concepts are as a [dataset.Builder] leaves them.
type BankChange struct {
	Exercises []dataset.Exercise
	Concepts  []dataset.Concept
	Quizzes   []dataset.Quiz
	// The ids of what is deleted.
	DeletedExercises, DeletedConcepts, DeletedQuizzes []string
	// Settings is nil to keep them.
	Settings *dataset.Settings
}

// Empty reports whether the change does nothing.
func (c BankChange) Empty() bool {
	put := len(c.Exercises) + len(c.Concepts) + len(c.Quizzes)
	deleted := len(c.DeletedExercises) + len(c.DeletedConcepts) + len(c.DeletedQuizzes)
	return put+deleted == 0 && c.Settings == nil
}

// AppliedTo returns the bank that the change makes of another, which stays as it is.
func (c BankChange) AppliedTo(bank *dataset.Dataset) dataset.Dataset {
	changed := *bank
	changed.Exercises = changeList(bank.Exercises, c.Exercises, c.DeletedExercises,
		func(e dataset.Exercise) string { return e.ID })
	changed.Concepts = changeList(bank.Concepts, c.Concepts, c.DeletedConcepts,
		func(c dataset.Concept) string { return c.ID })
	changed.Quizzes = changeList(bank.Quizzes, c.Quizzes, c.DeletedQuizzes,
		func(q dataset.Quiz) string { return q.ID })
	if c.Settings != nil {
		changed.Settings = *c.Settings
	}
	return changed
}

// changeList returns a list in order of id with some items put in it, and then some deleted.
func changeList[T any](list, put []T, deleted []string, idOf func(T) string) []T {
	if len(put)+len(deleted) == 0 {
		return list
	}
	byID := func(a, b T) int { return strings.Compare(idOf(a), idOf(b)) }
	changed := make([]T, 0, len(list)+len(put))
	for _, item := range slices.SortedFunc(slices.Values(put), byID) {
		place, replaces := slices.BinarySearchFunc(list, item, byID)
		changed = append(changed, list[:place]...)
		changed = append(changed, item)
		if replaces {
			place++
		}
		list = list[place:]
	}
	changed = append(changed, list...)
	deleted = slices.Sorted(slices.Values(deleted))
	return slices.DeleteFunc(changed, func(item T) bool {
		_, isDeleted := slices.BinarySearch(deleted, idOf(item))
		return isDeleted
	})
}
