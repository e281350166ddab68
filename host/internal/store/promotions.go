package store

import (
	"fmt"

	bolt "go.etcd.io/bbolt"
)

// promotions returns the versions that have been current and can be rolled back to, and then the current one.
func promotions(tx *bolt.Tx, name string) ([]int, error) {
	numbers, _, err := get[[]int](tx.Bucket(promotionsBucket), []byte(name))
	return numbers, err
}

// Promote makes a version the current one.
func (s *Store) Promote(by, name string, number int) error {
	return s.update(func(tx *bolt.Tx) error {
		if version, err := readVersion(tx, name, number); err != nil || version.Current {
			return err
		}
		return promote(tx, by, name, number)
	})
}

func promote(tx *bolt.Tx, by, name string, number int) error {
	promoted, err := promotions(tx, name)
	if err != nil {
		return err
	}
	if err := put(tx.Bucket(promotionsBucket), []byte(name), append(promoted, number)); err != nil {
		return err
	}
	return auditVersion(tx, by, "promote-version", name, number)
}

// Previous returns the version that [Store.RollBack] would make current.
func (s *Store) Previous(name string) (number int, err error) {
	err = s.view(func(tx *bolt.Tx) error {
		earlier, err := beforePromotion(tx, name)
		if err == nil {
			number = earlier[len(earlier)-1]
		}
		return err
	})
	return number, err
}

// RollBack undoes the last promotion.
func (s *Store) RollBack(by, name string) error {
	return s.update(func(tx *bolt.Tx) error {
		earlier, err := beforePromotion(tx, name)
		if err != nil {
			return err
		}
		if err := put(tx.Bucket(promotionsBucket), []byte(name), earlier); err != nil {
			return err
		}
		return auditVersion(tx, by, "roll-back", name, earlier[len(earlier)-1])
	})
}

func beforePromotion(tx *bolt.Tx, name string) ([]int, error) {
	promoted, err := promotions(tx, name)
	switch {
	case err != nil:
		return nil, err
	case len(promoted) == 0:
		return nil, fmt.Errorf("model %q was %w", name, ErrNotFound)
	case len(promoted) == 1:
		return nil, fmt.Errorf("%w: model %q has no earlier version to return to; promote one by its number", ErrConflict, name)
	}
	return promoted[:len(promoted)-1], nil
}
