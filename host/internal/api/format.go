package api

import (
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
	Key           string   `query:"key" doc:"The name of the file of right answers, for a sheet of the answers that were chosen."`
	Quizzes       string   `query:"quizzes" enum:"same,separate" doc:"Whether columns of one name in several gradebooks are one exercise."`
	Answers       []string `query:"answer,explode" doc:"The answer to a question, as ID=VALUE. Also a sheet's date or its quiz's name, as in date=2026-09-14."`
	Dates         string   `query:"dates" enum:"dmy,mdy,ymd,serial" doc:"The order of dates such as 01/02/2026."`
	TimeZone      string   `query:"time_zone" doc:"The zone of times that name none, such as Europe/London. The default is UTC."`
	Missing       []string `query:"missing,explode" doc:"A code that stands for no answer, such as 99."`
	TagSeparator  string   `query:"tag_separator" doc:"What joins an exercise's concepts, besides |."`
	FullMarks     []string `query:"full_marks,explode" doc:"The full marks where a sheet states none: 4, Q1=4 or highest."`
	Totals        string   `query:"totals" enum:"check,ignore" doc:"Whether marks must add up to a sheet's totals."`
	HiddenRows    string   `query:"hidden_rows" enum:"read,skip" doc:"What to do with a workbook's hidden rows."`
	Zeros         string   `query:"zeros" enum:"marks,unmarked" doc:"What 0 means for an essay in Canvas."`
	Blanks        string   `query:"blanks" enum:"unanswered,wrong" doc:"What a blank means in a gradebook's row that has marks."`
	KeyVersions   string   `query:"key_versions" enum:"ask,same-order" doc:"For a ZipGrade paper's versions."`
	Encoding      string   `query:"encoding" doc:"The files' encoding, such as windows-1252, if it is not UTF-8."`
}

func (f FormatQuery) options() (ingest.Options, error) {
	format := ingest.Format{
		Layout: f.Layout, Columns: map[string]string{}, IgnoreColumns: f.IgnoreColumns, QMatrix: f.QMatrix,
		Quizzes: f.Quizzes, Dates: f.Dates, Encoding: f.Encoding, Key: f.Key, TimeZone: f.TimeZone,
		Missing: f.Missing, TagSeparator: f.TagSeparator, FullMarks: f.FullMarks,
		Totals: f.Totals, HiddenRows: f.HiddenRows, Zeros: f.Zeros, Blanks: f.Blanks, Answers: f.Answers,
		KeyVersions: f.KeyVersions,
	}
	for _, pair := range f.Columns {
		ours, theirs, found := strings.Cut(pair, "=")
		if !found {
			return ingest.Options{}, invalidAt("query.column", "column_not_pair",
				"write {pair:q} as COLUMN=NAME, such as student=Pupil", pair)
		}
		format.Columns[ours] = theirs
	}
	return ingest.Options{Format: format, Untagged: f.Untagged}, nil
}
