package cache

import (
	"context"
	"encoding/hex"
	"time"

	"cogdiag/host/internal/items"
)

const (
	sharedKind = "cache"
	// sharedTimeout bounds the wait for one value.
	sharedTimeout = 5 * time.Second
)

// Shared keeps values in a store, so that all the servers of that store get the same ones.
// It takes a query for each value, so it suits few of them.
type Shared struct{ Store items.Store }

func sharedKey(bucket string, key []byte) string { return bucket + "/" + hex.EncodeToString(key) }

// Get is [Cache.Get].
func (c Shared) Get(bucket string, keys [][]byte) ([][]byte, error) {
	values := make([][]byte, len(keys))
	for i, key := range keys {
		sealed, err := c.get(sharedKey(bucket, key))
		if err != nil {
			return values, err
		}
		values[i] = unseal(sealed)
	}
	return values, nil
}

func (c Shared) get(key string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), sharedTimeout)
	defer cancel()
	return c.Store.Item(ctx, sharedKind, key)
}

// Add is [Cache.Add].
func (c Shared) Add(bucket string, keys, values [][]byte) error {
	for i, key := range keys {
		item := items.Item{Kind: sharedKind, Key: sharedKey(bucket, key), Value: seal(values[i])}
		ctx, cancel := context.WithTimeout(context.Background(), sharedTimeout)
		isFirst, err := c.Store.AddItem(ctx, item)
		cancel()
		if err == nil && !isFirst {
			item.Value, err = c.get(item.Key)
		}
		if err != nil {
			return err
		}
		if kept := unseal(item.Value); kept != nil {
			values[i] = kept
		}
	}
	return nil
}
