// Package auth decides whether a request's key is valid.
//
// Only hashes of keys are kept, in memory and in the store. A key that the server makes has 130 random bits,
// so a fast hash is enough.
package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"slices"
)

// KeyVariable is the environment variable that supplies a key.
const KeyVariable = "COGDIAG_API_KEY"

// Store keeps the hashes of keys.
type Store interface {
	AddKey(hash []byte) error
	Keys() ([][]byte, error)
}

// Keyring is the valid keys. It is safe for concurrent use.
type Keyring struct {
	hashes [][]byte
}

// Single returns a keyring in which only key is valid.
func Single(key string) *Keyring { return &Keyring{[][]byte{hash(key)}} }

// Stored returns the store's keys. If it has none, it makes one and returns it, which is the only time it is seen.
func Stored(store Store) (keyring *Keyring, made string, err error) {
	hashes, err := store.Keys()
	if err != nil {
		return nil, "", fmt.Errorf("reading the keys: %w", err)
	}
	if len(hashes) > 0 {
		return &Keyring{hashes}, "", nil
	}
	made = "cogdiag_" + rand.Text()
	if err := store.AddKey(hash(made)); err != nil {
		return nil, "", fmt.Errorf("storing the first key: %w", err)
	}
	return Single(made), made, nil
}

// Accepts reports whether key is valid.
func (k *Keyring) Accepts(key string) bool {
	given := hash(key)
	return key != "" && slices.ContainsFunc(k.hashes, func(valid []byte) bool { return subtle.ConstantTimeCompare(valid, given) == 1 })
}

func hash(key string) []byte {
	sum := sha256.Sum256([]byte(key))
	return sum[:]
}
