package store

import (
	"bytes"

	bolt "go.etcd.io/bbolt"
)

// AddKey keeps the hash of a key.
func (s *Store) AddKey(hash []byte) error {
	return s.db.Update(func(tx *bolt.Tx) error { return tx.Bucket(keysBucket).Put(hash, nil) })
}

// Keys returns the hash of every key.
func (s *Store) Keys() (hashes [][]byte, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		return tx.Bucket(keysBucket).ForEach(func(hash, _ []byte) error {
			hashes = append(hashes, bytes.Clone(hash))
			return nil
		})
	})
	return hashes, err
}
