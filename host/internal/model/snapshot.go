package model

import (
	"context"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/text"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// Snapshot is a model that is ready to score, with any newcomers that it has taken in.
// It never changes, and is safe for concurrent use.
type Snapshot struct {
	*opened
	scorer scorer
	// catalog has the fitted exercises and concepts, and then the newcomers.
	catalog catalog
	ids     index
	tags    tensor.Lists
	leftOut leftOut
	// metPartial marks the newcomers that had partial credit among their answers when they were taken in.
	metPartial map[string]bool
	// awaitsAnswers means that the exercises which training had no answer to are still to be computed from later ones.
	awaitsAnswers bool
	// textGaps is the newcomers whose text was not read, and textArrival tells when some of it can be.
	textGaps    []text.Gap
	textArrival text.Arrival
	// newcomerAnswers is nil unless the newcomers rest on answers that have times.
	newcomerAnswers *newcomerAnswers

	// untested is the concepts with no exercise. The estimator does not hear of them. Only parents have figures.
	untested []dataset.Concept
	// samples lists the exercises that stand for each of the catalog's concepts.
	samples tensor.Lists
	// tested lists all the exercises of each of them.
	tested tensor.Lists
	// eases has each exercise's logit for an average student, by the factors.
	eases []float32
	// under lists the catalog's concepts on or under each concept.
	under map[string][]int32
	// everything asks about every concept.
	everything *layout
}

// opened is what a snapshot shares with its extensions.
type opened struct {
	model *Model
	rt    Runtime
	// guard is nil if the model needs no plugin.
	guard       *guard
	description sdk.Description
	bank        sdk.Bank
	basis       *text.Basis
	// fitted has the fitted exercises alone. Every other snapshot starts as a copy of it.
	fitted *Snapshot
}

// Open finds the model's estimator and loads it.
func (m *Model) Open(ctx context.Context, rt Runtime) (*Snapshot, error) {
	estimator, guard, err := m.contents.guardedEstimator(ctx, rt, m.Digest())
	if err != nil {
		return nil, err
	}
	ids := m.contents.Catalog.index()
	shared := &opened{
		model: m, rt: rt, guard: guard, description: estimator.Describe(), bank: m.contents.fittedBank(ids),
	}
	if state, ok := m.contents.states[basisState]; ok {
		if shared.basis, err = text.LoadBasis(state); err != nil {
			return nil, err
		}
		if shared.basis.Components() != shared.bank.ExerciseText.Cols {
			return nil, corruptFile("its text basis does not fit its text features")
		}
	}
	loaded, err := loadScorer(ctx, m, estimator, shared.bank)
	if err != nil {
		return nil, err
	}
	shared.fitted = &Snapshot{
		opened:   shared,
		scorer:   loaded,
		catalog:  m.contents.Catalog,
		ids:      ids,
		tags:     shared.bank.Tags,
		untested: m.contents.Ancestors,
	}
	s, err := shared.fitted.extend(ctx, new(dataset.Dataset))
	if err != nil {
		return nil, err
	}
	s.awaitsAnswers = len(m.contents.Unanswered.Exercises) > 0
	return s, nil
}

// prepare does once what every diagnosis would otherwise repeat.
func (s *Snapshot) prepare() {
	s.under = s.conceptsUnder()
	s.tested, _ = s.tags.Transpose(len(s.catalog.Concepts))
	s.eases = s.scorer.Factors().Eases()
	for concept := range s.tested.Len() {
		s.samples.Append(sample(s.remembered(s.tested.Row(concept)), s.bank.KnownExercises, s.eases)...)
	}
	visible := slices.Clone(s.catalog.Concepts)
	visible = slices.DeleteFunc(visible, func(c dataset.Concept) bool { return c.ID == HiddenConcept })
	s.everything = s.newLayout(append(visible, s.untested...))
}

// Model returns the model that was opened.
func (s *Snapshot) Model() *Model { return s.model }

// Fitted reports whether training had answers to the exercise. Later answers change only the other exercises.
func (s *Snapshot) Fitted(exercise string) bool {
	_, ok := s.fitted.ids.exercises[exercise]
	return ok
}

// Knows reports whether the snapshot can score the exercise.
func (s *Snapshot) Knows(exercise string) bool {
	_, ok := s.ids.exercises[exercise]
	return ok
}

// HasMet reports whether the snapshot knows the exercise or has left it out. Either way it needs no description.
func (s *Snapshot) HasMet(exercise string) bool {
	_, leftOut := s.leftOut.exercises[exercise]
	return leftOut || s.Knows(exercise)
}

// recognises reports whether the snapshot has met each of data's exercises, and whether each was fitted too.
func (s *Snapshot) recognises(data *dataset.Dataset) (hasMetAll, areAllFitted bool) {
	areAllFitted = true
	for i := range data.Exercises {
		id := data.Exercises[i].ID
		index, isKnown := s.ids.exercises[id]
		if !isKnown && !s.HasMet(id) {
			return false, false
		}
		areAllFitted = areAllFitted && isKnown && int(index) < s.bank.KnownExercises
	}
	return true, areAllFitted
}

// Concepts returns the concepts of a full diagnosis, in its order. The caller must not change them.
func (s *Snapshot) Concepts() []dataset.Concept { return s.everything.concepts }

// CountConcepts returns the most concepts that a full diagnosis of data has, without taking in its newcomers.
func (s *Snapshot) CountConcepts(data *dataset.Dataset) int {
	count := len(s.Concepts())
	for _, concept := range data.Concepts {
		_, known := s.concept(concept.ID)
		_, leftOut := s.leftOut.concepts[concept.ID]
		if !known && !leftOut {
			count++
		}
	}
	return count
}
