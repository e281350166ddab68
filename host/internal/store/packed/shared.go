package packed

import "sync"

// Shared is what the readers of a dataset have in common. It follows from what is stored alone, and each reader brings
// it up to date. Its zero value is ready to use.
type Shared struct {
	mu      sync.Mutex
	bank    *Bank
	journal *Journal
}

// BankAt returns the bank of a revision that has been committed. If it must be read, other readers wait for that.
func (s *Shared) BankAt(revision uint64, read func() (*Bank, error)) (*Bank, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bank != nil && s.bank.revision == revision {
		return s.bank, nil
	}
	bank, err := read()
	if err == nil {
		s.keepNewer(bank)
	}
	return bank, err
}

// Known returns the bank of a revision, or nil if it would have to be read.
func (s *Shared) Known(revision uint64) *Bank {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bank != nil && s.bank.revision == revision {
		return s.bank
	}
	return nil
}

// Share is for an editor's bank, once that has been committed.
func (s *Shared) Share(committed *Bank) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.keepNewer(committed)
}

func (s *Shared) keepNewer(bank *Bank) {
	if s.bank == nil || s.bank.revision < bank.revision {
		s.bank = bank
	}
}

// JournalAt returns the index of a revision. A reader who has been overtaken gets one of their own.
func (s *Shared) JournalAt(revision uint64) *Journal {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.journal != nil && s.journal.Revision == revision {
		return s.journal
	}
	index := NewJournal(revision)
	if s.journal == nil || s.journal.Revision < revision {
		s.journal = index
	}
	return index
}
