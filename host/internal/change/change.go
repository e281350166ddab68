package change

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// Known is what a dataset has before a change. Nothing that it returns is changed, apart from lists of responses.
type Known interface {
	// Bank returns the exercises, the concepts and the quizzes.
	Bank() *dataset.Dataset
	// Students returns everybody. It is called once, and only if the change needs it.
	Students() ([]dataset.Student, error)
	// Student finds one by their id, or by one that they had before a merge.
	Student(id string) (student dataset.Student, found bool, err error)
	// Responses returns a student's responses in order of id.
	Responses(student string) ([]dataset.Response, error)
	// Superseded returns what a student's responses were before they were corrected or removed.
	Superseded(student string) ([]dataset.Response, error)
	// WasErased reports whether a student who was erased had this among their [Identifiers].
	WasErased(identifier dataset.Alias) (bool, error)
	// HasReturned reports whether a stored student was erased before, and came back without anybody being asked.
	HasReturned(student string) (bool, error)
}

// Upload is what was read, from files or from a platform, and what its sender says of it.
type Upload struct {
	// Data has all that names its own students and exercises: answers that come one to a row, tags and lists.
	Data   *dataset.Dataset
	Sheets []dataset.Sheet
	Options
}

// Options is what the sender of an [Upload] says of it.
type Options struct {
	Answers Answers
	// Quizzes is [SameQuiz], [SeparateQuizzes], or empty to go by the evidence.
	Quizzes string
	// Undescribed, if it is set, returns the error for a column that nothing describes. Otherwise it is left untagged.
	Undescribed func(exercise string) error
	// InModel, if it is set, reports whether a model knows an exercise, which then needs no description.
	InModel func(exercise string) bool
	// InOrder says that the sender put the sheets in order, the latest last.
	InOrder bool
	// RepeatsAreAttempts says that a second row with a student's id or name is their second attempt.
	RepeatsAreAttempts bool
}

// The values of [Options.Quizzes]: whether columns of one name in several sheets are one exercise.
const (
	SameQuiz        = "same"
	SeparateQuizzes = "separate"
)

// moodlePlatform is the platform of an uploaded Moodle report, and the source of the ids in it.
const moodlePlatform = "moodle"

// Change is what an upload does to a dataset. Store it only if [Statement.Err] is nil.
type Change struct {
	Statement
	// Newcomers has the students who come with responses, and Students the others that are new or altered.
	Newcomers, Students []dataset.Student
	// Readmitted has the ids of the students who had returned after an erasure, and whom the user has now agreed to.
	Readmitted []string
	// Quizzes has those that are new or altered, whole.
	Quizzes []dataset.Quiz
	// Exercises and Concepts are as the upload describes them. What is blank keeps its stored value.
	Exercises []dataset.Exercise
	Concepts  []dataset.Concept
	// Read counts what the upload holds.
	Read struct{ Students, Exercises, Responses int }

	planner *planner
}

// planner holds a change while it is worked out.
type planner struct {
	Upload
	known     Known
	statement *Statement
	roster    roster
	bank      bank
	// headings counts the sheets that have each heading, and headingKeys remembers [headingKey].
	headings    map[string]int
	headingKeys map[string]string
	// err is the first failure. Steps go on after one, with nothing in place of what could not be had.
	err error
}

func (p *planner) fail(err error) { p.err = cmp.Or(p.err, err) }

// Decide works out what an upload does to what is known.
func Decide(ctx context.Context, known Known, upload Upload) (*Change, error) {
	keys := sheetKeys(upload.Sheets)
	if err := upload.Answers.check(keys); err != nil {
		return nil, err
	}
	if !slices.Contains([]string{"", SameQuiz, SeparateQuizzes}, upload.Quizzes) {
		return nil, message.Invalid("quizzes", "unknown_quizzes", "{value:q} is not same or separate", upload.Quizzes)
	}
	if err := each(upload.Sheets, checkSheet); err != nil {
		return nil, err
	}
	if upload.Data == nil {
		upload.Data = &dataset.Dataset{}
	}
	change := &Change{}
	p := &planner{Upload: upload, known: known, statement: &change.Statement, headingKeys: map[string]string{}}
	change.planner = p
	p.bank = newBank(known.Bank(), upload.Data, upload.InModel)
	p.roster = newRoster()
	if len(upload.Sheets) > 0 {
		p.loadRoster()
	}
	p.takeLog()
	p.placeTags()
	for i := range upload.Sheets {
		if err := cmp.Or(p.err, ctx.Err()); err != nil {
			return nil, err
		}
		p.takeSheet(&sheet{Sheet: &upload.Sheets[i], key: keys[i]})
	}
	p.finish(change)
	return change, p.err
}

// checkSheet refuses a sheet that no reader of files would give, but a platform might.
func checkSheet(s dataset.Sheet) error {
	isRagged := func(row dataset.Row) bool { return len(row.Scores) != len(s.Columns) }
	if len(s.Columns) == 0 || slices.ContainsFunc(s.Rows, isRagged) {
		return message.Invalid(s.Place, "sheet_malformed", "it has no questions, or a row has not a cell for each")
	}
	_, err := ParseDate(s.Place, s.Date)
	return err
}

// sheet is a sheet, and what has been decided about it.
type sheet struct {
	*dataset.Sheet
	key string
	// name is what to call its quiz, if that is new.
	name  string
	title title
	// isLocal and isWorded say what its headings are: see [areLocal] and [areWorded].
	isLocal, isWorded bool
	// wantsOwnExercises is set if the user said that it is a new quiz.
	wantsOwnExercises bool
	// isAnonymous is set if nothing names its students.
	isAnonymous bool
	// date is the day on which it was sat, as far as the user or the sheet says.
	date string
	// people is the students that it has, in the order of their first rows.
	people []*person
	// candidates has every quiz. sampled is how many people their evidence stands for, and classSize is 0 until needed.
	candidates         []*candidate
	sampled, classSize int
	// exercises has each column's, and columnOf is its inverse.
	exercises []string
	columnOf  map[string]int
	statement SheetStatement
}

