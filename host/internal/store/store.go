package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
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
	// committedRevision is the last revision of any dataset before the commit that is under way.
	committedRevision uint64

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

// change is a write that waits for a commit.
type change struct {
	apply func(*bolt.Tx) error
	err   error
}

var errAbandoned = errors.New("another change in the same commit panicked")

// update commits apply, together with any changes that have queued up behind the commit before.
// apply may run twice, and only its last run counts. Unlike bbolt's own Batch, this never makes a lone writer wait.
func (s *Store) update(apply func(*bolt.Tx) error) error {
	own := &change{apply, errAbandoned}
	s.queueing.Lock()
	s.queue = append(s.queue, own)
	s.queueing.Unlock()

	s.writing.Lock()
	defer s.writing.Unlock()
	s.queueing.Lock()
	var group []*change
	if slices.Contains(s.queue, own) {
		group, s.queue = s.queue, nil
	}
	s.queueing.Unlock()
	if len(group) > 0 && s.commit(group...) != nil && len(group) > 1 {
		for _, alone := range group {
			_ = s.commit(alone) // The change has its error.
		}
	}
	return own.err
}

// commit applies all of group or none, and gives each change the outcome.
func (s *Store) commit(group ...*change) error {
	err := s.db.Update(func(tx *bolt.Tx) error {
		s.committedRevision = tx.Bucket(datasetsBucket).Sequence()
		for _, c := range group {
			if err := c.apply(tx); err != nil {
				return err
			}
		}
		return nil
	})
	for _, c := range group {
		c.err = err
	}
	return err
}

func createBuckets(create func(name []byte) (*bolt.Bucket, error), names ...[]byte) error {
	for _, name := range names {
		if _, err := create(name); err != nil {
			return err
		}
	}
	return nil
}

// numberKey returns a key that sorts as its number does.
func numberKey(number int) []byte { return binary.BigEndian.AppendUint64(nil, uint64(number)) }

func put(bucket *bolt.Bucket, key []byte, record any) error {
	value, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return bucket.Put(key, value)
}

// get returns the zero record for a key that is absent.
func get[T any](bucket *bolt.Bucket, key []byte) (record T, found bool, err error) {
	value := bucket.Get(key)
	if value == nil {
		return record, false, nil
	}
	err = json.Unmarshal(value, &record)
	return record, true, err
}

// all returns a bucket's records in order of key.
func all[T any](bucket *bolt.Bucket) (records []T, err error) {
	err = bucket.ForEach(func(_, value []byte) error {
		records = append(records, *new(T))
		return json.Unmarshal(value, &records[len(records)-1])
	})
	return records, err
}
