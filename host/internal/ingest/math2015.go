package ingest

import (
	"strings"

	"cogdiag/host/internal/dataset"
)

// The math2015 layout is a grid and a Q-matrix with no headers, and these two sheets, which count from 1.
var (
	conceptNamesSchema = schema{columns: []column{named("concept", "no"), named("name", "skillnames skillname")}, required: 2}
	kindsSchema        = schema{columns: []column{named("exercise", "no"), named("kind", "type")}, required: 2}
)

func (r *reader) readConceptNames(s *sheet) error {
	return r.readTable(s, conceptNamesSchema, func(row *table) error {
		// The names are written as one sentence.
		return keep(r.concepts, "concept", row.cells[0], dataset.Concept{ID: row.cells[0], Name: strings.TrimRight(row.cells[1], ",.; ")})
	})
}

func (r *reader) readKinds(s *sheet) error {
	return r.readTable(s, kindsSchema, func(row *table) error {
		ref, err := r.answered(row.cells[0])
		if err == nil {
			r.exercises[ref].Subjective, err = isSubjective(row.cells[1])
		}
		return err
	})
}