func (p *planner) takeSheet(s *sheet) {
	s.name = cmp.Or(p.Answers.about(nameKind, s.key), strings.TrimSpace(s.Name), "quiz")
	s.isLocal, s.isWorded = areLocal(s.Columns), areWorded(s.Columns)
	s.isLocal = s.isLocal || s.Platform == moodlePlatform // Its columns are slots, whatever they are called.
	s.date = cmp.Or(p.answeredDate(s), s.Date, commonDate(s.Rows))
	s.statement = SheetStatement{Key: s.key, Place: s.Place}
	if p.Answers[quizKind+":"+s.key] == chooseSkip {
		s.say(Skipped, youSaid)
	} else {
		p.matchStudents(s)
		s.title = titleOf(s.name, p.roster.groups)
		p.carryOut(s, p.decide(s))
	}
	p.statement.add(s.statement.Tally)
	p.statement.Sheets = append(p.statement.Sheets, s.statement)
}

// answeredDate returns the date that the user gave this sheet. One that they gave for several sheets is only for those
// that turn out to be new sittings, so it is no evidence.
func (p *planner) answeredDate(s *sheet) string {
	if len(p.Sheets) == 1 {
		return p.Answers.about(dateKind, s.key)
	}
	return p.Answers[dateKind+":"+s.key]
}

// commonDate returns the day that most rows have, and the earliest of several.
func commonDate(rows []dataset.Row) string {
	const day = 24 * 60 * 60 * 1000
	counts := map[int64]int{}
	var common int64
	for i := range rows {
		if rows[i].Time == 0 {
			continue
		}
		midnight := rows[i].Time - rows[i].Time%day
		counts[midnight]++
		if counts[midnight] > counts[common] || counts[midnight] == counts[common] && midnight < common {
			common = midnight
		}
	}
	return DateOf(common)
}

func (p *planner) finish(change *Change) {
	for _, student := range p.roster.students {
		if student.isAltered {
			student.Groups = slices.Sorted(slices.Values(student.Groups))
		}
		if !student.isStored && len(student.edits) > 0 {
			change.Newcomers = append(change.Newcomers, student.Student)
		} else if student.isAltered {
			change.Students = append(change.Students, student.Student)
		}
		if student.isReadmitted {
			change.Readmitted = append(change.Readmitted, student.ID)
		}
		if student.isInUpload {
			change.Read.Students++
		}
	}
	change.Quizzes = p.bank.alteredQuizzes()
	change.Exercises, change.Concepts = p.bank.describedExercises(), p.Data.Concepts
	change.Read.Exercises = len(change.Exercises)
	change.Read.Responses = p.Data.Responses.Len()
	for _, s := range p.Sheets {
		for i := range s.Rows {
			change.Read.Responses += countMarks(s.Rows[i].Scores)
		}
	}
}

// History is a student's responses before and after a change. Those in After that have no id are new.
type History struct {
	Student string
	// IsNew is set for one of the change's Newcomers.
	IsNew         bool
	Before, After []dataset.Response
}

// EachHistory works out the responses of each student whom the change may touch, in order of id. The lists are valid
// until visit returns. It may store them.
func (c *Change) EachHistory(visit func(History) error) error {
	p := c.planner
	touched := slices.DeleteFunc(slices.Clone(p.roster.students), func(s *student) bool { return len(s.edits) == 0 })
	slices.SortFunc(touched, func(a, b *student) int { return strings.Compare(a.ID, b.ID) })
	var after []dataset.Response
	for _, student := range touched {
		before := p.storedResponses(student)
		after = student.edited(append(after[:0], before...), nil)
		if p.err != nil {
			return p.err
		}
		if err := visit(
			History{Student: student.ID, IsNew: !student.isStored, Before: before, After: after},
		); err != nil {
			return err
		}
	}
	return nil
}

// edit is one step of a change to a student's responses. It may reuse the list that it is given. Unless superseded is
// nil, it appends to that each response that it corrects or removes.
type edit func(responses []dataset.Response, superseded *[]dataset.Response) []dataset.Response

func (s *student) edited(responses []dataset.Response, superseded *[]dataset.Response) []dataset.Response {
	for _, apply := range s.edits {
		responses = apply(responses, superseded)
	}
	return responses
}

func (p *planner) storedResponses(s *student) []dataset.Response {
	if !s.isStored {
		return nil
	}
	responses, err := p.known.Responses(s.ID)
	p.fail(err)
	return responses
}

// responses returns a student's responses as the change leaves them so far.
func (p *planner) responses(s *student) []dataset.Response {
	return s.edited(p.storedResponses(s), nil)
}

// cell is the place of a mark in a student's quizzes.
type cell struct{ sitting, exercise string }

// superseded returns the marks that a student's cells have had, and have no more.
func (p *planner) superseded(s *student) map[cell][]mark {
	var past []dataset.Response
	if s.isStored {
		stored, err := p.known.Superseded(s.ID)
		p.fail(err)
		past = stored
	}
	if s.hasCorrections {
		s.edited(p.storedResponses(s), &past)
	}
	marks := map[cell][]mark{}
	for i := range past {
		at := cell{past[i].Sitting, past[i].Exercise}
		marks[at] = append(marks[at], markOf(&past[i]))
	}
	return marks
}
