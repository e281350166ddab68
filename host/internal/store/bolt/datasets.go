package bolt

import (
	"context"
	"errors"
	"time"

	"go.etcd.io/bbolt"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
	"cogdiag/host/internal/store/packed"
)

var (
	headerKey       = []byte("header")
	exercisesBucket = []byte("exercises")
	conceptsBucket  = []byte("concepts")
	quizzesBucket   = []byte("quizzes")
	studentsBucket  = []byte("students")
	groupsBucket    = []byte("groups")
	responsesBucket = []byte("responses")
	journalBucket   = []byte("journal")
	eventsBucket    = []byte("events")
	recordsBucket   = []byte("records")
	ownedBucket     = []byte("owned")

	bucketsOfADataset = [][]byte{
		exercisesBucket, conceptsBucket, quizzesBucket, studentsBucket, groupsBucket,
		responsesBucket, journalBucket, eventsBucket, recordsBucket, ownedBucket,
	}
)

// header is the state of a dataset.
type header struct {
	store.Info
	Settings dataset.Settings `json:"settings,omitzero"`
	// Journalled counts the journal's entries, and JournalRevision changes when it is emptied.
	Journalled      int    `json:"journalled"`
	JournalBytes    int    `json:"journal_bytes"`
	JournalRevision uint64 `json:"journal_revision"`
}

// reader implements [store.Reader].
type reader struct {
	ctx    context.Context
	header header
	packed.Reader
	// students and responses are in bucket, and are opened once because every student needs them.
	bucket, students, responses *bbolt.Bucket
	// journal returns an index that has all the entries that the reader sees.
	journal func() *packed.Journal
	// spare is the memory of [reader.load].
	spare []packed.Response
}

func openDataset(ctx context.Context, tx *bbolt.Tx, name string) (*reader, error) {
	bucket := tx.Bucket(datasetsBucket).Bucket([]byte(name))
	if bucket == nil {
		return nil, store.NoDataset(name)
	}
	h, _, err := get[header](bucket, headerKey)
	return newReader(ctx, h, bucket), err
}

func newReader(ctx context.Context, h header, bucket *bbolt.Bucket) *reader {
	r := &reader{
		ctx: ctx, header: h,
		bucket: bucket, students: bucket.Bucket(studentsBucket), responses: bucket.Bucket(responsesBucket),
	}
	r.Load = r.load
	return r
}

func (r *reader) Info() store.Info { return r.header.Info }

// DatasetNames implements [store.Datasets].
func (s *Store) DatasetNames(ctx context.Context) (names []string, err error) {
	err = s.view(ctx, func(tx *bbolt.Tx) error {
		names = bucketNames(tx.Bucket(datasetsBucket))
		return nil
	})
	return names, err
}

// Read implements [store.Datasets].
func (s *Store) Read(ctx context.Context, name string, read func(store.Reader) error) error {
	return s.view(ctx, func(tx *bbolt.Tx) error {
		r, err := s.openReader(ctx, tx, name)
		if err != nil {
			return err
		}
		return read(r)
	})
}

// openReader opens a dataset in a transaction that only reads.
func (s *Store) openReader(ctx context.Context, tx *bbolt.Tx, name string) (*reader, error) {
	r, err := openDataset(ctx, tx, name)
	if err != nil {
		return nil, err
	}
	shared := s.sharedBy(name)
	var index *packed.Journal
	r.journal = func() *packed.Journal {
		if index == nil {
			index = shared.JournalAt(r.header.JournalRevision)
			r.catchUp(index)
		}
		return index
	}
	r.Numbered, err = shared.BankAt(r.header.BankRevision, r.readBank)
	return r, err
}

// DeleteDataset implements [store.Datasets].
func (s *Store) DeleteDataset(ctx context.Context, by, name string) error {
	defer s.shared.Delete(name)
	return s.update(ctx, func(tx *bbolt.Tx) error {
		if _, err := openDataset(ctx, tx, name); err != nil {
			return err
		}
		delete(s.editorsJournals, name)
		return errors.Join(
			tx.Bucket(datasetsBucket).DeleteBucket([]byte(name)),
			put(tx.Bucket(deletedBucket), []byte(name), time.Now().UTC()),
			markResidue(tx),
			audit(tx, store.DeletionEvent(by, name)),
		)
	})
}

// DeletedAt implements [store.Datasets].
func (s *Store) DeletedAt(ctx context.Context, name string) (when time.Time, err error) {
	err = s.view(ctx, func(tx *bbolt.Tx) error {
		when, _, err = get[time.Time](tx.Bucket(deletedBucket), []byte(name))
		return err
	})
	return when, err
}
