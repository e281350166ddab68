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
