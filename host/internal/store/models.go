package store

import (
	"encoding/json"
	"fmt"
	"time"

	bolt "go.etcd.io/bbolt"
)

// Version is one immutable version of a named model.
type Version struct {
	Name string `json:"name"`
	// Number counts up from 1 for each name.
	Number  int       `json:"number"`
	Blob    string    `json:"blob"`
	Created time.Time `json:"created"`
}

// AddModel makes file the latest version of name, unless it is that already.
func (s *Store) AddModel(name string, file []byte) (version Version, err error) {
	err = s.db.Update(func(tx *bolt.Tx) error {
		versions, err := tx.Bucket(modelsBucket).CreateBucketIfNotExists([]byte(name))
		if err != nil {
			return err
		}
		if version, err = latest(versions); err != nil {
			return err
		}
		blob, err := putBlob(tx, file)
		if err != nil || blob == version.Blob {
			return err
		}
		version = Version{Name: name, Number: version.Number + 1, Blob: blob, Created: time.Now().UTC()}
		record, err := json.Marshal(version)
		if err != nil {
			return err
		}
		return versions.Put(numberKey(version.Number), record)
	})
	if err != nil {
		return Version{}, fmt.Errorf("storing model %s: %w", name, err)
	}
	return version, nil
}

// Models returns the latest version of each model, in order of name.
func (s *Store) Models() (versions []Version, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		models := tx.Bucket(modelsBucket)
		return models.ForEachBucket(func(name []byte) error {
			version, err := latest(models.Bucket(name))
			versions = append(versions, version)
			return err
		})
	})
	return versions, err
}

// ModelFile returns a version's file, checked against its digest.
func (s *Store) ModelFile(version Version) (file []byte, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		file, err = readBlob(tx, version.Blob)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("version %d of model %s: %w; load its file again", version.Number, version.Name, err)
	}
	return file, nil
}

// latest returns the zero Version if there is none.
func latest(versions *bolt.Bucket) (version Version, err error) {
	if _, record := versions.Cursor().Last(); record != nil {
		err = json.Unmarshal(record, &version)
	}
	return version, err
}
