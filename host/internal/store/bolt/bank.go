package bolt

import (
	"errors"

	"go.etcd.io/bbolt"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
	"cogdiag/host/internal/store/packed"
)

func (r *reader) readBank() (*packed.Bank, error) {
	bucket := r.bucket.Bucket(exercisesBucket)
	exercises, err := all[packed.Exercise](bucket)
	if err != nil {
		return nil, err
	}
	rest := dataset.Dataset{Settings: r.header.Settings}
	if rest.Concepts, err = all[dataset.Concept](r.bucket.Bucket(conceptsBucket)); err != nil {
		return nil, err
	}
	if rest.Quizzes, err = all[dataset.Quiz](r.bucket.Bucket(quizzesBucket)); err != nil {
		return nil, err
	}
	return packed.NewBank(rest, exercises, int(bucket.Sequence()), r.header.BankRevision), nil
}

func (e *editor) ChangeBank(change store.BankChange) error {
	if change.Empty() {
		return nil
	}
	var numbered []packed.Exercise
	e.Numbered, numbered = e.Numbered.Changed(change, e.header.Revision)
	e.header.Settings, e.header.BankRevision = e.Numbered.Settings, e.header.Revision

	exercises := e.bucket.Bucket(exercisesBucket)
	concepts := e.bucket.Bucket(conceptsBucket)
	quizzes := e.bucket.Bucket(quizzesBucket)
	for _, exercise := range numbered {
		if err := put(exercises, []byte(exercise.ID), exercise); err != nil {
			return err
		}
	}
	for _, concept := range change.Concepts {
		if err := put(concepts, []byte(concept.ID), concept); err != nil {
			return err
		}
	}
	for _, quiz := range change.Quizzes {
		if err := put(quizzes, []byte(quiz.ID), quiz); err != nil {
			return err
		}
	}
	return errors.Join(
		exercises.SetSequence(uint64(e.Numbered.Numbers())),
		deleteKeys(exercises, change.DeletedExercises),
		deleteKeys(concepts, change.DeletedConcepts),
		deleteKeys(quizzes, change.DeletedQuizzes),
	)
}

func deleteKeys(bucket *bbolt.Bucket, keys []string) error {
	for _, key := range keys {
		if err := bucket.Delete([]byte(key)); err != nil {
			return err
		}
	}
	return nil
}
