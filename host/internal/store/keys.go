package store

import (
	"fmt"

	bolt "go.etcd.io/bbolt"

	"cogdiag/host/internal/auth"
)

// AddKey implements [auth.Store].
func (s *Store) AddKey(by string, hash auth.Hash, key auth.Key) error {
	return s.update(func(tx *bolt.Tx) error {
		if err := put(tx.Bucket(keysBucket), hash[:], key); err != nil {
			return err
		}
		return audit(tx, Event{Key: by, Action: "issue-key", Detail: describeKey(key)})
	})
}

// RemoveKey implements [auth.Store].
func (s *Store) RemoveKey(by string, hash auth.Hash) error {
	return s.update(func(tx *bolt.Tx) error {
		key, _, err := get[auth.Key](tx.Bucket(keysBucket), hash[:])
		if err != nil {
			return err
		}
		if err := tx.Bucket(keysBucket).Delete(hash[:]); err != nil {
			return err
		}
		return audit(tx, Event{Key: by, Action: "revoke-key", Detail: describeKey(key)})
	})
}

func describeKey(key auth.Key) string {
	return fmt.Sprintf("%s key %s for %q", key.Role, key.ID, key.Name)
}

// Keys implements [auth.Store].
func (s *Store) Keys() (map[auth.Hash]auth.Key, error) {
	keys := map[auth.Hash]auth.Key{}
	return keys, s.view(func(tx *bolt.Tx) error {
		bucket := tx.Bucket(keysBucket)
		return bucket.ForEach(func(hash, _ []byte) (err error) {
			keys[auth.Hash(hash)], _, err = get[auth.Key](bucket, hash)
			return err
		})
	})
}
