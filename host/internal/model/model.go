package model

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/text"
	"cogdiag/sdk"
)

// Model is one trained model. It never changes.
type Model struct {
	contents
	encoded []byte
}

// contents is all that a model file holds.
type contents struct {
	Card         Card `json:"card"`
	StateVersion int  `json:"state_version"`
	// Catalog is the bank as training saw it.
	Catalog catalog `json:"bank"`
	// Ancestors is the concepts above the catalog's that have no exercise of their own, sorted by id.
	Ancestors []dataset.Concept `json:"ancestors,omitempty"`
	// StudentKeys is sorted, and empty unless the model holds students.
	StudentKeys []string `json:"student_keys,omitempty"`
	// Companion describes the factors that were fitted beside an estimator that has none of its own.
	Companion *companion `json:"companion,omitempty"`

	states map[string]sdk.State
}

type companion struct {
	Options      sdk.Options `json:"options"`
	StateVersion int         `json:"state_version"`
}

// The states of a model. Only the first is always there.
const (
	estimatorState = "estimator"
	companionState = "companion"
	basisState     = "text_basis"
	// featureState has the arrays exerciseFeatures and conceptFeatures.
	featureState     = "text_features"
	exerciseFeatures = "exercises"
	conceptFeatures  = "concepts"
)

// Encode returns the model's file. The caller must not change it.
func (m *Model) Encode() []byte { return m.encoded }

// Digest returns the checksum of the model's file, which names the model.
func (m *Model) Digest() string { return hex.EncodeToString(m.encoded[len(m.encoded)-sha256.Size:]) }

// attempts returns the policy among resolved settings.
func attempts(settings sdk.Options) dataset.Attempts {
	return dataset.Attempts(settings[dataset.AttemptsOption().Name])
}

// estimatorOptions returns resolved settings without those that the host keeps to itself.
func estimatorOptions(settings sdk.Options) sdk.Options {
	options := maps.Clone(settings)
	delete(options, dataset.AttemptsOption().Name)
	delete(options, RecipeSetting)
	delete(options, text.ProfileSetting)
	return options
}

// studentKey stands for a student in a model that holds students, so that neither plugin nor file has the id.
func studentKey(id string) string {
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:16])
}
