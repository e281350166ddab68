package postgres

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/store"
)

// PutKey implements [auth.Store].
func (s *Store) PutKey(ctx context.Context, by string, hash auth.Hash, key auth.Key) error {
	return s.write(ctx, func(tx *session) error {
		exists, err := one[bool](tx, `SELECT true FROM keys WHERE hash = $1 FOR UPDATE`, hash[:])
		action := store.IssueKey
		if exists {
			action = store.EditKey
		}
		tx.putKey(hash, key)
		tx.audit(store.KeyEvent(by, action, key))
		return err
	})
}

func (db *session) putKey(hash auth.Hash, key auth.Key) {
	db.queue(`INSERT INTO keys VALUES ($1, $2) ON CONFLICT (hash) DO UPDATE SET value = $2`, hash[:], db.encode(key))
}

// RemoveKey implements [auth.Store].
func (s *Store) RemoveKey(ctx context.Context, by string, hash auth.Hash) error {
	return s.write(ctx, func(tx *session) error {
		removed, err := all[auth.Key](tx, `DELETE FROM keys WHERE hash = $1 RETURNING value`, hash[:])
		for _, key := range removed {
			tx.audit(store.KeyEvent(by, store.RevokeKey, key))
		}
		return err
	})
}

// Keys implements [auth.Store].
func (s *Store) Keys(ctx context.Context) (keys map[auth.Hash]auth.Key, err error) {
	err = s.use(ctx, func(db *session) error {
		keys, err = db.keys()
		return err
	})
	return keys, err
}

func (db *session) keys() (map[auth.Hash]auth.Key, error) {
	keys := map[auth.Hash]auth.Key{}
	forEachRow(db.queue(`SELECT hash, value FROM keys`), func(row pgx.Rows) error {
		var key auth.Key
		err := json.Unmarshal(row.RawValues()[1], &key)
		keys[auth.Hash(row.RawValues()[0])] = key
		return err
	})
	return keys, db.send()
}
