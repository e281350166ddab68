package bolt

import "cogdiag/host/internal/store/packed"

func (s *Store) sharedBy(name string) *packed.Shared {
	found, ok := s.shared.Load(name)
	if !ok {
		found, _ = s.shared.LoadOrStore(name, new(packed.Shared))
	}
	return found.(*packed.Shared)
}

// editorsJournalAt returns the index of a revision for whoever is writing. It may have entries that are not committed,
// so it is kept from the readers, and dropped when a commit fails.
func (s *Store) editorsJournalAt(name string, revision uint64) *packed.Journal {
	index := s.editorsJournals[name]
	if index == nil || index.Revision != revision {
		index = packed.NewJournal(revision)
		s.editorsJournals[name] = index
	}
	return index
}
