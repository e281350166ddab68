package ingest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Pair asks for one prediction.
type Pair struct {
	Student, Exercise string
	// Line is the pair's row in its file, for messages.
	Line int
}

var pairsSchema = schema{columns: []string{"student", "exercise"}, required: 2}

// ReadPairs reads a file with the columns student and exercise, keeping its order and repeats.
func ReadPairs(path string) ([]Pair, error) {
	var pairs []Pair
	from := source{files: disk{}}
	err := from.readTable(filepath.Clean(path), pairsSchema, func(row *table) error {
		if row.cells[0] == "" || row.cells[1] == "" {
			return errors.New("the student or the exercise is blank; fill it in, or remove the row")
		}
		pairs = append(pairs, Pair{Student: row.cells[0], Exercise: row.cells[1], Line: row.line})
		return nil
	})
	if err != nil {
		return nil, err
	}
	return pairs, nil
}

// disk opens files by the paths that users give.
type disk struct{}

func (disk) Open(path string) (fs.File, error) { return os.Open(path) }
