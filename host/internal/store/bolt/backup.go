package bolt

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"go.etcd.io/bbolt"

	"cogdiag/host/internal/store"
	"cogdiag/host/internal/store/packed"
)

// A backup is a store's file in gzip, whose checksum tells a damaged one. Every kind of store has this form.

// Backup writes the store as it is now, without anything that has been deleted. Reads and writes go on meanwhile.
func (s *Store) Backup(_ context.Context, out io.Writer) (err error) {
	s.copying.Lock()
	draft, err := s.copyLive()
	s.copying.Unlock()
	if err != nil {
		return fmt.Errorf("copying the store: %w", err)
	}
	defer func() { err = errors.Join(err, discard(draft)) }()
	return compress(out, draft)
}

func compress(out io.Writer, db *bbolt.DB) error {
	compressed, _ := gzip.NewWriterLevel(out, gzip.BestSpeed) // The level is valid.
	err := db.View(func(tx *bbolt.Tx) error {
		_, err := tx.WriteTo(compressed)
		return err
	})
	if err != nil {
		return err
	}
	return compressed.Close()
}

// WriteBackup writes the backup of what fill copies from a store of another kind. It needs room for that in dir.
func WriteBackup(ctx context.Context, dir string, out io.Writer, fill func(store.CopyTarget) error) error {
	s, err := openScratch(dir, nil)
	if err != nil {
		return fmt.Errorf("making a file to copy the store into: %w", err)
	}
	defer s.Close()
	if err := fill(target{ctx, s}); err != nil {
		return err
	}
	return compress(out, s.db)
}

// ReadBackup calls read with the store in a backup of any format. It needs room for that in dir.
func ReadBackup(ctx context.Context, dir string, backup io.Reader, read func(store.CopySource) error) error {
	s, err := openScratch(dir, backup)
	if err != nil {
		return err
	}
	defer s.Close()
	return s.view(ctx, func(tx *bbolt.Tx) error { return read(source{ctx, s, tx}) })
}

// openScratch returns a store that is empty, or else holds a backup. Its file has no name, so that no copy of the
// students is left behind if the process is killed.
func openScratch(dir string, backup io.Reader) (*Store, error) {
	file, err := newDraft(dir)
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	if backup != nil {
		if err := decompress(file, backup); err != nil {
			return nil, errors.Join(err, file.Close())
		}
	}
	settings := options(func(string, int, os.FileMode) (*os.File, error) { return file, nil })
	settings.NoSync = true
	db, err := bbolt.Open(file.Name(), 0o600, settings)
	if err != nil && backup != nil {
		return nil, holdsNoStore(err)
	}
	if err != nil {
		return nil, err
	}
	if backup != nil {
		err = db.View(checkBackup)
	}
	if err == nil {
		err = prepare(db)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Store{db: db, editorsJournals: map[string]*packed.Journal{}}, nil
}

// Restore makes a store in dir from a backup. It never replaces a store, and makes none from a damaged backup.
func Restore(dir string, backup io.Reader) error {
	path := filepath.Join(dir, fileName)
	if Exists(dir) {
		return fmt.Errorf("%s exists; restore into a new folder, or move it away", path)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, err := newDraft(dir)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(decompress(draft, backup), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	db, err := openFile(draft.Name())
	if err != nil {
		return holdsNoStore(err)
	}
	if err := errors.Join(db.View(checkBackup), db.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	return syncFolder(dir)
}

func decompress(to *os.File, backup io.Reader) error {
	unpacked, err := gzip.NewReader(backup)
	if err != nil {
		return errors.New("this is not a cogdiag backup; give a file that was made as one")
	}
	if _, err := io.Copy(to, unpacked); err != nil {
		return fmt.Errorf("unpacking the backup: %w; if it is damaged or cut short, use another", err)
	}
	return nil
}

func holdsNoStore(cause error) error {
	return fmt.Errorf("the backup holds no store: %w; use another", cause)
}

func checkBackup(tx *bbolt.Tx) error {
	format, err := formatOf(tx)
	if err == nil && format == 0 {
		return errors.New("the backup holds no store; use another")
	}
	return err
}
