package ingest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"cogdiag/host/internal/dataset"
)

// gridSchema has the columns of a grid that are about the student or the attempt.
var gridSchema = schema{ranked: true, columns: []column{
	named("student", "studentid userid stuid learnerid pupilid id emailaddress email username idnumber studentnumber "+
		"studentidnumber studentno sisid sid upn user learner pupil"),
	named("name", "studentname fullname pupilname yourname yourfullname whatisyourname? name: names"),
	named("first name", "givenname forename studentfirstname"),
	named("last name", "surname familyname studentlastname"),
	named("groups", "group class section sections sectionname sectionnames form classname tutorgroup homeroom period "+
		"yourclass"),
	{name: "date"},
	named("time", "timestamp datetime completed submitted submittedat"),
	{name: "attempt"},
	named("email", "emailaddress studentemail"),
}}

// The places of gridSchema's columns.
const (
	gridStudent = iota
	gridName
	gridFirstName
	gridLastName
	gridGroups
	gridDate
	gridTime
	gridAttempt
	gridEmail
)

// withAliases returns the schema with other names for one of its columns.
func (s schema) withAliases(column int, aliases string) schema {
	s.columns = slices.Clone(s.columns)
	s.columns[column].aliases = strings.Fields(aliases)
	return s
}

func (g *grid) has(columns ...int) bool {
	return slices.ContainsFunc(columns, func(column int) bool { return g.header.positions[column] >= 0 })
}

func (g *grid) hasNames() bool { return g.has(gridName, gridFirstName, gridLastName) }

// namesStudents reports whether anything but their rows tells the students apart.
func (g *grid) namesStudents() bool { return g.has(gridStudent, gridEmail) || g.hasNames() }

// namesNoOne reports whether a row lacks the student that its sheet has a place for.
func (g *grid) namesNoOne(row *table) bool {
	id := row.cells[gridStudent]
	hasID := id != "" && id != "-" && id != g.noStudent
	hasName := countFilled(row.cells[gridName:gridGroups]) > 0
	return !hasID && !hasName && !isEmail(row.cells[gridEmail]) && g.namesStudents()
}

// looksLikeName tells a person's name from an id, which has a digit or an @, or is one word in lower case.
func looksLikeName(cell string) bool {
	if strings.ContainsAny(cell, "0123456789@_") {
		return false
	}
	return strings.ContainsFunc(cell, func(r rune) bool {
		return r == ' ' || unicode.IsLetter(r) && !unicode.IsLower(r)
	})
}

// countsRows reports whether a column holds 1, 2, 3 and so on.
func countsRows(rows []topRow, position int) bool {
	for i, row := range rows {
		if at(row.cells, position) != strconv.Itoa(i+1) {
			return false
		}
	}
	return len(rows) > 0
}

// rowMaker reads what a grid's rows say of their students and attempts.
type rowMaker struct {
	*reader
	grid  *grid
	times *timeParser
	// groups holds one list for each cell of groups.
	groups map[string][]string
}

func (r *reader) newRowMaker(s *sheet, g *grid) *rowMaker {
	switch {
	case g.has(gridStudent) && !g.idsAreNames:
		r.note(s.path, "students_by_column",
			"students are told apart by column {number}, {heading:q}; {option} picks another",
			g.header.positions[gridStudent]+1, g.header.nameOf(gridStudent), option("column", "student=NAME"))
	case g.has(gridEmail):
		r.note(s.path, "students_by_email", "students are told apart by their email addresses")
	case g.namesStudents():
		r.note(s.path, "students_by_name", "there is no column of ids, so students are told apart by name")
	default:
		r.note(s.path, "students_by_row",
			"there is no column of ids, so students are numbered from 1 in the order of the rows")
	}
	times := r.newTimeParser(s, &g.header, gridDate, gridTime)
	return &rowMaker{reader: r, grid: g, times: times, groups: map[string][]string{}}
}

// row returns a row with all but its scores and choices.
func (m *rowMaker) row(row *table) (dataset.Row, error) {
	made := dataset.Row{Line: row.line}
	if err := m.identify(&made, row.cells); err != nil {
		return made, err
	}
	made.Groups, _ = remembered(m.groups, cmp.Or(row.cells[gridGroups], m.grid.group), m.splitGroups)
	if attempt, ok := asNumber(row.cells[gridAttempt]); ok && attempt > 0 && attempt < 1e6 {
		made.Attempt = int(attempt)
	}
	when, err := m.times.parse(row)
	made.Time, made.DateOnly, made.LocalTime = when.Time, when.DateOnly, when.isLocal
	return made, err
}

func (m *rowMaker) identify(made *dataset.Row, cells []string) error {
	id, email, name := cells[gridStudent], cells[gridEmail], cells[gridName]
	first, last := cells[gridFirstName], cells[gridLastName]
	switch {
	case first != "" && last != "":
		name = first + " " + last
	case name == "" || !strings.Contains(name, first+last):
		name = strings.TrimSpace(cmp.Or(first, name) + " " + cmp.Or(last, name))
	}
	if id == m.grid.noStudent {
		id = ""
	}
	switch {
	case m.grid.idsAreNames:
		id, name = "", id
	case isEmail(id) && (email == "" || email == id):
		id, email = "", id
	}
	if !isEmail(email) {
		email = ""
	}
	if id+email+name == "" && m.grid.namesStudents() {
		return invalid("student_blank",
			"student: the id is blank; fill it in, remove the row, or pick another column with {option}",
			option("column", "student=NAME"))
	}
	if stated := cmp.Or(id, email, name); stated != "" {
		if err := cmp.Or(checkNotRounded(stated), dataset.CheckID("student", stated)); err != nil {
			return err
		}
	}
	made.ID, made.Email, made.Name = strings.Clone(m.accents.of(id)), strings.Clone(email), strings.Clone(name)
	return nil
}

func isEmail(cell string) bool {
	return strings.IndexByte(cell, '@') > 0 && !strings.Contains(cell, " ")
}

func (m *rowMaker) splitGroups(cell string) ([]string, error) {
	if separator := m.grid.groupSeparator; separator != "" {
		cell = strings.ReplaceAll(cell, separator, listSeparator)
	}
	return splitList(strings.Clone(cell)), nil
}

// sortAttempts puts each student's attempts earliest first. Rows that name no student keep their places.
func (m *rowMaker) sortAttempts(rows []dataset.Row) {
	if !m.grid.namesStudents() {
		return
	}
	if m.grid.newestFirst {
		slices.Reverse(rows)
	}
	if m.grid.has(gridAttempt, gridDate, gridTime) {
		slices.SortStableFunc(rows, func(a, b dataset.Row) int {
			return cmp.Or(cmp.Compare(a.Attempt, b.Attempt), cmp.Compare(a.Time, b.Time))
		})
	}
}
