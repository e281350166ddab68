package ingest

import (
	"errors"
	"slices"
	"strings"

	"cogdiag/host/internal/listing"
	"cogdiag/host/internal/message"
)

// role is what a sheet holds.
type role int

const (
	answersRole role = iota
	tagsRole
	conceptsRole
	studentsRole
	strategiesRole
	conceptNamesRole
	kindsRole
	keyRole
	quizzesRole
)

var roleByName = map[string]role{
	"exercises": tagsRole, "item": tagsRole, "items": tagsRole, "q": tagsRole, "tags": tagsRole,
	"concepts": conceptsRole, "students": studentsRole, "strategies": strategiesRole,
	"qnames": conceptNamesRole, "problemdesc": kindsRole,
	"key": keyRole, "keys": keyRole,
}

// roleOf tells a role from a bare name. Any name may hold answers.
func roleOf(name string) role {
	if strings.Contains(name, "qmatrix") {
		return tagsRole
	}
	if strings.Contains(name, "answerkey") {
		return keyRole
	}
	return roleByName[name]
}

// roleOfSheet also knows a Q-matrix of any name by its header: it has exercises, and no students.
func (r *reader) roleOfSheet(s *sheet) role {
	if r.isQuizTable(s) {
		return quizzesRole
	}
	if role := roleOf(s.name); role != answersRole && !isGradebook(s, role) || s.name == "responses" {
		return role
	}
	if hasStudentsAcross(s) {
		return answersRole
	}
	want := schema{columns: []column{exerciseColumn, studentColumn, scoreColumn, conceptsColumn}, required: 1}
	h, err := r.findHeader(s, want)
	if err != nil {
		return answersRole
	}
	exerciseAt, studentAt, scoreAt, conceptsAt := h.positions[0], h.positions[1], h.positions[2], h.positions[3]
	isUsername := func(name string) bool { return bare(name) == "username" }
	hasTags := conceptsAt >= 0
	switch {
	case studentAt >= 0 || slices.ContainsFunc(h.cells, isUsername):
		return answersRole
	case !hasTags && slices.ContainsFunc(h.cells, keyColumn.goesBy):
		return keyRole
	case scoreAt < 0 && (hasTags || exerciseAt == 0 && !s.needed):
		return tagsRole
	default:
		return answersRole
	}
}

// isGradebook recognises a sheet of marks that has the name of a list of students or of a Q-matrix, as a tab called
// Students may.
func isGradebook(s *sheet, role role) bool {
	if role != studentsRole && s.name != "q" {
		return false
	}
	found, _ := s.shape(nameColumn)
	questions := 0
	for _, heading := range found.cells {
		if name, _, _ := splitHeading(heading); patternOf(name) == "q#" || patternOf(name) == "question#" {
			questions++
		}
	}
	// A transposed Q-matrix has the questions in its header too, but no students.
	names, others := found.count(0, fullName.MatchString)
	isOfStudents := role == studentsRole || slices.ContainsFunc(found.cells, studentColumn.goesBy) ||
		nameColumn.goesBy(at(found.cells, 0)) && names > others
	return questions > 1 && isOfStudents
}

func (r *reader) hasHeader(s *sheet, want schema) bool {
	_, err := r.findHeader(s, want)
	return err == nil
}

// notAnswers is the reason why a sheet is in no layout.
type notAnswers struct{ error }

func (r *reader) layoutOf(s *sheet) (string, error) {
	layout, err := r.recognise(s)
	_, isOther := errors.AsType[notAnswers](err)
	mayHaveAnswers := !isOther || s.needed || len(r.withRole(answersRole)) == 1
	// The user's word holds for every sheet that may have answers.
	if r.Layout != "" && mayHaveAnswers {
		return r.Layout, nil
	}
	return layout, err
}

