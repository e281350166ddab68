package store

import (
	"fmt"
	"time"

	bolt "go.etcd.io/bbolt"
)

var (
	headerKey       = []byte("header")
	exercisesBucket = []byte("exercises")
	conceptsBucket  = []byte("concepts")
	studentsBucket  = []byte("students")
	groupsBucket    = []byte("groups")
	responsesBucket = []byte("responses")
	journalBucket   = []byte("journal")
)

// Header is the state of a dataset. Revisions come from one counter for the whole store, so none is ever used twice.
type Header struct {
	Created   time.Time `json:"created"`
	Students  int       `json:"students"`
	Responses int       `json:"responses"`
	// LastResponse is the highest id that a response has been given.
	LastResponse int64 `json:"last_response"`
	// Journalled counts the responses in the journal.
	Journalled int `json:"journalled"`
	// Revision changes with every edit, BankRevision with the exercises and concepts, and JournalRevision when the
	// journal is emptied.
	Revision        uint64 `json:"revision"`
	BankRevision    uint64 `json:"bank_revision"`
	JournalRevision uint64 `json:"journal_revision"`
}

// Reader is a dataset at one moment. It is valid only in the function that it is passed to.
type Reader struct {
	Header
	// Bank may be kept, and must not be changed.
	Bank *Bank

	// students and responses are in bucket, and are opened once because every student needs them.
	bucket, students, responses *bolt.Bucket
	journal                     *journal
	spare                       []Response
}

func openDataset(tx *bolt.Tx, name string) (*Reader, error) {
	bucket := tx.Bucket(datasetsBucket).Bucket([]byte(name))
	if bucket == nil {
		return nil, fmt.Errorf("dataset %q was %w", name, ErrNotFound)
	}
	header, _, err := get[Header](bucket, headerKey)
	return newReader(header, bucket), err
}

func newReader(header Header, bucket *bolt.Bucket) *Reader {
	return &Reader{Header: header, bucket: bucket, students: bucket.Bucket(studentsBucket), responses: bucket.Bucket(responsesBucket)}
}

// Datasets returns the names of the datasets, in order.
func (s *Store) Datasets() (names []string, err error) {
	err = s.view(func(tx *bolt.Tx) error {
		return tx.Bucket(datasetsBucket).ForEachBucket(func(name []byte) error {
			names = append(names, string(name))
			return nil
		})
	})
	return names, err
}

// Read calls read with a dataset. read must not wait for anything, nor call the store.
func (s *Store) Read(name string, read func(*Reader) error) error {
	return s.view(func(tx *bolt.Tx) error {
		r, err := openDataset(tx, name)
		if err != nil {
			return err
		}
		shared := s.indexOf(name)
		if r.Bank, err = shared.bankAt(r); err != nil {
			return err
		}
		r.journal = shared.journalAt(r.JournalRevision)
		r.journal.catchUp(r)
		return read(r)
	})
}
