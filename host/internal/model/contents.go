package model

import (
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/text"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// Contents is all that a model file holds. Training fills it in, and passes it to [New].
type Contents struct {
	Card         Card `json:"card"`
	StateVersion int  `json:"state_version"`
	// Catalog is the exercises that were fitted, with their concepts.
	Catalog catalog `json:"bank"`
	// Ancestors is the concepts above the catalog's that have no exercise of their own, sorted by id.
	Ancestors []dataset.Concept `json:"ancestors,omitempty"`
	// Unanswered is the exercises that training was given with no response. Its concepts are those on or above
	// them that Catalog and Ancestors lack, sorted by id. A file of format 1 has none.
	Unanswered catalog `json:"unanswered,omitzero"`
	// StudentKeys is sorted, and empty unless the model holds students.
	StudentKeys []string `json:"student_keys,omitempty"`
	// StudentSalt makes the keys. It is in the file alone: no card shows it, and no plugin is sent it.
	StudentSalt string `json:"student_salt,omitempty"`
	// SeparateFactors is nil if the estimator has factors of its own.
	SeparateFactors *SeparateFactors `json:"companion,omitempty"`

	states map[string]sdk.State
}

// SeparateFactors describes the factors that were fitted beside an estimator plugin.
type SeparateFactors struct {
	Options      sdk.Options `json:"options"`
	StateVersion int         `json:"state_version"`
}

// The states of a model. Only the first is always there.
const (
	estimatorState       = "estimator"
	separateFactorsState = "companion"
	basisState           = "text_basis"
	// probesState is the plugin's answers to the questions of probes.go. A file of format 1 has none.
	probesState = "probes"
	// The text features of Catalog and of Unanswered each have the arrays exerciseFeatures and conceptFeatures.
	featureState           = "text_features"
	unansweredFeatureState = "unanswered_text_features"
	exerciseFeatures       = "exercises"
	conceptFeatures        = "concepts"
)

// SetExercises gives the model its exercises, each list sorted by id, and their concepts as data describes them.
func (c *Contents) SetExercises(answered, unanswered []dataset.Exercise, data *dataset.Dataset) {
	describe := conceptsOf(data)
	c.Catalog = newCatalog(answered, nil, describe)
	c.Ancestors = c.Catalog.ancestorsOf(describe)
	if len(unanswered) == 0 {
		return
	}
	own := newCatalog(unanswered, nil, describe)
	concepts := slices.Concat(own.Concepts, own.ancestorsOf(describe))
	stored := catalog{Concepts: slices.Concat(c.Catalog.Concepts, c.Ancestors)}.index().concepts
	c.Unanswered = catalog{Exercises: unanswered}
	for _, concept := range sortedConcepts(concepts) {
		if _, ok := stored[concept.ID]; !ok {
			c.Unanswered.Concepts = append(c.Unanswered.Concepts, concept)
		}
	}
}

// allConcepts returns every concept that the file describes.
func (c *Contents) allConcepts() []dataset.Concept {
	return slices.Concat(c.Catalog.Concepts, c.Ancestors, c.Unanswered.Concepts)
}

// unansweredCatalog returns the unanswered exercises as newcomers: with the concepts that only they are tagged with.
func (c *Contents) unansweredCatalog() catalog {
	if len(c.Unanswered.Exercises) == 0 {
		return catalog{}
	}
	all := &dataset.Dataset{Concepts: sortedConcepts(c.allConcepts())}
	return newCatalog(c.Unanswered.Exercises, c.Catalog.index().concepts, conceptsOf(all))
}

// TextItems returns the text of what is fitted, and that of the unanswered exercises.
func (c *Contents) TextItems() (fitted, unanswered text.Items) {
	all := c.allConcepts()
	return c.Catalog.textItems(all), c.unansweredCatalog().textItems(all)
}

// SetText stores a basis, and the features in it of the two parts of [Contents.TextItems].
func (c *Contents) SetText(basis *text.Basis, fitted, unanswered text.Features) {
	c.Card.Embedder = basis.Identity()
	c.Card.TextGaps = slices.Concat(fitted.Gaps, unanswered.Gaps)
	c.setState(basisState, basis.State())
	c.setFeatures(featureState, fitted)
	if len(c.Unanswered.Exercises) > 0 {
		c.setFeatures(unansweredFeatureState, unanswered)
	}
}

// SetState stores what the estimator fitted.
func (c *Contents) SetState(state sdk.State) { c.setState(estimatorState, state) }

// SetSeparateFactors stores the factors of a model whose estimator has none.
func (c *Contents) SetSeparateFactors(factors SeparateFactors, state sdk.State) {
	c.SeparateFactors = &factors
	c.setState(separateFactorsState, state)
}

func (c *Contents) setState(name string, state sdk.State) {
	if c.states == nil {
		c.states = map[string]sdk.State{}
	}
	c.states[name] = state
}

func (c *Contents) setFeatures(state string, features text.Features) {
	arrays := map[string]tensor.Matrix{exerciseFeatures: features.Exercises, conceptFeatures: features.Concepts}
	c.setState(state, sdk.State{Arrays: arrays})
}

// features returns empty ones if the model reads no text.
func (c *Contents) features(state string) text.Features {
	arrays := c.states[state].Arrays
	return text.Features{Exercises: arrays[exerciseFeatures], Concepts: arrays[conceptFeatures]}
}

// FittedBank returns the catalog as the estimator sees it.
func (c *Contents) FittedBank() sdk.Bank { return c.fittedBank(c.Catalog.index()) }

func (c *Contents) fittedBank(ids index) sdk.Bank {
	bank := c.Catalog.bank(ids, c.features(featureState))
	bank.KnownExercises, bank.KnownConcepts = len(c.Catalog.Exercises), len(c.Catalog.Concepts)
	return bank
}
