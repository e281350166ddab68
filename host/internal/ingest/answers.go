package ingest

import (
	"errors"
	"slices"
	"strings"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// readAnswers reads every sheet that holds some.
func (r *reader) readAnswers() error {
	if r.Responses == Ignored && len(r.listed) > 0 {
		return nil
	}
	var read []*sheet
	// unmarked says why each gradebook with no marks was left out. Tabs for the weeks to come are like that.
	var unmarked []error
	for _, s := range r.withRole(answersRole) {
		name, err := r.layoutOf(s)
		if other, ok := errors.AsType[notAnswers](err); ok {
			err = other.error
			if !s.needed {
				r.skip(err)
				continue
			}
		}
		if err == nil {
			err = r.readInLayout(s, layoutNamed(name))
		}
		switch {
		case errors.Is(err, errNoMarks):
			err = atRow(s.path, 0, err)
			if s.needed {
				return err
			}
			unmarked = append(unmarked, err)
			r.skip(err)
		case err != nil:
			return err
		default:
			read = append(read, s)
		}
	}
	if len(read) == 0 && len(unmarked) > 0 {
		return unmarked[0]
	}
	return r.checkAnswered(read)
}

var errNoMarks = invalid("sheet_has_no_marks",
	"the sheet has no marks; fill them in, or check that it is the right file")

// checkAnswered refuses files with no answers, unless the caller can do without.
func (r *reader) checkAnswered(read []*sheet) error {
	holdsNothing := len(read)+len(r.exercises)+len(r.students)+len(r.concepts) == 0
	switch {
	case r.answers > 0 || len(r.gradebooks) > 0 || r.Known != nil && len(read) > 0:
		return nil
	case r.Responses != Required && (!holdsNothing || len(r.skipped) == 0):
		return nil
	case len(read) > 0:
		return message.Invalid(read[0].path, "no_scores", "no row has a score; add the answers below the header")
	case len(r.skipped) > 0:
		// A workbook or a CSV file is more likely to be the answers than a text file is.
		isLikely := func(err error) bool { return !strings.Contains(message.Of(err).Field, ".txt") }
		return r.skipped[max(0, slices.IndexFunc(r.skipped, isLikely))]
	default:
		return message.Invalid(r.place, "no_answers_file",
			"no file holds answers; add {file} with the columns {columns}, or a gradebook",
			responsesFile, responsesSchema.example())
	}
}

// readInLayout reads one sheet, and heads its notes with one that says how.
func (r *reader) readInLayout(s *sheet, l layout) error {
	answersBefore, notesBefore := r.answers, len(r.notes)
	r.cutChoices = 0
	var err error
	if l.grid == nil {
		r.watchNumbers()
		if err = l.read(r, s); err == nil {
			err = r.checkNumbersNotReused(s)
		}
	} else {
		err = r.readGrid(s, l)
	}
	if err != nil {
		r.notes = r.notes[:notesBefore]
		return err
	}
	if r.cutChoices > 0 {
		r.note(s.path, "choices_cut",
			"written answers of which only the first {limit} bytes are kept, beside their marks: {count}",
			dataset.MaxChoiceBytes, r.cutChoices)
	}
	if l.name != standardLayout || s.name != "responses" {
		how := message.New("answers_read", "answers read in the {layout} layout: {count}", l.name,
			r.answers-answersBefore)
		r.notes = slices.Insert(r.notes, notesBefore, how.About(s.path))
	}
	return nil
}

// keepGradebook takes a sheet that has been read. A Q-matrix with no ids is about its columns.
func (r *reader) keepGradebook(read dataset.Sheet) error {
	var headings []string
	for _, column := range read.Columns {
		headings = append(headings, column.Heading)
	}
	r.gradebooks = append(r.gradebooks, read)
	switch {
	case r.unplaced == nil:
		return nil
	case r.unplaced.exercises == nil:
		return r.placeMatrix(headings, 1)
	case slices.Equal(r.unplaced.exercises, headings):
		return nil
	default:
		return message.Invalid(r.qMatrix.path, "matrix_fits_one_quiz",
			"the rows have no ids, and the quizzes have different exercises; add a first column, exercise")
	}
}

// checkMatrixHasIDs refuses a Q-matrix with no ids beside a sheet with a row for each answer.
func (r *reader) checkMatrixHasIDs(s *sheet) error {
	if r.unplaced == nil {
		return nil
	}
	return message.Invalid(r.qMatrix.path, "matrix_needs_ids",
		"the rows have no ids, and {file} has no columns to match them with; add a first column, exercise", s.path)
}
