package store

import (
	"errors"
	"fmt"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
)

// Source is how a version came.
type Source string

// The sources.
const (
	Loaded   Source = "load"
	Uploaded Source = "upload"
	Trained  Source = "training"
)

// Version is one immutable version of a named model.
type Version struct {
	Name    string    `json:"name"`
	Number  int       `json:"version" doc:"Counts up from 1 for each name."`
	Current bool      `json:"current" doc:"Whether this is the version that is served."`
	Digest  string    `json:"digest" doc:"The checksum that ends the model's file."`
	Blob    string    `json:"sha256" doc:"The checksum of the whole file."`
	Kind    string    `json:"model" doc:"The kind of model, such as simplecd."`
	Source  Source    `json:"source" enum:"load,upload,training"`
	Dataset string    `json:"dataset,omitempty" doc:"The dataset that this server trained it on."`
	Holds   bool      `json:"holds_students" doc:"Whether it has a row for each student that it was trained on."`
	Created time.Time `json:"created"`
}

// AddVersion stores file as the next version of its name. The first version becomes current, as does a loaded one.
//
// A file that is a version already makes no new one. A loaded file is compared only with the one loaded last,
// so that a restart with the same flags undoes no promotion.
func (s *Store) AddVersion(by string, version Version, file []byte) (added Version, err error) {
	err = s.update(func(tx *bolt.Tx) error {
		bucket, err := tx.Bucket(modelsBucket).CreateBucketIfNotExists([]byte(version.Name))
		if err != nil {
			return err
		}
		versions, err := readVersions(tx, version.Name)
		if err != nil {
			return err
		}
		added = version
		if added.Blob, err = putBlob(tx, file); err != nil {
			return err
		}
		for _, earlier := range slices.Backward(versions) {
			if version.Source == Loaded && earlier.Source != Loaded {
				continue
			}
			if earlier.Blob == added.Blob {
				added = earlier
				return nil
			}
			if version.Source == Loaded {
				break
			}
		}
		number, err := bucket.NextSequence()
		if err != nil {
			return err
		}
		added.Number, added.Created = int(number), time.Now().UTC()
		if err := put(bucket, numberKey(added.Number), added); err != nil {
			return err
		}
		if err := auditVersion(tx, by, "add-version", added.Name, added.Number); err != nil {
			return err
		}
		if added.Current = len(versions) == 0 || version.Source == Loaded; added.Current {
			return promote(tx, by, added.Name, added.Number)
		}
		return nil
	})
	if err != nil {
		return Version{}, fmt.Errorf("storing model %s: %w", version.Name, err)
	}
	return added, nil
}

func auditVersion(tx *bolt.Tx, by, action, name string, number int) error {
	return audit(tx, Event{Key: by, Action: action, Model: name, Detail: fmt.Sprintf("version %d", number)})
}

func readVersions(tx *bolt.Tx, name string) ([]Version, error) {
	bucket := tx.Bucket(modelsBucket).Bucket([]byte(name))
	if bucket == nil {
		return nil, fmt.Errorf("model %q was %w", name, ErrNotFound)
	}
	promoted, err := promotions(tx, name)
	if err != nil {
		return nil, err
	}
	versions, err := all[Version](bucket)
	for i := range versions {
		versions[i].Current = versions[i].Number == promoted[len(promoted)-1]
	}
	return versions, err
}

func readVersion(tx *bolt.Tx, name string, number int) (Version, error) {
	versions, err := readVersions(tx, name)
	if err != nil {
		return Version{}, err
	}
	i := slices.IndexFunc(versions, func(v Version) bool { return v.Number == number })
	if i < 0 {
		return Version{}, fmt.Errorf("version %d of model %q was %w", number, name, ErrNotFound)
	}
	return versions[i], nil
}

// Versions returns a model's versions, oldest first.
func (s *Store) Versions(name string) (versions []Version, err error) {
	err = s.view(func(tx *bolt.Tx) error {
		versions, err = readVersions(tx, name)
		return err
	})
	return versions, err
}

// AllVersions returns the versions of every model, in order of name and number.
func (s *Store) AllVersions() (versions []Version, err error) {
	err = s.view(func(tx *bolt.Tx) error {
		versions, err = allVersions(tx)
		return err
	})
	return versions, err
}

func allVersions(tx *bolt.Tx) (versions []Version, err error) {
	err = tx.Bucket(modelsBucket).ForEachBucket(func(name []byte) error {
		own, err := readVersions(tx, string(name))
		versions = append(versions, own...)
		return err
	})
	return versions, err
}

// ModelFile returns a version's file, checked against its digest.
func (s *Store) ModelFile(name string, number int) (file []byte, err error) {
	err = s.view(func(tx *bolt.Tx) error {
		version, err := readVersion(tx, name, number)
		if err != nil {
			return err
		}
		if file, err = readBlob(tx, version.Blob); err != nil {
			return fmt.Errorf("version %d of model %s: %w; load its file again", number, name, err)
		}
		return nil
	})
	return file, err
}

// DeleteVersion removes a version that is not the current one.
func (s *Store) DeleteVersion(by, name string, number int) error {
	return s.update(func(tx *bolt.Tx) error {
		version, err := readVersion(tx, name, number)
		if err != nil {
			return err
		}
		if version.Current {
			return fmt.Errorf("%w: version %d is being served; promote another first, or delete the model", ErrConflict, number)
		}
		promoted, err := promotions(tx, name)
		if err != nil {
			return err
		}
		promoted = slices.Compact(slices.DeleteFunc(promoted, func(n int) bool { return n == number }))
		return errors.Join(
			put(tx.Bucket(promotionsBucket), []byte(name), promoted),
			tx.Bucket(modelsBucket).Bucket([]byte(name)).Delete(numberKey(number)),
			releaseBlobs(tx, version),
			auditVersion(tx, by, "delete-version", name, number),
		)
	})
}

// DeleteModel removes every version of a model.
func (s *Store) DeleteModel(by, name string) error {
	return s.update(func(tx *bolt.Tx) error {
		versions, err := readVersions(tx, name)
		if err != nil {
			return err
		}
		return errors.Join(
			tx.Bucket(promotionsBucket).Delete([]byte(name)),
			tx.Bucket(modelsBucket).DeleteBucket([]byte(name)),
			releaseBlobs(tx, versions...),
			audit(tx, Event{Key: by, Action: "delete-model", Model: name}),
		)
	})
}
