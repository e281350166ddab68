package ingest

import (
	"errors"
	"slices"
	"strings"

	"cogdiag/sdk"
)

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
