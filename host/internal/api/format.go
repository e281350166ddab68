package api

import (
	"fmt"
	"strings"

	"cogdiag/host/internal/ingest"
)

// FormatQuery settles what uploaded files leave open. All but the first are the commands' flags of the same names.
type FormatQuery struct {
	Untagged      bool     `query:"untagged" doc:"Accept exercises that nothing describes, to tag them later."`
	Layout        string   `query:"layout" doc:"The layout of the answers, such as wide."`
	Columns       []string `query:"column,explode" doc:"The files' own name for a column, as in student=Pupil."`
	IgnoreColumns []string `query:"ignore_column,explode" doc:"A gradebook's column that is not an exercise."`
	QMatrix       string   `query:"q_matrix" doc:"The name of the file that tags the exercises."`
	Quizzes       string   `query:"quizzes" enum:"same,separate" doc:"Whether columns of one name in several gradebooks are one exercise."`
	Dates         string   `query:"dates" enum:"dmy,mdy,ymd" doc:"The order of dates such as 01/02/2026."`
	Encoding      string   `query:"encoding" doc:"The files' encoding, such as windows-1252, if it is not UTF-8."`
}

func (f FormatQuery) options() (ingest.Options, error) {
	format := ingest.Format{
		Layout: f.Layout, Columns: map[string]string{}, IgnoreColumns: f.IgnoreColumns, QMatrix: f.QMatrix,
		Quizzes: f.Quizzes, Dates: f.Dates, Encoding: f.Encoding,
	}
	for _, pair := range f.Columns {
		ours, theirs, found := strings.Cut(pair, "=")
		if !found {
			return ingest.Options{}, invalid("query.column", fmt.Sprintf("write %.30q as COLUMN=NAME, such as student=Pupil", pair))
		}
		format.Columns[ours] = theirs
	}
	return ingest.Options{Format: format, Untagged: f.Untagged}, nil
}
