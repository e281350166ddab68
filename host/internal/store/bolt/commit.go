package bolt

import (
	"context"

	"go.etcd.io/bbolt"
)

// change is a write that waits for a commit.
type change func(*bbolt.Tx) error

// update commits apply, together with any changes that have queued up behind the commit before.
// apply may run twice, and only its last run counts. Unlike bbolt's own Batch, this never makes a lone writer wait.
func (s *Store) update(ctx context.Context, apply change) error {
	return s.writing.Commit(ctx, apply, s.commit)
}

// commit applies all of group or none.
func (s *Store) commit(group []change) error {
	committed := false
	defer func() { // A change may panic, too.
		if !committed {
			clear(s.editorsJournals)
		}
	}()
	err := s.db.Update(func(tx *bbolt.Tx) error {
		for _, apply := range group {
			if err := apply(tx); err != nil {
				return err
			}
		}
		return nil
	})
	committed = err == nil
	return err
}
