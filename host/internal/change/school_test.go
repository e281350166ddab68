package change_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"cogdiag/host/internal/change"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/store"
)

// school keeps a dataset in memory, as a store would.
type school struct {
	tb         testing.TB
	bank       dataset.Dataset
	students   map[string]dataset.Student
	responses  map[string][]dataset.Response
	superseded map[string][]dataset.Response
	lastID     int64
	options    ingest.Options
}

func newSchool(tb testing.TB) *school {
	return &school{
		tb:         tb,
		students:   map[string]dataset.Student{},
		responses:  map[string][]dataset.Response{},
		superseded: map[string][]dataset.Response{},
		options:    ingest.Options{Untagged: true, Responses: ingest.Optional},
	}
}

func (s *school) Bank() *dataset.Dataset           { return &s.bank }
func (s *school) HasReturned(string) (bool, error) { return false, nil }

func (s *school) WasErased(dataset.Alias) (bool, error) { return false, nil }

func (s *school) Students() (students []dataset.Student, err error) {
	for _, id := range slices.Sorted(maps.Keys(s.students)) {
		students = append(students, s.students[id])
	}
	return students, nil
}

func (s *school) Student(id string) (dataset.Student, bool, error) {
	student, found := s.students[id]
	return student, found, nil
}

func (s *school) Responses(id string) ([]dataset.Response, error) {
	return slices.Clone(s.responses[id]), nil
}
func (s *school) Superseded(id string) ([]dataset.Response, error) {
	return slices.Clone(s.superseded[id]), nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// files is names and contents in turn.
type files []string

// try stores an upload unless it has open questions.
func (s *school) try(sent files, answers ...string) *change.Statement {
	s.tb.Helper()
	folder := fstest.MapFS{}
	for i := 0; i < len(sent); i += 2 {
		folder[sent[i]] = &fstest.MapFile{Data: []byte(sent[i+1])}
	}
	options := s.options
	options.Answers = answers
	if len(s.bank.Exercises) > 0 {
		options.Known = func(id string) bool {
			_, ok := s.bank.ExerciseIndex(id)
			return ok
		}
	}
	reading, err := ingest.Open(folder, options)
	if err != nil {
		s.tb.Fatalf("%v\n%s", err, sent)
	}
	return s.deliver(must(reading.Upload()))
}

func (s *school) deliver(upload change.Upload) *change.Statement {
	s.tb.Helper()
	decided, err := change.Decide(s.tb.Context(), s, upload)
	if err != nil {
		s.tb.Fatal(err)
	}
	if !decided.IsOpen() {
		s.keep(decided)
	}
	return &decided.Statement
}

// keep stores a change, and checks that it does what its statement says.
func (s *school) keep(decided *change.Change) {
	s.tb.Helper()
	exercises := slices.Clone(decided.Exercises)
	for i := range exercises {
		if at, ok := s.bank.ExerciseIndex(exercises[i].ID); ok && exercises[i].Concepts == nil {
			exercises[i].Concepts = s.bank.Exercises[at].Concepts
		}
		exercises[i].Undescribed = false
	}
	s.bank = store.BankChange{Exercises: exercises, Quizzes: decided.Quizzes}.AppliedTo(&s.bank)
	for _, student := range slices.Concat(decided.Newcomers, decided.Students) {
		s.students[student.ID] = student
	}
	growth := 0
	must(0, decided.EachHistory(func(history change.History) error {
		after := slices.Clone(history.After)
		growth += len(after) - len(history.Before)
		for _, before := range history.Before {
			i := slices.IndexFunc(after, func(r dataset.Response) bool { return r.ID == before.ID })
			record := change.StudentRecord{Removed: []dataset.Response{before}}
			if i >= 0 {
				record = change.StudentRecord{
					Corrected: []change.Revision[dataset.Response]{{Before: &before, After: &after[i]}},
				}
			}
			s.superseded[history.Student] = append(s.superseded[history.Student], record.Superseded()...)
		}
		cells := map[[2]string]bool{}
		for i, response := range after {
			if cell := [2]string{response.Sitting, response.Exercise}; cells[cell] && response.Sitting != "" {
				s.tb.Errorf("%s has two marks in %v", history.Student, cell)
			} else if cells[cell] = true; response.ID == 0 {
				s.lastID++
				after[i].ID = s.lastID
			}
		}
		s.responses[history.Student] = after
		return nil
	}))
	if growth != decided.Added-decided.Removed {
		s.tb.Errorf("the responses grew by %d, and the statement says %+v", growth, decided.Tally)
	}
}

// outcome sums a statement up: the ids of its open questions, or else each sheet's decision and counts.
func outcome(statement *change.Statement) string {
	var parts []string
	for _, question := range statement.Open() {
		parts = append(parts, "asks "+question.ID)
	}
	if len(parts) > 0 {
		return strings.Join(parts, "; ")
	}
	for _, sheet := range statement.Sheets {
		parts = append(
			parts,
			fmt.Sprintf("%s %s +%d ~%d -%d", sheet.Decision, sheet.Sitting, sheet.Added, sheet.Changed, sheet.Removed),
		)
	}
	if len(parts) == 0 {
		return fmt.Sprintf("+%d ~%d", statement.Added, statement.Changed)
	}
	return strings.Join(parts, "; ")
}

func (s *school) expect(want string, sent files, answers ...string) *change.Statement {
	s.tb.Helper()
	statement := s.try(sent, answers...)
	if got := outcome(statement); got != want {
		s.tb.Fatalf("%s: got %q, want %q\n%v", sent[0], got, want, statement.Questions)
	}
	return statement
}

// marks lists a student's as exercise=mark/full marks, in order of arrival.
func (s *school) marks(student string) string {
	var marks []string
	for _, r := range s.responses[student] {
		marks = append(marks, fmt.Sprintf("%s=%v/%v", r.Exercise, r.Mark(), r.FullMarks()))
	}
	return strings.Join(marks, " ")
}

var (
	firstNames = strings.Fields(
		"Ada Ben Cleo Dev Eve Finn Gia Hana Ivo Jonah Kofi Lena Milo Nia Oscar Priya Quentin Rosa Sami Tara " +
			"Umar Vera Wen Ximena Yusuf Zoë Amara Bruno Carys Dmitri",
	)
	lastNames = strings.Fields(
		"Orr Okafor Marsh Patel Novak Doyle Russo Sato Brandt Whitaker Mensah Fischer Grant Evans O'Neil " +
			"Kowalski Haddad Lindqvist Tanaka D'Souza Abara Petrov Nguyen Castillo " +
			"Müller Thornton Iqbal Moreau Eze Jansen Silva",
	)
)

// pupils returns names that are all different. Those of two classes are too.
func pupils(class, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = firstNames[i] + " " + lastNames[(i+7*class)%len(lastNames)]
	}
	return names
}

