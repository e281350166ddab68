package model

import (
	"context"
	"slices"

	"cogdiag/internal/kernel"
	"cogdiag/sdk/tensor"
)

const (
	// groupCells is how many pairs of a student and a concept make a call to the scorer worth its fixed cost.
	groupCells = 1024
	// sparseRatio is how many times less work the groups must be than the whole batch, to be worth making.
	sparseRatio = 2
)

// group is some students of a batch with every concept on which one of them has enough answers, all by place.
type group struct{ students, concepts []int32 }

func (g group) cells() int { return len(g.students) * len(g.concepts) }

// diagnoseAnswered is diagnoseBatch for a [Filter.LeastEvidence]. In a wide bank a student has answers on few
// concepts, so it scores small groups of students, each on the concepts that they have answered.
func (s *Snapshot) diagnoseAnswered(
	ctx context.Context, layout *layout, answers *answers, histories []history, leastEvidence int,
) (*Diagnoses, error) {
	whole := answers.query(histories, layout.query)
	d := s.countEvidence(layout, whole)
	groups := groupByConcepts(d, leastEvidence)
	if !isWorthSplitting(layout, groups, len(d.Students)) || s.scorer.Overhead() > 0 {
		return d, s.addFigures(ctx, d, layout, whole)
	}
	blanks := func() tensor.Matrix { return layout.widen(tensor.Matrix{}, len(d.Students)) }
	d.Expected, d.Low, d.High, d.Departure = blanks(), blanks(), blanks(), blanks()
	d.Mastery = d.Expected
	for _, g := range groups {
		narrow := s.newLayout(kernel.Pick(d.Concepts, g.concepts))
		part, err := s.diagnoseBatch(ctx, narrow, answers, kernel.Pick(histories, g.students))
		if err != nil {
			return nil, err
		}
		for i, student := range g.students {
			expected, departure := d.Expected.Row(int(student)), d.Departure.Row(int(student))
			low, high := d.Low.Row(int(student)), d.High.Row(int(student))
			for j, concept := range g.concepts {
				expected[concept], departure[concept] = part.Expected.At(i, j), part.Departure.At(i, j)
				low[concept], high[concept] = part.Low.At(i, j), part.High.At(i, j)
			}
		}
	}
	return d, ctx.Err()
}

// isWorthSplitting counts a concept by the exercises that stand for it, since a topic takes the work of all its parts.
func isWorthSplitting(layout *layout, groups []group, students int) bool {
	exercises := make([]int, len(layout.concepts))
	for i, place := range layout.places {
		exercises[place] = len(layout.query.Samples.Row(i))
	}
	work := 0
	for _, g := range groups {
		for _, concept := range g.concepts {
			work += len(g.students) * exercises[concept]
		}
	}
	return sparseRatio*work <= students*len(layout.query.Grid)
}

// groupByConcepts leaves out the students who have enough answers on nothing.
func groupByConcepts(d *Diagnoses, leastEvidence int) []group {
	var groups []group
	var open group
	for student := range d.Students {
		hasEnough := false
		for concept, evidence := range d.Evidence.Row(student) {
			if evidence < float32(leastEvidence) {
				continue
			}
			hasEnough = true
			if at, found := slices.BinarySearch(open.concepts, int32(concept)); !found {
				open.concepts = slices.Insert(open.concepts, at, int32(concept))
			}
		}
		if hasEnough {
			open.students = append(open.students, int32(student))
		}
		if open.cells() >= groupCells {
			groups, open = append(groups, open), group{}
		}
	}
	if open.cells() > 0 {
		groups = append(groups, open)
	}
	return groups
}
