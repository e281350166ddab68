package change

import (
	"slices"

	"cogdiag/host/internal/message"
)

// Statement says what a change does, and what must be answered before it can be stored.
type Statement struct {
	Tally
	Sheets    []SheetStatement `json:"sheets" doc:"What becomes of each sheet that has a row for each student."`
	Questions []Question       `json:"questions" doc:"What is open. While one is required, the rest may yet change."`
}

// Tally counts what becomes of marks.
type Tally struct {
	Added     int `json:"added_responses"`
	Changed   int `json:"changed_responses"`
	Removed   int `json:"removed_responses"`
	Unchanged int `json:"unchanged_responses" doc:"Those that the dataset has already."`
}

func (t *Tally) add(other Tally) {
	t.Added += other.Added
	t.Changed += other.Changed
	t.Removed += other.Removed
	t.Unchanged += other.Unchanged
}

// What a sheet can turn out to be.
const (
	NewQuiz    = "new_quiz"
	NewSitting = "new_sitting"
	Correction = "correction"
	Repeat     = "repeat"
	Skipped    = "skipped"
	Open       = "open"
)

// maxListed bounds the students and the marks that a statement lists for a sheet. Its counts have them all.
const maxListed = 1000

// SheetStatement says what becomes of one sheet.
type SheetStatement struct {
	Key      string          `json:"key" doc:"Names it in an answer, as in date:KEY=2026-09-14 or name:KEY=Sums."`
	Place    string          `json:"place" doc:"Its file, and its tab."`
	Decision string          `json:"decision" enum:"new_quiz,new_sitting,correction,repeat,skipped,open"`
	Code     string          `json:"code" doc:"The decision's reason, for a program that has sentences of its own."`
	Text     message.Message `json:"text" doc:"The decision and its reason."`
	Choices  []Choice        `json:"choices" doc:"What else it could be. The answer quiz:KEY=VALUE chooses one."`
	Quiz     string          `json:"quiz,omitempty" doc:"The quiz's id."`
	QuizName string          `json:"quiz_name,omitempty"`
	Sitting  string          `json:"sitting,omitempty" doc:"The sitting's id."`
	Date     string          `json:"date,omitempty"`
	Groups   []string        `json:"groups" doc:"The classes that the sheet names."`
	Tally
	Columns         []ColumnStatement `json:"columns"`
	NewStudents     int               `json:"new_students"`
	MatchedStudents int               `json:"matched_students"`
	Students        []RowStatement    `json:"students" doc:"Who the first 1,000 rows are."`
	Marks           []MarkStatement   `json:"marks" doc:"The first 1,000 marks that are changed or removed."`
}

// ColumnStatement is one question of a quiz.
type ColumnStatement struct {
	Heading     string  `json:"heading"`
	Exercise    string  `json:"exercise,omitempty"`
	MaxScore    float32 `json:"max_score"`
	WasMaxScore float32 `json:"was_max_score,omitzero" required:"false" doc:"The full marks that this corrects."`
}

// What a row can turn out to be, besides skipped or open.
const (
	newStudent     = "new"
	matchedStudent = "matched"
)

// RowStatement says who a row is.
type RowStatement struct {
	Row     int      `json:"row"`
	Written string   `json:"written" doc:"What the sheet calls them."`
	Status  string   `json:"status" enum:"new,matched,skipped,open"`
	ID      string   `json:"id,omitempty"`
	Name    string   `json:"name,omitempty" doc:"Their name in the dataset, or else their id."`
	Joins   []string `json:"joins,omitempty" doc:"The groups that a known student is added to."`
}

// MarkStatement is a mark that is changed or removed.
type MarkStatement struct {
	Student  string     `json:"student"`
	Name     string     `json:"name"`
	Exercise string     `json:"exercise"`
	From     *MarkOutOf `json:"from,omitempty"`
	To       *MarkOutOf `json:"to,omitempty" doc:"It is left out if the mark is removed."`
}

// MarkOutOf is some marks out of the full marks.
type MarkOutOf struct {
	Score    float64 `json:"score"`
	MaxScore float32 `json:"max_score"`
}

// Open returns the questions that must be answered.
func (s *Statement) Open() []Question {
	return slices.DeleteFunc(slices.Clone(s.Questions), func(q Question) bool { return !q.Required })
}

// IsOpen reports whether any question must be answered.
func (s *Statement) IsOpen() bool {
	return slices.ContainsFunc(s.Questions, func(q Question) bool { return q.Required })
}

// Err returns an [Unanswered] error if the change cannot be stored yet.
func (s *Statement) Err() error {
	if s.IsOpen() {
		return &Unanswered{s}
	}
	return nil
}
