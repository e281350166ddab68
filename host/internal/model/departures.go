package model

import (
	"context"
	"slices"

	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

const (
	// referenceConcepts bounds how many concepts a plugin's student is measured on for their overall level.
	referenceConcepts = 32
	// logitsPerMastery scales a gap in mastery. A gap is not taken in logits, where 0.9 lies far below 0.999.
	logitsPerMastery = 2
)

// isPlugin reports whether the model is an estimator plugin, whose figures owe nothing to the factors.
func (s *Snapshot) isPlugin() bool { return s.model.contents.SeparateFactors != nil }

// departures returns [Diagnoses.Departure] for the concepts of the layout's query, which got these scores.
func (s *Snapshot) departures(ctx context.Context, l *layout, q *query, scores *sdk.Scores) (tensor.Matrix, error) {
	if !s.isPlugin() {
		return q.foldIn(s.scorer.Factors()).Departures(&l.query), nil
	}
	// The reference is fixed by training, so that neither a filter nor a new concept changes anyone's standing.
	reference := spaced(s.bank.KnownConcepts, referenceConcepts)
	parts := make([][]int32, len(l.places))
	for column, place := range l.places {
		parts[column] = s.under[l.concepts[place].ID]
	}
	needed := slices.Compact(slices.Sorted(slices.Values(slices.Concat(append(parts, reference)...))))
	if len(l.parents) > 0 || len(needed) > len(q.Concepts) {
		wider := &query{Query: s.queryOn(needed), students: q.students, period: q.period}
		wider.Cohort, wider.AsOf = q.Cohort, q.AsOf
		var err error
		if scores, err = s.score(ctx, wider); err != nil {
			return tensor.Matrix{}, err
		}
		q = wider
	}

	columns := make([]int, len(s.catalog.Concepts))
	for column, concept := range q.Concepts {
		columns[concept] = column
	}
	meanOn := func(levels []float32, concepts []int32) (sum float32) {
		for _, concept := range concepts {
			sum += levels[columns[concept]]
		}
		return sum / float32(len(concepts))
	}
	levels, departures := s.levels(&q.Query, scores), tensor.New(q.Students, len(parts))
	for student := range q.Students {
		overall := meanOn(levels.Row(student), reference)
		for column, concepts := range parts {
			departures.Row(student)[column] = meanOn(levels.Row(student), concepts) - overall
		}
	}
	return departures, nil
}

// queryOn asks about some of the snapshot's concepts, each on its own sample.
func (s *Snapshot) queryOn(concepts []int32) sdk.Query {
	q := sdk.Query{Concepts: concepts}
	for _, concept := range concepts {
		q.Samples.Append(s.samples.Row(int(concept))...)
	}
	setGrid(&q)
	return q
}

// levels returns figures that compare across a student's concepts: the model's mastery or, if it gives none,
// the logit of the expected score less that of the concept's ease.
func (s *Snapshot) levels(q *sdk.Query, scores *sdk.Scores) tensor.Matrix {
	if !scores.Mastery.Empty() {
		levels := scores.Mastery.Clone()
		tensor.Linear(levels.Data, levels.Data, logitsPerMastery, 0)
		return levels
	}
	logit := func(score float32) float32 {
		const edge = 1e-3
		return float32(tensor.Logit(min(max(float64(score), edge), 1-edge)))
	}
	usual := tensor.New(1, len(q.Grid))
	tensor.Take(usual.Data, s.eases, q.Grid)
	tensor.Sigmoid(usual.Data, usual.Data)
	levels, eases := q.ExpectedScores(scores.Grid), q.ExpectedScores(usual)
	for student := range levels.Rows {
		for column, expected := range levels.Row(student) {
			levels.Row(student)[column] = logit(expected) - logit(eases.At(0, column))
		}
	}
	return levels
}
