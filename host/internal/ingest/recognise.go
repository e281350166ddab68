package ingest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"cogdiag/host/internal/listing"
	"cogdiag/sdk"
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
)

var roleByName = map[string]role{
	"exercises": tagsRole, "item": tagsRole, "items": tagsRole, "q": tagsRole, "tags": tagsRole,
	"concepts": conceptsRole, "students": studentsRole, "strategies": strategiesRole,
	"qnames": conceptNamesRole, "problemdesc": kindsRole,
}

// roleOf tells a role from a bare name. Any name may hold answers.
func roleOf(name string) role {
	if strings.Contains(name, "qmatrix") {
		return tagsRole
	}
	return roleByName[name]
}

// roleOfSheet also knows a Q-matrix of any name by its header: it has exercises, and no students.
func (r *reader) roleOfSheet(s *sheet) role {
	if role := roleOf(s.name); role != answersRole || s.name == "responses" {
		return role
	}
	h, err := r.findHeader(s, schema{columns: []column{exerciseColumn, studentColumn, scoreColumn, conceptsColumn}, required: 1})
	if err == nil && h.positions[1] < 0 && h.positions[2] < 0 && (h.positions[3] >= 0 || h.positions[0] == 0 && !s.needed) {
		return tagsRole
	}
	return answersRole
}

func (r *reader) hasHeader(s *sheet, want schema) bool {
	_, err := r.findHeader(s, want)
	return err == nil
}

// layoutByHeader returns the layout that a sheet's header leaves no doubt of, or "".
func (r *reader) layoutByHeader(s *sheet) string {
	if r.hasHeader(s, assistmentsSchema) {
		return assistmentsLayout
	}
	if h, err := r.findHeader(s, responsesSchema); err == nil {
		if bare(h.nameOf(0)) == "userid" && bare(h.nameOf(1)) == "itemid" {
			return eduCDMLayout
		}
		return standardLayout
	}
	if _, found := s.firstRow(isCanvasHeader); found {
		return canvasLayout
	}
	if _, found := s.firstRow(isMoodleHeader); found {
		return moodleLayout
	}
	return ""
}

// firstRow returns the first row that passes a test, under the delimiter that gives it most cells.
func (s *sheet) firstRow(passes func(cells []string) bool) (first topRow, found bool) {
	for _, rows := range s.top {
		i := slices.IndexFunc(rows, func(row topRow) bool { return passes(row.cells) })
		if i >= 0 && len(rows[i].cells) > len(first.cells) {
			first, found = rows[i], true
		}
	}
	return first, found
}

// notAnswers is the reason why a sheet is in no layout.
type notAnswers struct{ error }

func (r *reader) layoutOf(s *sheet) (string, error) {
	layout, err := r.recognise(s)
	// The user's word holds for every sheet that may have answers.
	if _, isOther := errors.AsType[notAnswers](err); r.Layout != "" && (!isOther || s.needed || len(r.withRole(answersRole)) == 1) {
		return r.Layout, nil
	}
	return layout, err
}

func (r *reader) recognise(s *sheet) (string, error) {
	if layout := r.layoutByHeader(s); layout != "" {
		return layout, nil
	}
	long, whyNotLong := r.findHeader(s, responsesSchema)
	shape, isTable := s.shape(r.wideKey())
	switch {
	case !isTable:
	case shape.hasHeader:
		// A column of exercises or concepts belongs to a file with a row for each answer, or to results.
		if long.positions[1] >= 0 || long.positions[longConcepts] >= 0 {
			break
		}
		if !shape.hasScores() && len(shape.body) > 0 && slices.ContainsFunc(shape.cells, r.wideKey().goesBy) {
			return "", notAnswers{atRow(s.path, shape.line, errNoScores)}
		}
		if !shape.hasScores() && long.positions[0] < 0 {
			break
		}
		// In a gradebook, a column named score is the total.
		if long.positions[2] < 0 || shape.width > tripleWidth && !shape.repeats(max(0, long.positions[0])) {
			return wideLayout, nil
		}
		return "", atRow(s.path, long.line, fmt.Errorf("each row could be one answer, or a student's scores on the exercises %s; "+
			"choose with --column exercise=NAME or --layout %s", listing.Quoted(long.unused()), wideLayout))
	case s.name == "totaldata":
		return dfcdLayout, nil
	case s.name == "response" && shape.width == tripleWidth:
		return insCDLayout, nil
	case s.name == "data" && r.unplaced != nil && len(r.unplaced.rows) == shape.width:
		return math2015Layout, nil
	case shape.width != tripleWidth:
		return wideLayout, nil
	default:
		return "", sdk.Invalid(s.path, "with no header, each row could be student,exercise,score or one student's scores on three exercises; "+
			"add a header, or choose with --layout %s or --layout %s", dfcdLayout, wideLayout)
	}
	return "", notAnswers{whyNotLong}
}

