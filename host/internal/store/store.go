package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const (
	fileName      = "cogdiag.db"
	formatVersion = 1
	lockTimeout   = time.Second
	// A writer that outgrows the memory map waits for every reader, so the map starts large. It costs only address space.
	initialMapSize = 1 << 30
)

// ErrNotFound is wrapped by the error for a name or id that nothing has.
var ErrNotFound = errors.New("not found")

// ErrConflict is wrapped by the error for a change that the store's present state rules out.
var ErrConflict = errors.New("conflict")

var (
	metaBucket       = []byte("meta")
	auditBucket      = []byte("audit")
	keysBucket       = []byte("keys")
	jobsBucket       = []byte("jobs")
	modelsBucket     = []byte("models")
	promotionsBucket = []byte("promotions")
	blobsBucket      = []byte("blobs")
	receiptsBucket   = []byte("receipts")
	datasetsBucket   = []byte("datasets")
	formatKey        = []byte("format")
)

// Store is an open store. It is safe for concurrent use.
type Store struct {
	dir string
	// copying is held by a backup or a compaction, and is taken before writing.
	copying sync.Mutex
	// swapping is held by readers, and by a compaction while it replaces db.
	swapping sync.RWMutex
	// writing is held by whoever commits or compacts.
	writing sync.Mutex
	db      *bolt.DB

	queueing sync.Mutex
	queue    []*change
	// indexes maps the name of a dataset to its *index.
	indexes sync.Map
}

// Open opens the store in dir, making both if need be. It refuses a store of another format, untouched.
func Open(dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("making the store's folder: %w", err)
	}
	path := filepath.Join(dir, fileName)
	db, err := openFile(path)
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, fmt.Errorf("%s is in use by another process; stop that, or choose another folder", path)
	case err != nil:
		return nil, fmt.Errorf("%s cannot be opened as a store: %w; restore it, or choose another folder", path, err)
	}
	if err := prepare(db); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	removeDrafts(dir)
	return &Store{dir: dir, db: db}, nil
}

// Exists reports whether dir has a store's file.
func Exists(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, fileName))
	return err == nil
}

func openFile(path string) (*bolt.DB, error) {
	return bolt.Open(path, 0o600, &bolt.Options{Timeout: lockTimeout, InitialMmapSize: initialMapSize, FreelistType: bolt.FreelistMapType})
}

// prepare lays out a file that has not been used, and only reads one that has, so that it opens on a full disk.
func prepare(db *bolt.DB) error {
	var unused bool
	err := db.View(func(tx *bolt.Tx) error {
		if first, _ := tx.Cursor().First(); first != nil {
			return checkFormat(tx)
		}
		unused = true
		return nil
	})
	if !unused {
		return err
	}
	return db.Update(func(tx *bolt.Tx) error {
		err := createBuckets(tx.CreateBucket,
			metaBucket, auditBucket, keysBucket, jobsBucket, modelsBucket, promotionsBucket, blobsBucket, receiptsBucket, datasetsBucket)
		if err != nil {
			return err
		}
		return tx.Bucket(metaBucket).Put(formatKey, []byte(strconv.Itoa(formatVersion)))
	})
}

func checkFormat(tx *bolt.Tx) error {
	meta := tx.Bucket(metaBucket)
	if meta == nil || meta.Get(formatKey) == nil {
		return errors.New("this is not a cogdiag store; choose another")
	}
	if format := string(meta.Get(formatKey)); format != strconv.Itoa(formatVersion) {
		return fmt.Errorf("the store has format %s, and this cogdiag reads format %d; upgrade cogdiag", format, formatVersion)
	}
	return nil
}

// Close waits for what is under way, and releases the file.
func (s *Store) Close() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.db.Close()
}

// Check reports whether the store can be read.
func (s *Store) Check() error { return s.view(checkFormat) }

func (s *Store) view(read func(*bolt.Tx) error) error {
	s.swapping.RLock()
	defer s.swapping.RUnlock()
	return s.db.View(read)
}
