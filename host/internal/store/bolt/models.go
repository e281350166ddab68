package bolt

import (
	"context"
	"errors"
	"slices"

	"go.etcd.io/bbolt"

	"cogdiag/host/internal/store"
)

func readModel(tx *bbolt.Tx, name string) (m store.Model, err error) {
	m.Name = name
	bucket := tx.Bucket(modelsBucket).Bucket([]byte(name))
	if bucket == nil {
		return m, nil
	}
	m.LastNumber = int(bucket.Sequence())
	if m.Versions, err = all[store.Version](bucket); err != nil {
		return m, err
	}
	m.Served, _, err = get[[]int](tx.Bucket(promotionsBucket), []byte(name))
	return m, err
}

func readModels(tx *bbolt.Tx) ([]store.Model, error) {
	var models []store.Model
	for _, name := range bucketNames(tx.Bucket(modelsBucket)) {
		m, err := readModel(tx, name)
		if err != nil {
			return nil, err
		}
		models = append(models, m)
	}
	return models, nil
}

// Models implements [store.Models].
func (s *Store) Models(ctx context.Context) (models []store.Model, err error) {
	err = s.view(ctx, func(tx *bbolt.Tx) error {
		models, err = readModels(tx)
		return err
	})
	return models, err
}

// Model implements [store.Models].
func (s *Store) Model(ctx context.Context, name string) (m store.Model, err error) {
	err = s.view(ctx, func(tx *bbolt.Tx) error {
		m, err = readModel(tx, name)
		return err
	})
	return m, err
}

// ModelFile implements [store.Models].
func (s *Store) ModelFile(ctx context.Context, checksum string) (file []byte, err error) {
	err = s.view(ctx, func(tx *bbolt.Tx) error {
		file, err = readFile(tx, checksum)
		return err
	})
	return file, err
}

// EditModel implements [store.Models].
func (s *Store) EditModel(ctx context.Context, name string, change func(*store.ModelEdit) error) error {
	return s.update(ctx, func(tx *bbolt.Tx) error {
		m, err := readModel(tx, name)
		if err != nil {
			return err
		}
		files := m.Files()
		edit := &store.ModelEdit{Model: m}
		if err := change(edit); err != nil {
			return err
		}
		if edit.File != nil {
			if err := putFile(tx, edit.File); err != nil {
				return err
			}
		}
		for _, event := range edit.Events {
			if err := audit(tx, event); err != nil {
				return err
			}
		}
		if err := writeModel(tx, name, &edit.Model); err != nil {
			return err
		}
		if slices.Equal(files, edit.Files()) { // Most edits only note something, and need not read every model.
			return nil
		}
		return deleteUnusedFiles(tx)
	})
}

func writeModel(tx *bbolt.Tx, name string, m *store.Model) error {
	models, promotions, key := tx.Bucket(modelsBucket), tx.Bucket(promotionsBucket), []byte(name)
	if models.Bucket(key) != nil {
		if err := errors.Join(models.DeleteBucket(key), promotions.Delete(key)); err != nil {
			return err
		}
	}
	if len(m.Versions) == 0 {
		return nil
	}
	bucket, err := models.CreateBucket(key)
	if err != nil {
		return err
	}
	for _, version := range m.Versions {
		if err := put(bucket, numberKey(version.Number), version); err != nil {
			return err
		}
	}
	return errors.Join(bucket.SetSequence(uint64(m.LastNumber)), put(promotions, key, m.Served))
}

// deleteUnusedFiles deletes the files that no version has. Two versions may share one.
func deleteUnusedFiles(tx *bbolt.Tx) error {
	models, err := readModels(tx)
	if err != nil {
		return err
	}
	used := map[string]bool{}
	for _, m := range models {
		for _, version := range m.Versions {
			used[version.Checksum] = true
		}
	}
	files := tx.Bucket(filesBucket)
	unused := slices.DeleteFunc(bucketNames(files), func(checksum string) bool { return used[checksum] })
	for _, checksum := range unused {
		if err := errors.Join(files.DeleteBucket([]byte(checksum)), markResidue(tx)); err != nil {
			return err
		}
	}
	return nil
}
