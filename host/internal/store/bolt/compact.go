package bolt

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"go.etcd.io/bbolt"

	"cogdiag/host/internal/message"
)

const (
	draftPattern = "draft-*.db"
	// copyStep bounds the bytes in one transaction of a copy, and with them its memory.
	copyStep = 16 << 20
)

var residueKey = []byte("residue")

// markResidue notes that deleted data may be in the file's free pages.
func markResidue(tx *bbolt.Tx) error { return tx.Bucket(metaBucket).Put(residueKey, []byte("yes")) }

// HasResidue implements [store.Store].
func (s *Store) HasResidue(ctx context.Context) (has bool, err error) {
	err = s.view(ctx, func(tx *bbolt.Tx) error {
		has = tx.Bucket(metaBucket).Get(residueKey) != nil
		return nil
	})
	return has, err
}

func newDraft(dir string) (*os.File, error) { return os.CreateTemp(dir, draftPattern) }

// removeDrafts removes the copies that a killed process left, which may hold students who have since been erased.
func removeDrafts(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if isDraft, _ := filepath.Match(draftPattern, entry.Name()); isDraft {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// copyLive writes what has not been deleted to a new file in the store's folder, and returns that open.
// The caller holds copying.
func (s *Store) copyLive() (*bbolt.DB, error) {
	draft, err := newDraft(s.dir)
	if err != nil {
		return nil, err
	}
	_ = draft.Close() // Nothing was written.
	db, err := openFile(draft.Name())
	if err != nil {
		return nil, errors.Join(err, os.Remove(draft.Name()))
	}
	db.NoSync = true
	err = bbolt.Compact(db, s.db, copyStep)
	db.NoSync = false
	if err == nil {
		err = db.Update(func(tx *bbolt.Tx) error { return tx.Bucket(metaBucket).Delete(residueKey) })
	}
	if err != nil {
		return nil, errors.Join(err, discard(db))
	}
	return db, nil
}

func discard(draft *bbolt.DB) error {
	path := draft.Path()
	return errors.Join(draft.Close(), os.Remove(path))
}

// Compact replaces the file by a copy of what has not been deleted. Reads go on meanwhile, and writes wait.
// If it fails, the store is as it was.
func (s *Store) Compact(context.Context) (warnings []message.Message, err error) {
	s.copying.Lock()
	defer s.copying.Unlock()
	s.writing.Lock()
	defer s.writing.Unlock()
	fresh, err := s.copyLive()
	if err != nil {
		return nil, fmt.Errorf("compacting the store: %w", err)
	}
	// The copy stays open, so the store is never without its lock.
	if err := os.Rename(fresh.Path(), filepath.Join(s.dir, fileName)); err != nil {
		return nil, fmt.Errorf("compacting the store: %w", errors.Join(err, discard(fresh)))
	}
	s.swapping.Lock()
	old := s.db
	s.db = fresh
	s.swapping.Unlock()
	return nil, errors.Join(syncFolder(s.dir), old.Close())
}

func syncFolder(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
