package store

import (
	"fmt"
	"sync"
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

	bucket  *bolt.Bucket
	journal *journal
}

// index is what the readers of a dataset share. It follows from the file alone, and each reader brings it up to date.
type index struct {
	mu      sync.Mutex
	bank    *Bank
	journal *journal
}

func openDataset(tx *bolt.Tx, name string) (*Reader, error) {
	bucket := tx.Bucket(datasetsBucket).Bucket([]byte(name))
	if bucket == nil {
		return nil, fmt.Errorf("dataset %q was %w", name, ErrNotFound)
	}
	header, _, err := get[Header](bucket, headerKey)
	return &Reader{Header: header, bucket: bucket}, err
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
		if r.Bank, err = s.bank(name, r, true); err != nil {
			return err
		}
		r.journal = s.indexOf(name).journalAt(r.JournalRevision)
		r.journal.catchUp(r)
		return read(r)
	})
}

func (s *Store) indexOf(name string) *index {
	found, ok := s.indexes.Load(name)
	if !ok {
		found, _ = s.indexes.LoadOrStore(name, new(index))
	}
	return found.(*index)
}

// bank returns the bank that r sees. Only one that is known to be committed may be shared.
func (s *Store) bank(name string, r *Reader, committed bool) (*Bank, error) {
	shared := s.indexOf(name)
	shared.mu.Lock()
	defer shared.mu.Unlock()
	if shared.bank != nil && shared.bank.revision == r.BankRevision {
		return shared.bank, nil
	}
	bank, err := readBank(r)
	if err == nil && committed && (shared.bank == nil || shared.bank.revision < bank.revision) {
		shared.bank = bank
	}
	return bank, err
}