// quiz is a sheet of answers whose layout is known.
type quiz struct {
	*sheet
	layout string
	// grid is set if the layout has a column for each exercise.
	grid *grid
}

// readAnswers recognises every sheet of answers before it reads any, as one quiz's ids depend on the others.
func (r *reader) readAnswers() error {
	if r.Responses == Ignored && len(r.listed) > 0 {
		return nil
	}
	var quizzes []quiz
	for _, s := range r.withRole(answersRole) {
		layout, err := r.layoutOf(s)
		if other, ok := errors.AsType[notAnswers](err); ok {
			if err = other.error; !s.needed {
				r.skip(err)
				continue
			}
		}
		q := quiz{sheet: s, layout: layout}
		if err == nil {
			q.grid, err = r.gridOf(s, layout)
		}
		if err != nil {
			return err
		}
		quizzes = append(quizzes, q)
	}
	if err := r.nameExercises(quizzes); err != nil {
		return err
	}
	for _, q := range quizzes {
		if err := r.readQuiz(q); err != nil {
			return err
		}
	}
	switch {
	case r.answers > 0 || r.Responses != Required || r.Known != nil && len(quizzes) > 0:
		return nil
	case len(quizzes) > 0:
		return sdk.Invalid(quizzes[0].path, "no row has a score; add the answers below the header")
	case len(r.skipped) > 0:
		// A workbook or a CSV file is more likely to be the answers than a text file is.
		return r.skipped[max(0, slices.IndexFunc(r.skipped, func(err error) bool { return !strings.Contains(err.Error(), ".txt") }))]
	default:
		return sdk.Invalid(r.place, "no file holds answers; add %s with the columns %s, or a gradebook", responsesFile, responsesSchema.example())
	}
}

// gridOf returns nil for a layout with a row for each answer.
func (r *reader) gridOf(s *sheet, layout string) (*grid, error) {
	switch layout {
	case wideLayout, math2015Layout:
		return r.wideGrid(s)
	case moodleLayout:
		return r.moodleGrid(s)
	case canvasLayout:
		return r.canvasGrid(s)
	default:
		return nil, nil
	}
}

func (r *reader) readQuiz(q quiz) error {
	answers, notes := r.answers, len(r.notes)
	var err error
	switch {
	case q.grid != nil:
		err = r.readGrid(q.sheet, q.grid)
	case q.layout == dfcdLayout || q.layout == insCDLayout:
		err = r.readTriples(q.sheet)
	case r.unplaced != nil:
		err = sdk.Invalid(r.qMatrix.path, "the rows have no ids, and %s has no columns to match them with; add a first column, exercise", q.path)
	case q.layout == assistmentsLayout:
		err = r.readAssistments(q.sheet)
	default:
		err = r.readResponses(q.sheet)
	}
	if q.layout != standardLayout || q.name != "responses" {
		r.note(q.path, "answers read in the %s layout: %d", q.layout, r.answers-answers)
		last := len(r.notes) - 1
		r.notes = slices.Insert(r.notes[:last], notes, r.notes[last])
	}
	return err
}
