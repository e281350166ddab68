// Package store keeps a server's models and keys in one bbolt file, and is the only package that imports bbolt.
//
// One process owns a store. A change is on disk, whole, before its method returns. No transaction outlives a method,
// and nothing that is returned points into the file.
//
// The buckets:
//
//	meta                format -> the format version
//	keys                hash of a key -> nothing
//	models/NAME         version number -> Version, as JSON
//	blobs/SHA-256       chunk number -> part of a model's file
//
// Files are kept apart from small records and in chunks, because bbolt rewrites a value with its neighbours.
// They are named by their own checksum, because bbolt has none for values.
package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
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

var (
	metaBucket   = []byte("meta")
	keysBucket   = []byte("keys")
	modelsBucket = []byte("models")
	blobsBucket  = []byte("blobs")
	formatKey    = []byte("format")
)

// Store is an open store. It is safe for concurrent use.
type Store struct {
	db *bolt.DB
}

// Open opens the store in dir, making both if need be. It refuses a store of another format, untouched.
func Open(dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("making the store's folder: %w", err)
	}
	path := filepath.Join(dir, fileName)
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: lockTimeout, InitialMmapSize: initialMapSize})
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, fmt.Errorf("%s is in use by another process; stop that, or choose another folder", path)
	case err != nil:
		return nil, fmt.Errorf("%s cannot be opened as a store: %w; restore it, or choose another folder", path, err)
	}
	if err := prepare(db); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return &Store{db}, nil
}

// prepare checks the format of a file that has been used, and lays out one that has not.
func prepare(db *bolt.DB) error {
	current := strconv.Itoa(formatVersion)
	return db.Update(func(tx *bolt.Tx) error {
		if first, _ := tx.Cursor().First(); first != nil {
			meta := tx.Bucket(metaBucket)
			if meta == nil || meta.Get(formatKey) == nil {
				return errors.New("this is not a cogdiag store; choose another folder")
			}
			if format := string(meta.Get(formatKey)); format != current {
				return fmt.Errorf("the store has format %s, and this cogdiag reads format %s; upgrade cogdiag", format, current)
			}
		}
		for _, name := range [][]byte{metaBucket, keysBucket, modelsBucket, blobsBucket} {
			if _, err := tx.CreateBucketIfNotExists(name); err != nil {
				return err
			}
		}
		return tx.Bucket(metaBucket).Put(formatKey, []byte(current))
	})
}

// Close releases the file.
func (s *Store) Close() error { return s.db.Close() }

// numberKey returns a key that sorts as its number does.
func numberKey(number int) []byte { return binary.BigEndian.AppendUint64(nil, uint64(number)) }
