package store

import (
	"fmt"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/sdk"
)

// Bank is a dataset's exercises and concepts, each in order of id. It never changes.
type Bank struct {
	// Dataset has no students.
	dataset.Dataset

	revision uint64
	// A response knows its exercise by a number, which counts up from 0 as exercises arrive.
	numbers map[string]int32
	ids     []string
}

type storedExercise struct {
	dataset.Exercise
	Number int32 `json:"number"`
}

func readBank(r *Reader) (*Bank, error) {
	bucket := r.bucket.Bucket(exercisesBucket)
	exercises, err := all[storedExercise](bucket)
	if err != nil {
		return nil, err
	}
	b := &Bank{revision: r.BankRevision, numbers: make(map[string]int32, len(exercises)), ids: make([]string, bucket.Sequence())}
	for _, exercise := range exercises {
		b.Exercises = append(b.Exercises, exercise.Exercise)
		b.numbers[exercise.ID], b.ids[exercise.Number] = exercise.Number, exercise.ID
	}
	b.Concepts, err = all[dataset.Concept](r.bucket.Bucket(conceptsBucket))
	return b, err
}

// Number returns what stands for an exercise in a [Response].
func (b *Bank) Number(id string) (int32, bool) {
	number, ok := b.numbers[id]
	return number, ok
}

// ID is the inverse of [Bank.Number].
func (b *Bank) ID(number int32) string { return b.ids[number] }

// PutBank adds or replaces exercises and concepts, which must be as a [dataset.Builder] leaves them.
// Every concept that they name must be among the given or the stored ones. The editor's Bank then has them.
func (e *Editor) PutBank(exercises []dataset.Exercise, concepts []dataset.Concept) (err error) {
	if len(exercises)+len(concepts) == 0 {
		return nil
	}
	bucket := e.bucket.Bucket(exercisesBucket)
	for _, exercise := range exercises {
		number, ok := e.Bank.Number(exercise.ID)
		if !ok {
			count, err := bucket.NextSequence()
			if err != nil {
				return err
			}
			number = int32(count - 1)
		}
		if err := put(bucket, []byte(exercise.ID), storedExercise{exercise, number}); err != nil {
			return err
		}
	}
	for _, concept := range concepts {
		if err := put(e.bucket.Bucket(conceptsBucket), []byte(concept.ID), concept); err != nil {
			return err
		}
	}
	return e.changeBank()
}

// changeBank reads the bank again, and refuses one that no dataset could have.
func (e *Editor) changeBank() (err error) {
	e.BankRevision = e.Revision
	if e.Bank, err = readBank(&e.Reader); err != nil {
		return err
	}
	if len(e.Bank.Exercises) > dataset.MaxExercises {
		return sdk.Invalid("exercises", "a dataset holds at most %d; start another", dataset.MaxExercises)
	}
	var tree dataset.Builder
	for _, concept := range e.Bank.Concepts {
		if err := tree.AddConcept(concept); err != nil {
			return err
		}
	}
	_, err = tree.Build()
	return err
}

// DeleteConcept removes a concept that no exercise or other concept names.
func (e *Editor) DeleteConcept(id string) error {
	if _, ok := e.Bank.ConceptIndex(id); !ok {
		return fmt.Errorf("concept %q was %w", id, ErrNotFound)
	}
	for _, exercise := range e.Bank.Exercises {
		if slices.Contains(exercise.Concepts, id) {
			return fmt.Errorf("%w: exercise %q is tagged with the concept; change its tags first", ErrConflict, exercise.ID)
		}
	}
	for _, concept := range e.Bank.Concepts {
		if concept.Parent == id {
			return fmt.Errorf("%w: the concept is the parent of %q; change that first", ErrConflict, concept.ID)
		}
	}
	if err := e.bucket.Bucket(conceptsBucket).Delete([]byte(id)); err != nil {
		return err
	}
	return e.changeBank()
}

// DeleteExercise removes an exercise that nobody has answered.
func (e *Editor) DeleteExercise(id string) error {
	number, ok := e.Bank.Number(id)
	if !ok {
		return fmt.Errorf("exercise %q was %w", id, ErrNotFound)
	}
	if err := e.settle(); err != nil {
		return err
	}
	var responses []Response
	for student := range e.Roster(nil, "") {
		responses = e.AppendResponses(responses[:0], student)
		if slices.ContainsFunc(responses, func(r Response) bool { return r.Exercise == number }) {
			return fmt.Errorf("%w: the exercise has responses; remove those first", ErrConflict)
		}
	}
	if err := e.bucket.Bucket(exercisesBucket).Delete([]byte(id)); err != nil {
		return err
	}
	return e.changeBank()
}
