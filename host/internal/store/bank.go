package store

import (
	"fmt"
	"maps"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/sdk"
)

// Bank is a dataset's exercises and concepts, each in order of id. It never changes.
type Bank struct {
	// Dataset has no students.
	dataset.Dataset

	revision uint64
	// A response knows its exercise by a number, which counts up from 0 as exercises arrive. A deleted one has no id.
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
		b.number(exercise)
	}
	b.Concepts, err = all[dataset.Concept](r.bucket.Bucket(conceptsBucket))
	return b, err
}

func (b *Bank) number(exercise storedExercise) {
	b.numbers[exercise.ID], b.ids[exercise.Number] = exercise.Number, exercise.ID
}

// Number returns what stands for an exercise in a [Response].
func (b *Bank) Number(id string) (int32, bool) {
	number, ok := b.numbers[id]
	return number, ok
}

// ID is the inverse of [Bank.Number].
func (b *Bank) ID(number int32) string { return b.ids[number] }

// Marked returns a test for the responses to some of the exercises. It asks about each exercise once.
func (b *Bank) Marked(marks func(exercise string) bool) func(Response) bool {
	marked := make([]bool, len(b.ids))
	for number, id := range b.ids {
		marked[number] = id != "" && marks(id)
	}
	return func(r Response) bool { return marked[r.Exercise] }
}

// PutBank adds or replaces exercises and concepts, which must be as a [dataset.Builder] leaves them.
// Every concept that they name must be among the given or the stored ones. The editor's Bank then has them.
func (e *Editor) PutBank(exercises []dataset.Exercise, concepts []dataset.Concept) (err error) {
	if len(exercises)+len(concepts) == 0 {
		return nil
	}
	var exerciseIDs, conceptIDs []string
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
		exerciseIDs = append(exerciseIDs, exercise.ID)
	}
	for _, concept := range concepts {
		if err := put(e.bucket.Bucket(conceptsBucket), []byte(concept.ID), concept); err != nil {
			return err
		}
		conceptIDs = append(conceptIDs, concept.ID)
	}
	if err := e.changeBank(exerciseIDs, conceptIDs); err != nil {
		return err
	}
	return e.Bank.check()
}

// check refuses a bank that no dataset could have.
func (b *Bank) check() error {
	if len(b.Exercises) > dataset.MaxExercises {
		return sdk.Invalid("exercises", "a dataset holds at most %d; start another", dataset.MaxExercises)
	}
	var tree dataset.Builder
	for _, concept := range b.Concepts {
		if err := tree.AddConcept(concept); err != nil {
			return err
		}
	}
	_, err := tree.Build()
	return err
}

// changeBank gives the editor a bank in which the records with these ids, in order, have been read again.
func (e *Editor) changeBank(exercises, concepts []string) (err error) {
	earlier, bucket := e.Bank, e.bucket.Bucket(exercisesBucket)
	b := &Bank{revision: e.Revision, numbers: maps.Clone(earlier.numbers), ids: make([]string, bucket.Sequence())}
	copy(b.ids, earlier.ids)
	b.Exercises, err = reread(earlier.Exercises, exercises, earlier.ExerciseIndex, func(id string) (dataset.Exercise, bool, error) {
		exercise, found, err := get[storedExercise](bucket, []byte(id))
		if found {
			b.number(exercise)
		} else {
			b.ids[b.numbers[id]] = ""
			delete(b.numbers, id)
		}
		return exercise.Exercise, found, err
	})
	if err != nil {
		return err
	}
	b.Concepts, err = reread(earlier.Concepts, concepts, earlier.ConceptIndex, func(id string) (dataset.Concept, bool, error) {
		return get[dataset.Concept](e.bucket.Bucket(conceptsBucket), []byte(id))
	})
	e.Bank, e.BankRevision = b, b.revision
	return err
}

// reread returns a copy of a list in order of id, with the changed ids replaced, added or left out as read finds them.
func reread[T any](list []T, changed []string, place func(id string) (int, bool), read func(id string) (T, bool, error)) ([]T, error) {
	fresh, next := make([]T, 0, len(list)+len(changed)), 0
	for _, id := range changed {
		at, listed := place(id)
		if fresh, next = append(fresh, list[next:at]...), at; listed {
			next++
		}
		item, found, err := read(id)
		if err != nil {
			return nil, err
		}
		if found {
			fresh = append(fresh, item)
		}
	}
	return append(fresh, list[next:]...), nil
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
	return e.changeBank(nil, []string{id})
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
	for student := range e.Roster(nil, "") {
		if e.CountResponses(student, func(r Response) bool { return r.Exercise == number }) > 0 {
			return fmt.Errorf("%w: the exercise has responses; remove those first", ErrConflict)
		}
	}
	if err := e.bucket.Bucket(exercisesBucket).Delete([]byte(id)); err != nil {
		return err
	}
	return e.changeBank([]string{id}, nil)
}