// drawMarks returns marks for pupils of these abilities, on questions of these difficulties.
func drawMarks(random *rand.Rand, abilities, difficulties []float64, fullMarks []int) [][]int {
	marks := make([][]int, len(abilities))
	for i, ability := range abilities {
		marks[i] = make([]int, len(difficulties))
		for j, difficulty := range difficulties {
			for range fullMarks[j] {
				if random.Float64() < 1/(1+math.Exp(difficulty-ability)) {
					marks[i][j]++
				}
			}
		}
	}
	return marks
}

func normals(random *rand.Rand, count int, mean float64) []float64 {
	values := make([]float64, count)
	for i := range values {
		values[i] = mean + random.NormFloat64()
	}
	return values
}

// table is a gradebook's cells. The first row is the header, and the second has the full marks.
type table [][]string

// quiz returns the marks of twenty pupils of a class, out of 2 on each of ten questions.
func quiz(seed uint64, class int) table {
	abilities := normals(rand.New(rand.NewPCG(uint64(class), 1)), 20, 0.5)
	random := rand.New(rand.NewPCG(seed, 2))
	t := table{
		strings.Fields("Name Class Q1 Q2 Q3 Q4 Q5 Q6 Q7 Q8 Q9 Q10"),
		append([]string{"Out of", ""}, slices.Repeat([]string{"2"}, 10)...),
	}
	for i, marks := range drawMarks(random, abilities, normals(random, 10, 0), slices.Repeat([]int{2}, 10)) {
		t = append(
			t,
			append(
				[]string{pupils(class, 20)[i], "7" + string(rune('a'+class))},
				strings.Fields(strings.Trim(fmt.Sprint(marks), "[]"))...),
		)
	}
	t[2][2] = "2"
	return t
}

// with returns the table with another value in one cell.
func (t table) with(row, column int, cell string) table {
	changed := slices.Clone(t)
	changed[row] = slices.Clone(t[row])
	changed[row][column] = cell
	return changed
}

func (t table) without(column int) (cut table) {
	for _, row := range t {
		cut = append(cut, slices.Delete(slices.Clone(row), column, column+1))
	}
	return cut
}

// plus returns the table with a further column, whose cells are made from their rows' numbers.
func (t table) plus(heading string, cell func(row int) string) (wider table) {
	for i, row := range t {
		wider = append(wider, append(slices.Clone(row), []string{heading, "", cell(i)}[min(i, 2)]))
	}
	return wider
}

// headed returns the table with its questions numbered from 1, in a format.
func (t table) headed(format string) table {
	for column := 2; column < len(t[0]); column++ {
		t = t.with(0, column, fmt.Sprintf(format, column-1))
	}
	return t
}

func (t table) dated(date string) table { return t.plus("Date", func(int) string { return date }) }

func (t table) String() string {
	var text strings.Builder
	for _, row := range t {
		for i, cell := range row {
			if strings.Contains(cell, ",") {
				cell = `"` + cell + `"`
			}
			text.WriteString([]string{"", ","}[min(i, 1)] + cell)
		}
		text.WriteString("\n")
	}
	return text.String()
}

func (t table) as(name string) files { return files{name, t.String()} }
