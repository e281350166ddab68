package ingest

import "cogdiag/host/internal/dataset"

// Pair asks for one prediction.
type Pair struct {
	Student, Exercise string
	// Time is when the answer would be given, in milliseconds since 1970, or 0.
	Time int64
	// Line is the pair's row in its file, for messages.
	Line int
}

var pairsSchema = schema{required: 2, columns: []column{
	studentColumn, exerciseColumn, responsesSchema.columns[longDate], responsesSchema.columns[longTime],
}}

// The places of the optional columns in pairsSchema.
const (
	pairDate = 2 + iota
	pairTime
)

// ReadPairs reads a file with the columns student, exercise and perhaps time, keeping its order and repeats.
func ReadPairs(path string, format Format) ([]Pair, error) {
	r, s, err := openLoneTable(path, format, pairsSchema)
	if err != nil {
		return nil, err
	}
	h, err := r.findHeader(s, pairsSchema)
	if err != nil {
		return nil, err
	}
	var pairs []Pair
	times := r.newTimeParser(s, &h, pairDate, pairTime)
	err = r.readRows(s, h, func(row *table) error {
		if row.cells[0] == "" || row.cells[1] == "" {
			return invalid("pair_blank", "the student or the exercise is blank; fill it in, or remove the row")
		}
		when, err := times.parse(row)
		if err != nil {
			return err
		}
		pairs = append(pairs, Pair{Student: row.cells[0], Exercise: row.cells[1], Time: when.Time, Line: row.line})
		return dataset.CheckTime(when.Time)
	})
	if err != nil {
		return nil, err
	}
	return pairs, nil
}
