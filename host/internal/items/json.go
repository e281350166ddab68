package items

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"
)

// Never is when an item expires that is kept for good.
var Never time.Time

// Of returns an item that holds a value as JSON.
func Of(kind, key string, value any, expires time.Time) (Item, error) {
	encoded, err := json.Marshal(value)
	return Item{Kind: kind, Key: key, Value: encoded, Expires: expires}, err
}

// Put stores a value as JSON, in place of any under that kind and key.
func Put(ctx context.Context, into Store, kind, key string, value any, expires time.Time) error {
	item, err := Of(kind, key, value, expires)
	if err != nil {
		return err
	}
	return into.PutItem(ctx, item)
}

// Get decodes the value under a key. If there is none, it returns the zero value and false.
func Get[T any](ctx context.Context, from Store, kind, key string) (value T, found bool, err error) {
	encoded, err := from.Item(ctx, kind, key)
	if err != nil || encoded == nil {
		return value, false, err
	}
	err = json.Unmarshal(encoded, &value)
	return value, err == nil, err
}

// All decodes the values of one kind whose keys start with prefix, in order of key.
func All[T any](ctx context.Context, from Store, kind, prefix string) ([]T, error) {
	stored, err := from.Items(ctx, kind, prefix)
	if err != nil {
		return nil, err
	}
	values := make([]T, len(stored))
	for i, item := range stored {
		if err := json.Unmarshal(item.Value, &values[i]); err != nil {
			return nil, err
		}
	}
	return values, nil
}
