package ingest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"cogdiag/host/internal/change"
)

// Format holds a user's answers to what the files leave open. Each field is an option, and may be left empty.
type Format struct {
	// Layout is one of [Layouts], for every file of answers.
	Layout string `json:"layout,omitempty"`
	// Columns gives the files' own name for any of [MappedColumns]. An empty name leaves that column unread.
	Columns map[string]string `json:"columns,omitempty"`
	// IgnoreColumns names columns of a gradebook that are not exercises.
	IgnoreColumns []string `json:"ignore_columns,omitempty"`
	// QMatrix is the file that tags the exercises: a name for [Open], and a path for [OpenPaths].
	QMatrix string `json:"q_matrix,omitempty"`
	// Key is the file of right answers, named in the same way.
	Key string `json:"key,omitempty"`
	// Quizzes is "same" if columns of one name in several gradebooks are one exercise, and "separate" if not.
	Quizzes string `json:"quizzes,omitempty"`
	// Answers settles which quiz a sheet is and who its students are. Each is ID=VALUE: see [change.Answers].
	Answers []string `json:"answers,omitempty"`
	// Dates is one of [DateOrders].
	Dates string `json:"dates,omitempty"`
	// TimeZone is that of times that name none, as in Europe/London. Without it they are in UTC.
	TimeZone string `json:"time_zone,omitempty"`
	// Encoding is that of text with no byte-order mark, by a name that browsers know, such as "windows-1252".
	Encoding string `json:"encoding,omitempty"`
	// Missing holds further codes for "no mark", such as 99.
	Missing []string `json:"missing,omitempty"`
	// TagSeparator joins the concepts of an exercise, as | always does.
	TagSeparator string `json:"tag_separator,omitempty"`
	// FullMarks is for the questions whose sheet states none. Each is "Q1=4", or "4" for all of them.
	// In place of a number, "highest" takes the highest mark that anyone has.
	FullMarks []string `json:"full_marks,omitempty"`
	// Totals is one of [TotalsChoices].
	Totals string `json:"totals,omitempty"`
	// HiddenRows is one of [HiddenRowsChoices].
	HiddenRows string `json:"hidden_rows,omitempty"`
	// Zeros is one of [ZerosChoices]. It is for a platform that gives 0 to a written answer until it is marked.
	Zeros string `json:"zeros,omitempty"`
	// Blanks is one of [BlanksChoices]. It says what a blank means in a gradebook's row that has marks.
	Blanks string `json:"blanks,omitempty"`
	// KeyVersions is one of [KeyVersionsChoices]. It is for a paper whose versions seem to shuffle its questions.
	KeyVersions string `json:"key_versions,omitempty"`
}

// MappedColumns lists the keys of [Format.Columns].
var MappedColumns = []string{
	"student", "exercise", "score", "max_score", "time", "concepts", "text", "name", "groups",
	"order", "choice", "event", "sitting",
}

// The values of the options that have a few.
const (
	dayFirst   = "dmy"
	monthFirst = "mdy"
	yearFirst  = "ymd"
	// serialDates is a spreadsheet's count of days.
	serialDates = "serial"

	ignoreTotals     = "ignore"
	skipHidden       = "skip"
	zerosAreMarks    = "marks"
	zerosUnmarked    = "unmarked"
	blanksWrong      = "wrong"
	blanksUnanswered = "unanswered"
	highestMark      = "highest"
	sameOrder        = "same-order"
)

// The values that each of those options takes.
var (
	QuizChoices        = []string{change.SameQuiz, change.SeparateQuizzes}
	DateOrders         = []string{dayFirst, monthFirst, yearFirst, serialDates}
	TotalsChoices      = []string{"check", ignoreTotals}
	HiddenRowsChoices  = []string{"read", skipHidden}
	ZerosChoices       = []string{zerosAreMarks, zerosUnmarked}
	BlanksChoices      = []string{blanksUnanswered, blanksWrong}
	KeyVersionsChoices = []string{"ask", sameOrder}
)

func (f Format) check() error {
	err := cmp.Or(
		checkChoice("layout", f.Layout, Layouts()),
		checkChoice("quizzes", f.Quizzes, QuizChoices),
		checkChoice("dates", f.Dates, DateOrders),
		checkChoice("totals", f.Totals, TotalsChoices),
		checkChoice("hidden_rows", f.HiddenRows, HiddenRowsChoices),
		checkChoice("zeros", f.Zeros, ZerosChoices),
		checkChoice("blanks", f.Blanks, BlanksChoices),
		checkChoice("key_versions", f.KeyVersions, KeyVersionsChoices),
	)
	for _, column := range slices.Sorted(maps.Keys(f.Columns)) {
		err = cmp.Or(err, checkChoice("column", column, MappedColumns))
	}
	for _, given := range f.FullMarks {
		_, value := splitFullMarks(given)
		if number, _ := asNumber(value); value != highestMark && !isFullMarks(number) {
			return invalid("full_marks_unreadable", "{option}: {value:q} gives no full marks; write 4, Q1=4 or highest",
				option("full_marks", ""), given)
		}
	}
	if _, unknown := htmlindex.Get(f.Encoding); f.Encoding != "" && unknown != nil {
		return invalid("encoding_unknown",
			"{option}: {value:q} is not known; give a name such as windows-1252, gbk or shift_jis",
			option("encoding", ""), f.Encoding)
	}
	return err
}

func checkChoice(name, value string, choices []string) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return invalid("reading_option_unknown", "{option}: {value:q} is not one of: {choices}",
		option(name, ""), value, strings.Join(choices, ", "))
}

// splitFullMarks reads one of [Format.FullMarks]. The heading is empty if it is for every question.
func splitFullMarks(given string) (heading, value string) {
	sign := strings.LastIndexByte(given, '=')
	return strings.TrimSpace(given[:max(sign, 0)]), strings.TrimSpace(given[sign+1:])
}

// fullMarksOf returns what the user gave as a question's full marks, or "".
func (f Format) fullMarksOf(heading string) (found string) {
	for _, given := range f.FullMarks {
		switch of, value := splitFullMarks(given); {
		case of == "":
			found = value
		case bare(of) == bare(heading):
			return value
		}
	}
	return found
}

func (f Format) isIgnored(heading string) bool {
	return slices.ContainsFunc(f.IgnoreColumns, func(ignored string) bool { return bare(ignored) == bare(heading) })
}

// isMissingCode reports whether a cell is one of the user's codes for "no mark". A number that is also a mark above 0
// for this question is a mark: the code 9 must not take away nine out of ten.
func (f *Format) isMissingCode(cell string, fullMarks float64) bool {
	if len(f.Missing) == 0 {
		return false
	}
	number, isNumber := asNumber(cell)
	if isNumber && number > 0 && number <= cmp.Or(fullMarks, 1) {
		return false
	}
	return slices.ContainsFunc(f.Missing, func(code string) bool {
		code = strings.TrimSpace(code)
		value, isValue := asNumber(code)
		return strings.EqualFold(code, cell) || isNumber && isValue && value == number
	})
}