// recognise returns the name of a sheet's layout. The error is [notAnswers] if the sheet holds something else.
func (r *reader) recognise(s *sheet) (string, error) {
	for _, layout := range layouts() {
		if layout.matches != nil && layout.matches(r, s) {
			return layout.name, nil
		}
	}
	if hasStudentsAcross(s) {
		return "", atRow(s.path, 0, errStudentsAcross)
	}
	long, whyNotLong := r.findHeader(s, responsesSchema)
	shape, isTable := s.shape(r.wideKey())
	switch {
	case !isTable:
		return "", notAnswers{whyNotLong}
	case shape.hasHeader:
		return r.recogniseByHeader(s, shape, long, whyNotLong)
	case s.name == "totaldata":
		return dfcdLayout, nil
	case s.name == "response" && shape.width == tripleWidth:
		return insCDLayout, nil
	case s.name == "data" && r.unplaced != nil && len(r.unplaced.rows) == shape.width:
		return math2015Layout, nil
	case shape.width != tripleWidth:
		return wideLayout, nil
	default:
		return "", doubt(
			message.Invalid(s.path, "triples_or_wide",
				"with no header, each row could be student,exercise,score or one student's "+
					"scores on three exercises; add a header, or choose with {triples} or {wide}",
				option("layout", dfcdLayout), option("layout", wideLayout)),
			chooseLayout(dfcdLayout), chooseLayout(wideLayout))
	}
}

// recogniseByHeader tells whether a table with a header is a gradebook. long is as much as the header has of the
// columns of a file with a row for each answer, and whyNotLong says what it lacks.
func (r *reader) recogniseByHeader(s *sheet, shape shape, long header, whyNotLong error) (string, error) {
	studentAt, exerciseAt, scoreAt := long.positions[0], long.positions[1], long.positions[2]
	// A column of exercises or concepts belongs to a file with a row for each answer, or to results.
	if exerciseAt >= 0 || long.positions[longConcepts] >= 0 {
		return "", notAnswers{whyNotLong}
	}
	if !shape.hasScores() {
		namesStudents := slices.ContainsFunc(shape.cells, r.wideKey().goesBy)
		switch {
		case namesStudents && r.hasQuestions(shape):
			return wideLayout, nil
		case namesStudents && len(shape.body) > 0:
			return "", notAnswers{atRow(s.path, shape.line, errNoScores(shape.cells))}
		case studentAt < 0:
			return "", notAnswers{whyNotLong}
		}
	}
	if scoreAt < 0 {
		return wideLayout, nil
	}
	// In a gradebook, a column named score is the total.
	if shape.width > tripleWidth && (r.hasQuestions(shape) || !shape.repeats(max(0, studentAt))) {
		return wideLayout, nil
	}
	unclear := invalid("long_or_wide",
		"each row could be one answer, or a student's scores on the exercises {headings}; "+
			"choose with {column} or {layout}",
		listing.Quoted(long.unused()), option("column", "exercise=NAME"), option("layout", wideLayout))
	return "", atRow(s.path, long.line, doubt(unclear, chooseColumn("exercise", "NAME"), chooseLayout(wideLayout)))
}

// hasQuestions reports whether a sheet's columns are plainly questions, whatever their cells hold.
func (r *reader) hasQuestions(found shape) bool {
	isQuestion := func(heading string) bool {
		_, hasKey := r.keys[asQuestion(heading)]
		return hasKey || questionLabel.MatchString(heading)
	}
	describesQuestions := func(row topRow) bool {
		isLabel := func(cell string) bool {
			cell = strings.TrimSuffix(cell, ":")
			return keyColumn.goesBy(cell) || maximumRow.goesBy(cell) || topicsRow.goesBy(cell)
		}
		return slices.ContainsFunc(row.cells[:min(2, len(row.cells))], isLabel)
	}
	// A header of two rows has the questions in its second.
	hasSecond := len(found.body) > 0 && slices.ContainsFunc(found.body[0].cells, func(cell string) bool {
		return patternOf(cell) == "q#"
	})
	return hasSecond || slices.ContainsFunc(found.cells, isQuestion) ||
		slices.ContainsFunc(slices.Concat(found.above, found.body), describesQuestions)
}
