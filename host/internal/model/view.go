package model

import (
	"cmp"
	"math"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// sampleSize is the most exercises that stand for a concept in its expected score.
const sampleSize = 16

// sample picks the exercises that stand for a concept from those that test it, which are in ascending order:
// trained ones if it has any, spread evenly from hard to easy. Those are frozen, so training fixes the sample.
func sample(tested []int32, knownExercises int, ease func(exercise int) float32) []int32 {
	if known, _ := slices.BinarySearch(tested, int32(knownExercises)); known > 0 {
		tested = tested[:known]
	}
	if len(tested) <= sampleSize {
		return tested
	}
	ranked := slices.SortedStableFunc(slices.Values(tested), func(a, b int32) int { return cmp.Compare(ease(int(a)), ease(int(b))) })
	picked := make([]int32, sampleSize)
	for i := range picked {
		picked[i] = ranked[(2*i+1)*len(ranked)/(2*sampleSize)]
	}
	slices.Sort(picked)
	return picked
}

// view is the concepts of a diagnosis, with the part of a query that asks about them.
type view struct {
	concepts []dataset.Concept
	// query has Concepts, Grid and Samples, for the concepts that have exercises.
	query sdk.Query
	// columns gives, for each of the snapshot's concepts, its place in concepts, or -1.
	columns []int32
}

func (s *Snapshot) newView(concepts []dataset.Concept) *view {
	v := &view{concepts: concepts, columns: slices.Repeat([]int32{-1}, len(s.catalog.Concepts))}
	q := &v.query
	for column, concept := range concepts {
		if index, ok := s.ids.concepts[concept.ID]; ok {
			v.columns[index] = int32(column)
			q.Concepts = append(q.Concepts, index)
			q.Samples.Append(s.samples.Row(int(index))...)
		}
	}
	q.Grid = slices.Compact(slices.Sorted(slices.Values(q.Samples.Index)))
	for i, exercise := range q.Samples.Index {
		position, _ := slices.BinarySearch(q.Grid, exercise)
		q.Samples.Index[i] = int32(position)
	}
	return v
}

// viewOf returns the view of the concepts with these ids, or of all if there are none.
func (s *Snapshot) viewOf(ids []string) (*view, error) {
	if len(ids) == 0 {
		return s.everything, nil
	}
	var concepts []dataset.Concept
	for _, id := range distinct(ids) {
		concept, ok := s.concept(id)
		if !ok {
			known := make([]string, len(s.Concepts()))
			for i, concept := range s.Concepts() {
				known[i] = concept.ID
			}
			return nil, sdk.Invalid("concept", "%q is in neither the model nor the data; the ids are %s", id, someOf(known))
		}
		concepts = append(concepts, concept)
	}
	return s.newView(concepts), nil
}

// widen spreads figures for the query's concepts over the view's. The rest, and all if there are no figures, are NaN.
func (v *view) widen(figures tensor.Matrix, students int) tensor.Matrix {
	if figures.Rows == students && figures.Cols == len(v.concepts) {
		return figures
	}
	wide := tensor.Wrap(students, len(v.concepts), slices.Repeat([]float32{float32(math.NaN())}, students*len(v.concepts)))
	for student := range figures.Rows {
		for i, figure := range figures.Row(student) {
			wide.Row(student)[v.columns[v.query.Concepts[i]]] = figure
		}
	}
	return wide
}

// distinct returns ids in their order, without repeats.
func distinct(ids []string) []string {
	seen := make(map[string]bool, len(ids))
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		repeat := seen[id]
		seen[id] = true
		return repeat
	})
}
