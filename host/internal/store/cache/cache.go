// Package cache keeps values that were slow or costly to get, such as a provider's embeddings, in a bbolt file.
package cache

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// cacheLockTimeout is far longer than any one use of the cache, so it ends only a wait for a stopped process.
const cacheLockTimeout = 30 * time.Second

var errUnchanged = errors.New("nothing changed")

// Cache is a file apart from any store. Many processes may share it,
// because each call holds the file only while it runs. A value that has been damaged counts as missing.
// A nil Cache keeps nothing.
type Cache struct {
	path string
	// mu spares this process's own calls from polling the file's lock.
	mu sync.RWMutex
}

// New returns the cache in a file, which is made when something is first put in it.
func New(path string) *Cache { return &Cache{path: path} }

// Get returns the value of each key in a bucket, and nil for those that it lacks.
func (c *Cache) Get(bucket string, keys [][]byte) ([][]byte, error) {
	values := make([][]byte, len(keys))
	return values, c.transact(false, func(tx *bolt.Tx) error {
		if b := tx.Bucket([]byte(bucket)); b != nil {
			for i, key := range keys {
				values[i] = unseal(b.Get(key))
			}
		}
		return nil
	})
}

// Add stores values under their keys. Where another process got there first, it keeps that value and puts it
// in values, so that all agree from then on.
func (c *Cache) Add(bucket string, keys, values [][]byte) error {
	return c.transact(true, func(tx *bolt.Tx) error {
		b, err := tx.CreateBucketIfNotExists([]byte(bucket))
		for i := 0; i < len(keys) && err == nil; i++ {
			if earlier := unseal(b.Get(keys[i])); earlier != nil {
				values[i] = earlier
			} else {
				err = b.Put(keys[i], seal(values[i]))
			}
		}
		return err
	})
}

// Put stores a value in place of any that the key has.
func (c *Cache) Put(bucket string, key, value []byte) error {
	return c.transact(true, func(tx *bolt.Tx) error {
		b, err := tx.CreateBucketIfNotExists([]byte(bucket))
		if err != nil {
			return err
		}
		if bytes.Equal(unseal(b.Get(key)), value) {
			return errUnchanged
		}
		return b.Put(key, seal(value))
	})
}

// Intern returns the first value in a bucket that is alike. If there is none, it adds value and returns that.
func (c *Cache) Intern(bucket string, value []byte, alike func(earlier []byte) bool) ([]byte, error) {
	err := c.transact(true, func(tx *bolt.Tx) error {
		b, err := tx.CreateBucketIfNotExists([]byte(bucket))
		if err != nil {
			return err
		}
		count, cursor := 0, b.Cursor()
		for key, sealed := cursor.First(); key != nil; key, sealed = cursor.Next() {
			if earlier := unseal(sealed); earlier != nil && alike(earlier) {
				value = earlier
				return errUnchanged // That spares a commit.
			}
			count++
		}
		return b.Put(binary.BigEndian.AppendUint64(nil, uint64(count)), seal(value))
	})
	return value, err
}

func (c *Cache) transact(write bool, run func(*bolt.Tx) error) error {
	if c == nil {
		return nil
	}
	lock := c.mu.RLocker()
	if write {
		lock = &c.mu
	}
	lock.Lock()
	defer lock.Unlock()
	switch err := useFile(c.path, write, run); {
	case err == nil, errors.Is(err, errUnchanged):
		return nil
	case errors.Is(err, bolterrors.ErrTimeout):
		return fmt.Errorf("the cache %s is held by another process; end that, or let it continue", c.path)
	default:
		return fmt.Errorf("the cache %s cannot be used (%w); delete it, or "+
			"set cache in the configuration to another file",
			c.path, err)
	}
}

func useFile(path string, write bool, run func(*bolt.Tx) error) (err error) {
	if write {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
	} else if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return nil
	}
	// bbolt panics at a damaged page, and faults at one that lies past the end of the file.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = errors.New("it is damaged")
		}
	}()
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: cacheLockTimeout, ReadOnly: !write})
	if err != nil {
		return err
	}
	defer db.Close()
	if write {
		return db.Update(run)
	}
	return db.View(run)
}

// seal puts a checksum before a value.
func seal(value []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(value)), value...)
}

// unseal returns a copy of the value, or nil if it is missing or does not match its checksum.
func unseal(sealed []byte) []byte {
	if len(sealed) < crc32.Size || binary.LittleEndian.Uint32(sealed) != crc32.ChecksumIEEE(sealed[crc32.Size:]) {
		return nil
	}
	return bytes.Clone(sealed[crc32.Size:])
}
