package store

import (
	"sync"
)

// index is what the readers of a dataset share. It follows from the file alone, and each reader brings it up to date.
type index struct {
	mu      sync.Mutex
	bank    *Bank
	journal *journal
}

func (s *Store) indexOf(name string) *index {
	found, ok := s.indexes.Load(name)
	if !ok {
		found, _ = s.indexes.LoadOrStore(name, new(index))
	}
	return found.(*index)
}

// bankAt returns the bank that r sees. A reader's is shared at once, so that the others wait for one reading.
func (i *index) bankAt(r *Reader) (bank *Bank, err error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.bank != nil && i.bank.revision == r.BankRevision {
		return i.bank, nil
	}
	if bank, err = readBank(r); err == nil && !r.bucket.Writable() {
		i.keepNewer(bank)
	}
	return bank, err
}

// share is for an editor's bank, once that has been committed: the revision of a change that is rolled back is used again.
func (i *index) share(bank *Bank) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.keepNewer(bank)
}

func (i *index) keepNewer(bank *Bank) {
	if i.bank == nil || i.bank.revision < bank.revision {
		i.bank = bank
	}
}

// journalAt returns the index of a revision. A reader who has been overtaken gets one of their own.
func (i *index) journalAt(revision uint64) *journal {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.journal != nil && i.journal.revision == revision {
		return i.journal
	}
	j := &journal{revision: revision, byStudent: map[string][]Response{}}
	if i.journal == nil || i.journal.revision < revision {
		i.journal = j
	}
	return j
}

// journal indexes one revision of a dataset's journal by student. It only grows.
type journal struct {
	revision uint64

	mu        sync.RWMutex
	last      int64
	byStudent map[string][]Response
}

func (j *journal) catchUp(r *Reader) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.last >= r.LastResponse {
		return
	}
	for student, response := range r.journalled(j.last) {
		j.byStudent[student] = append(j.byStudent[student], response)
	}
	j.last = r.LastResponse
}

// appendResponses leaves out what came after last, which a later reader has added.
func (j *journal) appendResponses(dst []Response, student string, last int64) []Response {
	j.mu.RLock()
	defer j.mu.RUnlock()
	for _, response := range j.byStudent[student] {
		if response.ID <= last {
			dst = append(dst, response)
		}
	}
	return dst
}
