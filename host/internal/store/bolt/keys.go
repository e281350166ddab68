package bolt

import (
	"context"

	"go.etcd.io/bbolt"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/store"
)

// PutKey implements [auth.Store].
func (s *Store) PutKey(ctx context.Context, by string, hash auth.Hash, key auth.Key) error {
	return s.update(ctx, func(tx *bbolt.Tx) error {
		keys, action := tx.Bucket(keysBucket), store.IssueKey
		if keys.Get(hash[:]) != nil {
			action = store.EditKey
		}
		if err := put(keys, hash[:], key); err != nil {
			return err
		}
		return audit(tx, store.KeyEvent(by, action, key))
	})
}

// RemoveKey implements [auth.Store].
func (s *Store) RemoveKey(ctx context.Context, by string, hash auth.Hash) error {
	return s.update(ctx, func(tx *bbolt.Tx) error {
		keys := tx.Bucket(keysBucket)
		key, _, err := get[auth.Key](keys, hash[:])
		if err != nil {
			return err
		}
		if err := keys.Delete(hash[:]); err != nil {
			return err
		}
		return audit(tx, store.KeyEvent(by, store.RevokeKey, key))
	})
}

// Keys implements [auth.Store].
func (s *Store) Keys(ctx context.Context) (keys map[auth.Hash]auth.Key, err error) {
	err = s.view(ctx, func(tx *bbolt.Tx) error {
		keys, err = readKeys(tx)
		return err
	})
	return keys, err
}

func readKeys(tx *bbolt.Tx) (map[auth.Hash]auth.Key, error) {
	keys, bucket := map[auth.Hash]auth.Key{}, tx.Bucket(keysBucket)
	return keys, bucket.ForEach(func(hash, _ []byte) (err error) {
		keys[auth.Hash(hash)], _, err = get[auth.Key](bucket, hash)
		return err
	})
}
