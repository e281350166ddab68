package bolt

import (
	"context"
	"errors"

	"go.etcd.io/bbolt"

	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
	"cogdiag/host/internal/store/packed"
)

// editor implements [store.Editor].
type editor struct {
	*reader
	tx     *bbolt.Tx
	events *bbolt.Bucket
	// changedEvents has what is still to be written to events. An event that is to go has no student.
	changedEvents map[string]string
	// changedStudents has the revisions that are still to be written to the bucket of changed students.
	changedStudents map[string]uint64
	// isNew means that this edit has made or emptied the dataset.
	isNew  bool
	detail string
	// spareRun is memory in which to put a run together.
	spareRun []byte
}

// Edit implements [store.Datasets].
func (s *Store) Edit(ctx context.Context, edit store.Edit, change func(store.Editor) error) error {
	return s.update(ctx, func(tx *bbolt.Tx) error {
		e, err := s.newEditor(ctx, tx, edit)
		if err != nil {
			return err
		}
		err = change(e)
		if errors.Is(err, store.ErrUnchanged) && !e.isNew {
			return nil
		}
		if err != nil && !errors.Is(err, store.ErrUnchanged) {
			return err
		}
		tx.OnCommit(func() { s.sharedBy(edit.Dataset).Share(e.Numbered) })
		return errors.Join(e.finish(), audit(tx, edit.Event(e.detail)))
	})
}

// finish writes what the editor has held back.
func (e *editor) finish() error {
	return errors.Join(e.writeEvents(), e.writeChangedStudents(), put(e.bucket, headerKey, e.header))
}

func (s *Store) newEditor(ctx context.Context, tx *bbolt.Tx, edit store.Edit) (*editor, error) {
	revision, err := tx.Bucket(datasetsBucket).NextSequence()
	if err != nil {
		return nil, err
	}
	r, err := openOrCreate(ctx, tx, edit, revision)
	if err != nil {
		return nil, err
	}
	r.header.Revision = revision
	r.journal = func() *packed.Journal {
		index := s.editorsJournalAt(edit.Dataset, r.header.JournalRevision)
		r.catchUp(index)
		return index
	}
	// What an editor reads may not have been committed, so it is not shared yet.
	r.Numbered = s.sharedBy(edit.Dataset).Known(r.header.BankRevision)
	if r.Numbered == nil {
		r.Numbered, err = r.readBank()
	}
	return &editor{
		reader: r, tx: tx, events: r.bucket.Bucket(eventsBucket), isNew: r.bucket.Get(headerKey) == nil,
		changedEvents: map[string]string{}, changedStudents: map[string]uint64{},
	}, err
}

func openOrCreate(ctx context.Context, tx *bbolt.Tx, edit store.Edit, revision uint64) (*reader, error) {
	datasets, name := tx.Bucket(datasetsBucket), []byte(edit.Dataset)
	fresh := header{Info: store.NewInfo(revision), JournalRevision: revision}
	r, err := openDataset(ctx, tx, edit.Dataset)
	switch {
	case err == nil && edit.Replace:
		fresh.LastResponse, fresh.Settings = r.header.LastResponse, r.header.Settings
		if err := errors.Join(datasets.DeleteBucket(name), markResidue(tx)); err != nil {
			return nil, err
		}
	case !edit.Create || !errors.Is(err, message.ErrNotFound):
		return r, err
	}
	bucket, err := datasets.CreateBucket(name)
	if err != nil {
		return nil, err
	}
	if err := createBuckets(bucket, bucketsOfADataset...); err != nil {
		return nil, err
	}
	return newReader(ctx, fresh, bucket), nil
}

func (e *editor) EventID() int { return int(e.tx.Bucket(auditBucket).Sequence()) + 1 }

func (e *editor) SetDetail(detail string) { e.detail = detail }
