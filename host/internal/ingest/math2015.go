package ingest

import (
	"strings"

	"cogdiag/host/internal/dataset"
)

// The math2015 layout is a grid and a Q-matrix with no headers, and these two sheets, which count from 1.
var (
	conceptNamesSchema = schema{
		columns:  []column{named("concept", "no"), named("name", "skillnames skillname")},
		required: 2,
	}
	kindsSchema = schema{columns: []column{named("exercise", "no"), named("kind", "type")}, required: 2}
)

// readNumbered gives visit each row's number and its other cell.
func (r *reader) readNumbered(s *sheet, want schema, visit func(id, cell string) error) error {
	return r.readTable(s, want, func(row *table) error {
		if isSummaryLabel(row.cells[0]) {
			return nil
		}
		id, err := parseSerial(want.columns[0].name, row.cells[0], row.header.delimiter)
		if err != nil {
			return err
		}
		return visit(id, row.cells[1])
	})
}

func (r *reader) readConceptNames(s *sheet) error {
	return r.readNumbered(s, conceptNamesSchema, func(id, name string) error {
		// The names are written as one sentence.
		return keep(r.concepts, "concept", id, dataset.Concept{ID: id, Name: strings.TrimRight(name, ",.; ")})
	})
}

func (r *reader) readKinds(s *sheet) error {
	return r.readNumbered(s, kindsSchema, func(id, kind string) error {
		ref, err := r.answered(id)
		if err == nil {
			r.exercises[ref].Subjective, err = isSubjective(kind)
		}
		return err
	})
}
