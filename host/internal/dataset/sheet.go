package dataset

// Sheet is a table of marks as it was read, with a row for each student or attempt and a column for each question.
// It does not say which quiz it is, or who its students are: that depends on what is known already.
type Sheet struct {
	// Place is what messages call the sheet: its file, and its tab.
	Place string
	// Name is what to call its quiz if that is new: the tab's name, or else the file's.
	Name string
	// Platform is the layout of the tool that exported it, such as "moodle", or empty for a sheet that is kept by hand.
	Platform string
	// Source tells one site of a platform from another, for a connection that knows which it is. Files leave it empty.
	Source string
	// Date is the day that the sheet gives for all of its rows, as in 2026-09-14, or empty.
	Date    string
	Columns []Column
	// Rows has a student's attempts earliest first.
	Rows []Row
}

// Column is one question of a [Sheet].
type Column struct {
	// Heading is the question's name without its full marks, such as Q1. It is unique in the sheet.
	Heading string
	// Spellings are other ids that a Q-matrix or a model may have for it.
	Spellings []string
	// IsID is set if the heading is a platform's id for the question, which means the same in every sheet.
	IsID bool
	// MaxScore is the full marks, or 0 if they were not stated.
	MaxScore float32
	// Text and Concepts are what the sheet itself says of the question.
	Text     string
	Concepts []string
}

// Row is one student's attempt in a [Sheet]. If it has no id, email or name, only its place tells it from the others.
type Row struct {
	// Line is the row's number in its file, for messages.
	Line int
	// ID is the student's id in the sheet's source. A count of rows or of submissions is not one.
	ID, Email, Name string
	Groups          []string
	// Time and DateOnly are as in a [Response].
	Time     int64
	DateOnly bool
	// LocalTime is set if the time has no known zone and was taken as UTC, so it may be off by whole quarter hours.
	LocalTime bool
	// Attempt is the attempt's number if the sheet states it, and otherwise 0.
	Attempt int
	// Scores has a share of full marks for each column, or [Blank] or [Absent].
	Scores []float32
	// Choices is nil, or has what the student chose for each column.
	Choices []string
}

// What a [Row] has in place of a score.
const (
	// Blank says nothing, so it leaves any mark that is known. An unmarked or unfinished answer is blank too.
	Blank float32 = -1
	// Absent says that there is no mark, so it removes one that is known.
	Absent float32 = -2
)
