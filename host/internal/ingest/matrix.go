package ingest

import (
	"slices"
	"strings"
	"unicode/utf8"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/listing"
	"cogdiag/host/internal/message"
)

var transposedRemedy = message.New("transpose_matrix",
	"if the Q-matrix is transposed, give it a row for each exercise and a column for each concept")

// matrix is a Q-matrix of zeros and ones.
type matrix struct {
	// concepts holds the names of the columns, and is nil if they have none.
	concepts []string
	width    int
	rows     []matrixRow
	// exercises is what the rows of one with no ids were taken to be, once they have been.
	exercises []string
}

type matrixRow struct {
	dataset.Exercise
	// ones holds the columns that are set.
	ones []int
	line int
}

var matrixSchema = schema{columns: slices.Delete(slices.Clone(exercisesSchema.columns), 1, 2), ranked: true}

// readMatrix reads a 0/1 Q-matrix. One with no ids waits in r.unplaced for the answers to say what its rows are.
func (r *reader) readMatrix(s *sheet, shape shape) error {
	h := r.match(shape.topRow, matrixSchema)
	h.width = shape.width
	if h.positions[0] < 0 && startsWithIDs(shape, h) {
		h.positions[0] = 0
	}
	m := &matrix{}
	if err := m.claimConceptColumns(&h, shape); err != nil {
		return atRow(s.path, h.line, err)
	}
	err := r.readRows(s, h, func(row *table) error {
		if strings.EqualFold(row.cells[0], "total") {
			r.note(s.path, "total_row_dropped", "row {row} was dropped as a total", row.line)
			return nil
		}
		return m.addRow(row)
	})
	if err != nil {
		return err
	}
	ids := make([]string, len(m.rows))
	for i, row := range m.rows {
		ids[i] = row.ID
	}
	// R and pandas number the rows that have no names.
	areRowNumbers := slices.Equal(ids, numbered(len(ids), 1)) || slices.Equal(ids, numbered(len(ids), 0))
	if h.positions[0] < 0 || isUnnamed(h.nameOf(0)) && areRowNumbers {
		r.unplaced = m
		return nil
	}
	return r.describeMatrix(m, ids, 1)
}

// startsWithIDs reports whether the first column of a Q-matrix names the exercises, though its heading does not say so.
func startsWithIDs(shape shape, h header) bool {
	flags, others := shape.count(0, isFlag)
	return others >= max(1, flags) || shape.hasHeader && isUnnamed(h.cells[0])
}

// claimConceptColumns finds the columns that stand for concepts, and adds them to those that the header claims.
func (m *matrix) claimConceptColumns(h *header, shape shape) error {
	for position := range h.width {
		name := at(h.cells, position)
		lacksName := shape.hasHeader && (name == "" || position == 0 && isUnnamed(name))
		if slices.Contains(h.positions, position) || lacksName || holdsRemarks(shape, position) {
			continue
		}
		if !utf8.ValidString(name) {
			return errNotUTF8
		}
		h.claimed = append(h.claimed, position)
		if shape.hasHeader {
			m.concepts = append(m.concepts, name)
		}
		m.width++
	}
	if len(sortedSet(m.concepts)) < len(m.concepts) {
		return invalid("concept_column_twice",
			"two concepts among {names} have one name; remove or rename one", listing.Quoted(m.concepts))
	}
	return nil
}

// holdsRemarks reports whether a column has text, and nothing that could be a 0 or a 1.
func holdsRemarks(shape shape, position int) bool {
	numbers, others := shape.count(position, isNumber)
	flags, _ := shape.count(position, isFlag)
	return numbers == 0 && flags == 0 && others > 0
}

// addRow reads one exercise's row.
func (m *matrix) addRow(row *table) (err error) {
	read := matrixRow{Exercise: dataset.Exercise{ID: row.cells[0], Text: row.cells[1]}, line: row.line}
	if read.Subjective, err = isSubjective(row.cells[2]); err != nil {
		return err
	}
	for column, position := range row.header.claimed {
		if position >= len(row.record) {
			break
		}
		if row.record[position] == "0" { // nearly every cell
			continue
		}
		cell := strings.TrimSpace(row.record[position])
		set, ok := parseFlag(cell)
		if !ok {
			return invalid("not_a_flag",
				"{cell:q} is not 0 or 1; "+
					"write 1 where the exercise tests the concept, or use the columns exercise,concepts", cell)
		}
		if set {
			read.ones = append(read.ones, column)
		}
	}
	m.rows = append(m.rows, read)
	if len(m.rows) > dataset.MaxExercises {
		return invalid("matrix_too_long", "more than {limit} exercises; split the data", dataset.MaxExercises)
	}
	return nil
}

// parseFlag reads a cell of a Q-matrix, in which a blank is 0.
func parseFlag(cell string) (set, ok bool) {
	switch strings.ToLower(cell) {
	case "0", "", "false", "no", "-":
		return false, true
	case "1", "x", "true", "yes", "✓", "✔":
		return true, true
	}
	number, err := parseNumber("", cell, ';')
	return number == 1, err == nil && (number == 0 || number == 1)
}

func isFlag(cell string) bool {
	_, ok := parseFlag(cell)
	return ok
}

// placeMatrix gives the rows of the Q-matrix that has no ids to exercises, in order.
// Concepts with no names count from first.
func (r *reader) placeMatrix(exercises []string, first int) error {
	m := r.unplaced
	isTransposed := m.width == len(exercises) &&
		(len(m.rows) != len(exercises) || slices.Equal(m.concepts, exercises) && !isNumber(exercises[0]))
	switch {
	case isTransposed:
		return message.Invalid(r.qMatrix.path, "matrix_transposed",
			"it has a column for each of the {count} exercises; {remedy}", len(exercises), transposedRemedy)
	case len(m.rows) != len(exercises):
		return message.Invalid(r.qMatrix.path, "matrix_rows_differ",
			"it has {rows} rows with no ids under the header {header}, for the {count} exercises {exercises}; "+
				"give it a first column, exercise, or leave out a column of the answers with {option}",
			len(m.rows), listing.Quoted(m.concepts), len(exercises), listing.Quoted(exercises),
			option("ignore_column", ""))
	}
	m.exercises = exercises
	r.note(r.qMatrix.path, "matrix_placed",
		"the rows have no ids, and were taken in order as the exercises {exercises}", listing.Quoted(exercises))
	return r.describeMatrix(m, exercises, first)
}

func (r *reader) describeMatrix(m *matrix, exercises []string, first int) error {
	concepts := m.concepts
	if concepts == nil {
		concepts = numbered(m.width, first)
	}
	for _, id := range concepts {
		if _, named := r.concepts[id]; !named {
			r.concepts[id] = dataset.Concept{ID: id}
		}
	}
	for i, row := range m.rows {
		row.ID = exercises[i]
		for _, column := range row.ones {
			row.Concepts = append(row.Concepts, concepts[column])
		}
		slices.Sort(row.Concepts)
		if err := r.describe(row.Exercise); err != nil {
			return atRow(r.qMatrix.path, row.line, err)
		}
	}
	return nil
}
