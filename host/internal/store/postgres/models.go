package postgres

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"cogdiag/host/internal/store"
)

// partSize keeps a file's rows far below the gigabyte that a value can have.
const partSize = 4 << 20

// Models implements [store.Models].
func (s *Store) Models(ctx context.Context) (models []store.Model, err error) {
	err = s.use(ctx, func(db *session) error {
		models, err = db.models()
		return err
	})
	return models, err
}

func (db *session) models() ([]store.Model, error) {
	return all[store.Model](db, `SELECT value FROM models ORDER BY name`)
}

// Model implements [store.Models].
func (s *Store) Model(ctx context.Context, name string) (m store.Model, err error) {
	err = s.use(ctx, func(db *session) error {
		m, err = db.model(name)
		return err
	})
	return m, err
}

func (db *session) model(name string) (store.Model, error) {
	found, err := all[store.Model](db, `SELECT value FROM models WHERE name = $1`, name)
	if err != nil || len(found) == 0 {
		return store.Model{Name: name}, err
	}
	return found[0], nil
}

// ModelFile implements [store.Models].
func (s *Store) ModelFile(ctx context.Context, checksum string) (file []byte, err error) {
	err = s.use(ctx, func(db *session) error {
		file, err = db.file(checksum)
		return err
	})
	return file, err
}

func (db *session) file(checksum string) (file []byte, err error) {
	query := db.queue(`SELECT bytes FROM files WHERE checksum = $1 ORDER BY part`, checksum)
	forEachRow(query, func(row pgx.Rows) error {
		file = append(file, row.RawValues()[0]...)
		return nil
	})
	if err := db.send(); err != nil {
		return nil, err
	}
	if store.FileChecksum(file) != checksum {
		return nil, store.ErrDamaged
	}
	return file, nil
}

// EditModel implements [store.Models].
func (s *Store) EditModel(ctx context.Context, name string, change func(*store.ModelEdit) error) error {
	return s.write(ctx, func(tx *session) error {
		tx.lockTable("models") // Two models may share a file, so the editors of all take turns.
		m, err := tx.model(name)
		if err != nil {
			return err
		}
		files := m.Files()
		edit := &store.ModelEdit{Model: m}
		if err := change(edit); err != nil {
			return err
		}
		if edit.File != nil {
			if err := tx.putFile(edit.File); err != nil {
				return err
			}
			files = append(files, store.FileChecksum(edit.File))
		}
		tx.putModel(edit.Model)
		kept := edit.Files()
		tx.deleteIfUnused(slices.DeleteFunc(files, func(file string) bool { return slices.Contains(kept, file) }))
		for _, event := range edit.Events {
			tx.audit(event)
		}
		return nil
	})
}

// putFile replaces any copy that is there, which mends a damaged one.
func (db *session) putFile(file []byte) error {
	checksum := store.FileChecksum(file)
	db.queue(`DELETE FROM files WHERE checksum = $1`, checksum)
	for start := 0; start < len(file); start += partSize {
		part := file[start:min(start+partSize, len(file))]
		if err := db.exec(`INSERT INTO files VALUES ($1, $2, $3)`, checksum, start/partSize, part); err != nil {
			return err
		}
	}
	return nil
}

func (db *session) putModel(m store.Model) {
	if len(m.Versions) == 0 {
		db.queue(`DELETE FROM models WHERE name = $1`, m.Name)
		return
	}
	db.queue(`INSERT INTO models VALUES ($1, $2, $3) ON CONFLICT (name) DO UPDATE SET value = $2, files = $3`,
		m.Name, db.encode(m), m.Files())
}

// deleteIfUnused deletes those of some files that no version has.
func (db *session) deleteIfUnused(checksums []string) {
	if len(checksums) == 0 {
		return
	}
	db.queue(`
		WITH deleted AS (
			DELETE FROM files WHERE checksum = ANY ($1) AND checksum NOT IN (SELECT unnest(files) FROM models)
			RETURNING 1
		) INSERT INTO residue SELECT FROM deleted LIMIT 1`, checksums)
}
