// Package items describes the small values that belong to a server and not to a dataset, such as sessions.
//
// They are kept in the store, so they outlive a restart and hold for all the servers that share it. A feature that
// needs to keep such a value picks a kind of its own, and needs no change to any store.
package items

import (
	"context"
	"time"
)

// Item is a value under a key.
type Item struct {
	// Kind keeps one feature's items apart from another's. It is a short word, and Key is any UTF-8 text.
	Kind, Key string
	// Value is never empty.
	Value []byte
	// Expires is when the item stops being there, to the millisecond, or the zero time for never.
	Expires time.Time
}

// Store keeps items. An item that has expired counts as absent, and is removed by a later write.
// No method adds to the audit trail.
type Store interface {
	// PutItem adds an item, or replaces the one with the same kind and key.
	PutItem(ctx context.Context, item Item) error
	// AddItem adds an item only if its key is free. Of several callers at once, one is told true.
	AddItem(ctx context.Context, item Item) (added bool, err error)
	// Item returns the value under a key, or nil if there is none.
	Item(ctx context.Context, kind, key string) ([]byte, error)
	// Items returns the items of one kind whose keys start with prefix, in order of key.
	Items(ctx context.Context, kind, prefix string) ([]Item, error)
	// TakeItem removes an item and returns its value, or nil if there is none. Of several callers at once, one gets it.
	TakeItem(ctx context.Context, kind, key string) ([]byte, error)
	// RemoveItems removes those of the keys' items that are there, in one commit.
	RemoveItems(ctx context.Context, kind string, keys []string) error
}
