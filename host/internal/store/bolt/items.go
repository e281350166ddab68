package bolt

import (
	"bytes"
	"context"
	"math"
	"time"

	"go.etcd.io/bbolt"

	"cogdiag/host/internal/items"
)

// expirySize is the bytes of the time, in milliseconds, that starts an item's value and its key among the expiries.
const expirySize = 8

func itemKey(kind, key string) []byte { return append(prefixOf(kind), key...) }

// decodeItem returns a copy of a stored item's value and expiry, and false if it is absent or has expired.
func decodeItem(stored []byte) (item items.Item, isThere bool) {
	if stored == nil {
		return item, false
	}
	if expires := numberOf(stored); expires != 0 {
		item.Expires = time.UnixMilli(int64(expires)).UTC()
		if time.Now().After(item.Expires) {
			return items.Item{}, false
		}
	}
	item.Value = bytes.Clone(stored[expirySize:])
	return item, true
}

// PutItem implements [items.Store].
func (s *Store) PutItem(ctx context.Context, item items.Item) error {
	return s.update(ctx, func(tx *bbolt.Tx) error { return putItem(tx, item) })
}

// AddItem implements [items.Store].
func (s *Store) AddItem(ctx context.Context, item items.Item) (added bool, err error) {
	err = s.update(ctx, func(tx *bbolt.Tx) error {
		_, isThere := decodeItem(tx.Bucket(itemsBucket).Get(itemKey(item.Kind, item.Key)))
		added = !isThere
		if isThere {
			return nil
		}
		return putItem(tx, item)
	})
	return added && err == nil, err
}

func putItem(tx *bbolt.Tx, item items.Item) error {
	if err := removeExpiredItems(tx); err != nil {
		return err
	}
	key := itemKey(item.Kind, item.Key)
	if err := removeItem(tx, key); err != nil {
		return err
	}
	expiry := numberKey(0)
	if !item.Expires.IsZero() {
		expiry = numberKey(int(item.Expires.UnixMilli()))
		if err := tx.Bucket(expiriesBucket).Put(append(bytes.Clone(expiry), key...), nil); err != nil {
			return err
		}
	}
	return tx.Bucket(itemsBucket).Put(key, append(expiry, item.Value...))
}

func removeItem(tx *bbolt.Tx, key []byte) error {
	stored := tx.Bucket(itemsBucket).Get(key)
	if stored == nil {
		return nil
	}
	expiryKey := append(bytes.Clone(stored[:expirySize]), key...)
	if err := tx.Bucket(expiriesBucket).Delete(expiryKey); err != nil {
		return err
	}
	return tx.Bucket(itemsBucket).Delete(key)
}

func removeExpiredItems(tx *bbolt.Tx) error {
	now := int(time.Now().UnixMilli())
	var expired [][]byte
	cursor := tx.Bucket(expiriesBucket).Cursor()
	for key, _ := cursor.First(); key != nil && numberOf(key) < now; key, _ = cursor.Next() {
		expired = append(expired, bytes.Clone(key[expirySize:]))
	}
	for _, key := range expired {
		if err := removeItem(tx, key); err != nil {
			return err
		}
	}
	return nil
}

// Item implements [items.Store].
func (s *Store) Item(ctx context.Context, kind, key string) ([]byte, error) {
	var item items.Item
	err := s.view(ctx, func(tx *bbolt.Tx) error {
		item, _ = decodeItem(tx.Bucket(itemsBucket).Get(itemKey(kind, key)))
		return nil
	})
	return item.Value, err
}

// Items implements [items.Store].
func (s *Store) Items(ctx context.Context, kind, prefix string) (found []items.Item, err error) {
	err = s.view(ctx, func(tx *bbolt.Tx) error {
		found = readItems(tx, itemKey(kind, prefix), itemKey(kind, prefix), math.MaxInt)
		return nil
	})
	return found, err
}

// readItems returns up to limit items from a key of the bucket on, as long as the keys have a prefix.
func readItems(tx *bbolt.Tx, start, prefix []byte, limit int) (found []items.Item) {
	cursor := tx.Bucket(itemsBucket).Cursor()
	key, stored := cursor.Seek(start)
	for ; key != nil && bytes.HasPrefix(key, prefix) && len(found) < limit; key, stored = cursor.Next() {
		if item, isThere := decodeItem(stored); isThere {
			kind, ownKey, _ := bytes.Cut(key, []byte{endOfID})
			item.Kind, item.Key = string(kind), string(ownKey)
			found = append(found, item)
		}
	}
	return found
}

// TakeItem implements [items.Store].
func (s *Store) TakeItem(ctx context.Context, kind, key string) ([]byte, error) {
	// Anyone may ask for a key that is not there, which must not cost a commit.
	value, err := s.Item(ctx, kind, key)
	if value == nil {
		return nil, err
	}
	var item items.Item
	err = s.update(ctx, func(tx *bbolt.Tx) error {
		item, _ = decodeItem(tx.Bucket(itemsBucket).Get(itemKey(kind, key)))
		return removeItem(tx, itemKey(kind, key))
	})
	if err != nil {
		return nil, err
	}
	return item.Value, nil
}

// RemoveItems implements [items.Store].
func (s *Store) RemoveItems(ctx context.Context, kind string, keys []string) error {
	return s.update(ctx, func(tx *bbolt.Tx) error {
		for _, key := range keys {
			if err := removeItem(tx, itemKey(kind, key)); err != nil {
				return err
			}
		}
		return nil
	})
}
