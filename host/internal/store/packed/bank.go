package packed

import (
	"maps"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
)

// Bank is a dataset's exercises, concepts and quizzes, each in order of id. It never changes.
type Bank struct {
	// Dataset has no students.
	dataset.Dataset
	revision uint64
	// A response knows its exercise by a number, which counts up from 0 as exercises arrive. A deleted one has no id.
	numbers map[string]int32
	ids     []string
}

// Exercise is an exercise as it is stored.
type Exercise struct {
	dataset.Exercise
	Number int32 `json:"number"`
}

// NewBank adds exercises to the rest of a bank. numbers is how many have ever been given out.
func NewBank(rest dataset.Dataset, exercises []Exercise, numbers int, revision uint64) *Bank {
	b := &Bank{
		Dataset:  rest,
		revision: revision,
		numbers:  make(map[string]int32, len(exercises)),
		ids:      make([]string, numbers),
	}
	for _, exercise := range exercises {
		b.Exercises = append(b.Exercises, exercise.Exercise)
		b.numbers[exercise.ID] = exercise.Number
		b.ids[exercise.Number] = exercise.ID
	}
	return b
}

// Numbers returns how many numbers have ever been given to exercises.
func (b *Bank) Numbers() int { return len(b.ids) }

// Changed returns the bank after a change, and the change's exercises as they are to be stored.
func (b *Bank) Changed(change store.BankChange, revision uint64) (*Bank, []Exercise) {
	changed := &Bank{
		Dataset:  change.AppliedTo(&b.Dataset),
		revision: revision,
		numbers:  maps.Clone(b.numbers),
		ids:      slices.Clone(b.ids),
	}
	numbered := make([]Exercise, len(change.Exercises))
	for i, exercise := range change.Exercises {
		number, known := changed.numbers[exercise.ID]
		if !known {
			number = int32(len(changed.ids))
			changed.numbers[exercise.ID] = number
			changed.ids = append(changed.ids, exercise.ID)
		}
		numbered[i] = Exercise{exercise, number}
	}
	for _, id := range change.DeletedExercises {
		if number, known := changed.numbers[id]; known {
			changed.ids[number] = ""
			delete(changed.numbers, id)
		}
	}
	return changed, numbered
}

// Pack appends a response to one of the bank's exercises.
func (b *Bank) Pack(dst []byte, r *dataset.Response) []byte {
	return pack(dst, r, b.numbers[r.Exercise], 0)
}

// PackCorrection is Pack for an entry of a journal that replaces the response with its id.
func (b *Bank) PackCorrection(dst []byte, r *dataset.Response) []byte {
	return pack(dst, r, b.numbers[r.Exercise], corrects)
}
