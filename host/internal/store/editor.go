package store

import (
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"
)

// Editor changes a dataset. It is valid only in the function that it is passed to.
type Editor struct {
	Reader
	// Detail goes into the audit trail, and so must not name a student.
	Detail string

	tx *bolt.Tx
}

// Edit describes a change to a dataset.
type Edit struct {
	Dataset string
	// By and Action are for the audit trail.
	By, Action string
	// Create makes the dataset if there is none, and Replace also empties one that there is.
	Create, Replace bool
}

// ErrUnchanged tells [Store.Edit] that nothing was changed, so that there is nothing to record.
var ErrUnchanged = errors.New("nothing changed")

// Edit applies change whole or not at all. change may run twice, and only its last run counts.
func (s *Store) Edit(edit Edit, change func(*Editor) error) error {
	return s.update(func(tx *bolt.Tx) error {
		e, err := s.newEditor(tx, edit)
		if err != nil {
			return err
		}
		if err := change(e); errors.Is(err, ErrUnchanged) {
			return nil
		} else if err != nil {
			return err
		}
		tx.OnCommit(func() { s.indexOf(edit.Dataset).share(e.Bank) })
		if err := put(e.bucket, headerKey, e.Header); err != nil {
			return err
		}
		return audit(tx, Event{Key: edit.By, Action: edit.Action, Dataset: edit.Dataset, Detail: e.Detail})
	})
}

func (s *Store) newEditor(tx *bolt.Tx, edit Edit) (*Editor, error) {
	datasets, name := tx.Bucket(datasetsBucket), []byte(edit.Dataset)
	revision, err := datasets.NextSequence()
	if err != nil {
		return nil, err
	}
	fresh := Header{Created: time.Now().UTC(), BankRevision: revision, JournalRevision: revision}
	r, err := openDataset(tx, edit.Dataset)
	switch {
	case err == nil && edit.Replace:
		fresh.LastResponse = r.LastResponse
		if err = errors.Join(datasets.DeleteBucket(name), markResidue(tx)); err == nil {
			r, err = createDataset(datasets, name, fresh)
		}
	case errors.Is(err, ErrNotFound) && edit.Create:
		r, err = createDataset(datasets, name, fresh)
	}
	if err != nil {
		return nil, err
	}
	r.Revision = revision
	r.Bank, err = s.indexOf(edit.Dataset).bankAt(r)
	return &Editor{Reader: *r, tx: tx}, err
}

func createDataset(datasets *bolt.Bucket, name []byte, header Header) (*Reader, error) {
	bucket, err := datasets.CreateBucket(name)
	if err != nil {
		return nil, err
	}
	err = createBuckets(bucket.CreateBucket, exercisesBucket, conceptsBucket, studentsBucket, groupsBucket, responsesBucket, journalBucket)
	return newReader(header, bucket), err
}

// DeleteDataset removes a dataset. Its bytes stay in the file until [Store.Compact].
func (s *Store) DeleteDataset(by, name string) error {
	defer s.indexes.Delete(name)
	return s.update(func(tx *bolt.Tx) error {
		if _, err := openDataset(tx, name); err != nil {
			return err
		}
		return errors.Join(
			tx.Bucket(datasetsBucket).DeleteBucket([]byte(name)), markResidue(tx),
			audit(tx, Event{Key: by, Action: "delete-dataset", Dataset: name}),
		)
	})
}
