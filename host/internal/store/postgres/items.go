package postgres

import (
	"bytes"
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"cogdiag/host/internal/items"
	"cogdiag/host/internal/store"
)

// An item's expiry was worked out by a server's clock, so it is compared with that and not with the database's.
const (
	upsertItem = `
		INSERT INTO items VALUES ($1, $2, $3, $4)
		ON CONFLICT (kind, key) DO UPDATE SET value = $3, expires = $4`
	selectItems = `SELECT kind, key, value, expires FROM items WHERE (expires < $1) IS NOT TRUE `
)

func expiryOf(item items.Item) pgtype.Timestamptz {
	return pgtype.Timestamptz{Time: item.Expires.Truncate(time.Millisecond), Valid: !item.Expires.IsZero()}
}

// PutItem implements [items.Store].
func (s *Store) PutItem(ctx context.Context, item items.Item) error {
	return s.write(ctx, func(tx *session) error {
		tx.putItem(item)
		return nil
	})
}

func (db *session) putItem(item items.Item) {
	db.queue(upsertItem, item.Kind, item.Key, item.Value, expiryOf(item))
}

// AddItem implements [items.Store].
func (s *Store) AddItem(ctx context.Context, item items.Item) (added bool, err error) {
	err = s.write(ctx, func(tx *session) error {
		added, err = one[bool](tx, upsertItem+` WHERE items.expires < $5 RETURNING true`,
			item.Kind, item.Key, item.Value, expiryOf(item), time.Now())
		return err
	})
	return added && err == nil, err
}

// Item implements [items.Store].
func (s *Store) Item(ctx context.Context, kind, key string) ([]byte, error) {
	found, err := s.itemsBetween(ctx, kind, key, key+"\x00")
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return found[0].Value, nil
}

// Items implements [items.Store].
func (s *Store) Items(ctx context.Context, kind, prefix string) ([]items.Item, error) {
	from, to := store.Span{Prefix: prefix}.Bounds()
	return s.itemsBetween(ctx, kind, from, to)
}

func (s *Store) itemsBetween(ctx context.Context, kind, from, to string) (found []items.Item, err error) {
	err = s.use(ctx, func(db *session) error {
		found, err = db.items(selectItems+`AND kind = $2 AND key >= $3 AND key < $4 ORDER BY key`,
			time.Now(), kind, from, to)
		return err
	})
	return found, err
}

func (db *session) items(sql string, args ...any) (found []items.Item, err error) {
	forEachRow(db.queue(sql, args...), func(row pgx.Rows) error {
		raw := row.RawValues()
		item := items.Item{Kind: string(raw[0]), Key: string(raw[1]), Value: bytes.Clone(raw[2])}
		var expires pgtype.Timestamptz
		err := row.Scan(nil, nil, nil, &expires)
		item.Expires = expires.Time.UTC()
		found = append(found, item)
		return err
	})
	err = db.send()
	return found, err
}

// TakeItem implements [items.Store].
func (s *Store) TakeItem(ctx context.Context, kind, key string) ([]byte, error) {
	// Anyone may ask for a key that is not there, which must not cost a commit.
	value, err := s.Item(ctx, kind, key)
	if value == nil {
		return nil, err
	}
	err = s.write(ctx, func(tx *session) error {
		value, err = one[[]byte](tx, `
			DELETE FROM items WHERE kind = $1 AND key = $2 AND (expires < $3) IS NOT TRUE RETURNING value`,
			kind, key, time.Now())
		return err
	})
	if err != nil {
		return nil, err
	}
	return value, nil
}

// RemoveItems implements [items.Store].
func (s *Store) RemoveItems(ctx context.Context, kind string, keys []string) error {
	return s.write(ctx, func(tx *session) error {
		tx.queue(`DELETE FROM items WHERE kind = $1 AND key = ANY ($2)`, kind, keys)
		return nil
	})
}
