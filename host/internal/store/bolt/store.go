package bolt

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"cogdiag/host/internal/store"
	"cogdiag/host/internal/store/commits"
	"cogdiag/host/internal/store/packed"
)

const (
	fileName    = "cogdiag.db"
	lockTimeout = time.Second
	// A writer that outgrows the memory map waits for every reader, so the map starts large.
	// It costs only address space.
	initialMapSize = 1 << 30
)

// Store is an open store.
type Store struct {
	dir string

	// copying is held by a backup or a compaction, and is taken before writing.
	copying sync.Mutex
	// swapping is held by readers, and by a compaction while it replaces db.
	swapping sync.RWMutex
	// writing is locked by whoever commits or compacts, and guards editorsJournals.
	writing         commits.Queue[change]
	db              *bbolt.DB
	editorsJournals map[string]*packed.Journal

	// shared maps the name of a dataset to its *packed.Shared.
	shared sync.Map
}

var _ store.Store = (*Store)(nil)

// Open opens the store in dir, making both if need be. It migrates an older format, and refuses a newer one untouched.
func Open(dir string) (*Store, error) { return openWith(dir, prepare) }

// OpenToBackUp leaves a store in the format that it has, and its backups have that format too. The release that wrote
// the store can then still read both, so a backup is a way back from an upgrade whichever release takes it.
func OpenToBackUp(dir string) (store.BackupSource, error) {
	s, err := openWith(dir, prepareIfUnused)
	if err != nil {
		return nil, err
	}
	return s, nil
}

func openWith(dir string, makeReady func(*bbolt.DB) error) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("making the store's folder: %w", err)
	}
	path := filepath.Join(dir, fileName)
	db, err := openFile(path)
	switch {
	case errors.Is(err, bolterrors.ErrTimeout), errors.Is(err, errReplaced):
		return nil, fmt.Errorf("%s is in use by another process; stop that, or choose another folder", path)
	case err != nil:
		return nil, fmt.Errorf("%s cannot be opened as a store: %w; restore it, or choose another folder", path, err)
	}
	if err := makeReady(db); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	removeDrafts(dir)
	return &Store{dir: dir, db: db, editorsJournals: map[string]*packed.Journal{}}, nil
}

// Exists reports whether dir has a store's file.
func Exists(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, fileName))
	return err == nil
}

func options(open func(name string, flag int, mode fs.FileMode) (*os.File, error)) *bbolt.Options {
	return &bbolt.Options{
		Timeout: lockTimeout, InitialMmapSize: initialMapSize, FreelistType: bbolt.FreelistMapType, OpenFile: open,
	}
}

var errReplaced = errors.New("the file was replaced while its lock was awaited")

// openFile locks the file that is at path. A compaction frees the lock of the file that it has replaced, and whoever
// got that one would write where nobody will ever read.
func openFile(path string) (*bbolt.DB, error) {
	var file *os.File
	db, err := bbolt.Open(path, 0o600, options(func(name string, flag int, mode fs.FileMode) (_ *os.File, err error) {
		file, err = os.OpenFile(name, flag, mode)
		return file, err
	}))
	if err != nil {
		return nil, err
	}
	locked, lockedErr := file.Stat()
	named, namedErr := os.Stat(path)
	if err = errors.Join(lockedErr, namedErr); err == nil && !os.SameFile(locked, named) {
		err = errReplaced
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Close implements [store.Store].
func (s *Store) Close() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.db.Close()
}

// Check implements [store.Store].
func (s *Store) Check(ctx context.Context) error {
	return s.view(ctx, func(tx *bbolt.Tx) error {
		_, err := formatOf(tx)
		return err
	})
}

func (s *Store) view(ctx context.Context, read func(*bbolt.Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.swapping.RLock()
	defer s.swapping.RUnlock()
	return s.db.View(read)
}
