package model

import (
	"cmp"
	"math"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/listing"
	"cogdiag/host/internal/message"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// sampleSize is the most exercises that stand for a concept in its expected score.
const sampleSize = 16

// sample picks the exercises that stand for a concept from those that test it, which are in ascending order:
// trained ones if it has any, spread evenly from hard to easy. Those are frozen, so training fixes the sample.
func sample(tested []int32, knownExercises int, eases []float32) []int32 {
	if known, _ := slices.BinarySearch(tested, int32(knownExercises)); known > 0 {
		tested = tested[:known]
	}
	if len(tested) <= sampleSize {
		return tested
	}
	ranked := slices.Clone(tested)
	slices.SortFunc(ranked, func(a, b int32) int { return cmp.Or(cmp.Compare(eases[a], eases[b]), cmp.Compare(a, b)) })
	picked := make([]int32, sampleSize)
	for i := range picked {
		picked[i] = ranked[(2*i+1)*len(ranked)/(2*sampleSize)]
	}
	slices.Sort(picked)
	return picked
}

// layout is the concepts of a diagnosis, with the part of a query that asks about them.
type layout struct {
	concepts []dataset.Concept
	// query has Concepts, Grid and Samples, for the concepts that have exercises.
	query sdk.Query
	// places gives each of the query's concepts its place in concepts, and parents lists the places of parents.
	places, parents []int32
	// isParent goes by place.
	isParent []bool
	// topics lists the places of the parents that have no exercise of their own.
	topics []int32
	// counted lists, for each of the snapshot's concepts, the places that its answers are evidence for.
	counted tensor.Lists
}

// newLayout lets a parent stand on the samples of all the concepts under it, so that it lies among them.
func (s *Snapshot) newLayout(concepts []dataset.Concept) *layout {
	l := &layout{concepts: concepts, isParent: make([]bool, len(concepts))}
	q := &l.query
	var members tensor.Lists
	for place, concept := range concepts {
		under := s.under[concept.ID]
		members.Append(under...)
		if len(under) == 0 {
			continue
		}
		if len(under) > 1 || s.catalog.Concepts[under[0]].ID != concept.ID {
			l.parents = append(l.parents, int32(place))
			l.isParent[place] = true
		}
		if s.IsTopic(concept.ID) {
			l.topics = append(l.topics, int32(place))
		}
		exercises, _ := s.samples.TakeRows(under)
		slices.Sort(exercises.Index)
		l.places = append(l.places, int32(place))
		q.Concepts = append(q.Concepts, under[0])
		q.Samples.Append(slices.Compact(exercises.Index)...)
	}
	l.counted, _ = members.Transpose(len(s.catalog.Concepts))
	setGrid(q)
	return l
}

// setGrid gives a query the exercises that its samples name, and has the samples point to them.
func setGrid(q *sdk.Query) {
	q.Grid = slices.Compact(slices.Sorted(slices.Values(q.Samples.Index)))
	for i, exercise := range q.Samples.Index {
		position, _ := slices.BinarySearch(q.Grid, exercise)
		q.Samples.Index[i] = int32(position)
	}
}

// layoutOf returns the layout of the concepts with these ids, or of all if there are none.
func (s *Snapshot) layoutOf(ids []string) (*layout, error) {
	if len(ids) == 0 {
		return s.everything, nil
	}
	if err := s.CheckKnownConcepts(ids); err != nil {
		return nil, err
	}
	var concepts []dataset.Concept
	for _, id := range distinct(ids) {
		concept, _ := s.concept(id)
		concepts = append(concepts, concept)
	}
	return s.newLayout(concepts), nil
}

// CheckKnownConcepts refuses concepts as [Snapshot.Diagnose] does.
func (s *Snapshot) CheckKnownConcepts(ids []string) error {
	for _, id := range ids {
		if _, ok := s.concept(id); !ok {
			return cmp.Or(s.CheckConcept(id), s.unknownConcept(id))
		}
	}
	return nil
}

// IsTopic reports whether a concept has no exercise of its own, and only sums up the concepts under it.
func (s *Snapshot) IsTopic(id string) bool {
	_, isTag := s.ids.concepts[id]
	return !isTag && len(s.under[id]) > 0
}

func (s *Snapshot) unknownConcept(id string) error {
	known := make([]string, len(s.Concepts()))
	for i, concept := range s.Concepts() {
		known[i] = concept.ID
	}
	return message.Invalid("concept", "concept_unknown_to_model",
		"{concept:q} is in neither the model nor the data; the ids are {concepts}", id, listing.Quoted(known))
}

// widen spreads figures for the query's concepts over the layout's. The rest, and all if there are no figures, are NaN.
func (l *layout) widen(figures tensor.Matrix, students int) tensor.Matrix {
	if figures.Rows == students && figures.Cols == len(l.concepts) {
		return figures
	}
	blanks := slices.Repeat([]float32{float32(math.NaN())}, students*len(l.concepts))
	wide := tensor.Wrap(students, len(l.concepts), blanks)
	for student := range figures.Rows {
		for i, figure := range figures.Row(student) {
			wide.Row(student)[l.places[i]] = figure
		}
	}
	return wide
}
