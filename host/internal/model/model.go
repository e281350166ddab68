package model

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"cogdiag/host/internal/dataset"
)

// Model is one trained model. It never changes.
type Model struct {
	Card Card

	contents *Contents
	encoded  []byte
}

// New returns the model that training has put together, just as it would be read back from its file.
func New(contents *Contents) (*Model, error) {
	encoded, err := contents.encode()
	if err != nil {
		return nil, err
	}
	return Decode(encoded)
}

// Exercises returns all that training was given: those that were answered, and then the others.
func (m *Model) Exercises() []dataset.Exercise {
	return slices.Concat(m.contents.Catalog.Exercises, m.contents.Unanswered.Exercises)
}

// Encode returns the model's file. The caller must not change it.
func (m *Model) Encode() []byte { return m.encoded }

// Digest returns the checksum of the model's file, which names the model.
func (m *Model) Digest() string { return hex.EncodeToString(m.encoded[len(m.encoded)-sha256.Size:]) }
