package ingest

import (
	"cmp"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

var (
	scoreColumn = named("score", "correct iscorrect points mark marks")
	// responsesSchema is that of the standard and EduCDM layouts, and of any other with a row for each answer.
	responsesSchema = schema{required: 3, columns: []column{
		studentColumn, exerciseColumn, scoreColumn,
		named("max_score", "maxpoints maxmark maxmarks pointspossible outof max"),
		named("time", "timestamp datetime submitted submittedat answeredat"), {name: "date"},
		named("concepts", "knowledgecode concept skillid skills skill"),
	}}
)

// The places of the optional columns in responsesSchema.
const (
	longMaximum = 3 + iota
	longTime
	longDate
	longConcepts
)

// rawSchema is responsesSchema with what was chosen in place of the score, for a key to mark.
var rawSchema = func() schema {
	raw := responsesSchema
	raw.columns = slices.Clone(raw.columns)
	raw.columns[2] = named("choice", "answer response")
	return raw
}()

func isLong(r *reader, s *sheet) bool {
	return r.hasHeader(s, responsesSchema) || len(r.keys) > 0 && r.hasHeader(s, rawSchema)
}

func isEduCDM(r *reader, s *sheet) bool {
	h, err := r.findHeader(s, responsesSchema)
	return err == nil && bare(h.nameOf(0)) == "userid" && bare(h.nameOf(1)) == "itemid"
}

// longReader holds what is gathered while a sheet with a row for each answer is read.
type longReader struct {
	*reader
	sheet   *sheet
	times   *timeParser
	lists   conceptLists
	details *detailReader
	maxima  maxScores
	// isRaw is set if a key marks the answers. hasTags is set if the rows tag their exercises.
	isRaw, hasTags           bool
	scored, blank, summaries int
}

// readResponses reads a sheet with a row for each answer. Its concepts column counts where there is no Q-matrix.
func (r *reader) readResponses(s *sheet) error {
	l := &longReader{reader: r, sheet: s, isRaw: len(r.keys) > 0 && !r.hasHeader(s, responsesSchema)}
	want := responsesSchema
	if l.isRaw {
		want = rawSchema
	}
	if r.qMatrix != nil {
		want.columns = want.columns[:longConcepts]
	}
	h, err := r.findHeader(s, want)
	if err = cmp.Or(r.checkMatrixHasIDs(s), err); err != nil {
		return err
	}
	l.times = r.newTimeParser(s, &h, longDate, longTime)
	l.details = r.newDetailReader(s, &h)
	l.hasTags = r.qMatrix == nil && h.positions[longConcepts] >= 0
	if l.hasTags {
		l.lists = r.newConceptLists(h.nameOf(longConcepts))
		l.lists.inBrackets = true
	}
	if err := r.readRows(s, h, l.readRow); err != nil {
		return err
	}
	if l.details != nil {
		if err := l.details.finish(); err != nil {
			return err
		}
	}
	r.noteDropped(s.path, l.summaries)
	r.noteUnscored(s.path, l.blank)
	return r.checkConcepts(s, l.lists)
}

func isSummaryLabel(cell string) bool { return summaryRow.goesBy(cell) || summaryOrName.goesBy(cell) }

// isSummaryOfLog recognises a row of totals in a sheet whose first columns are the student and the exercise.
func isSummaryOfLog(row *table) bool {
	return (row.cells[0] == "" || row.cells[1] == "") && slices.ContainsFunc(row.record, isSummaryLabel)
}

func (l *longReader) readRow(row *table) error {
	if isSummaryOfLog(row) {
		l.summaries++
		return nil
	}
	student, err := l.studentRef(row.cells[0])
	if err != nil {
		return err
	}
	var exercise dataset.ExerciseRef
	if l.hasTags {
		exercise, err = l.tag(row.cells[1], l.lists.split(row.cells[longConcepts], row.line))
	} else {
		exercise, err = l.answered(row.cells[1])
	}
	if err != nil {
		return err
	}
	earned, isAnswered, err := l.scoreOf(row, exercise)
	if err != nil || !isAnswered {
		l.blank++
		return err
	}
	when, err := l.times.parse(row)
	if err != nil {
		return err
	}
	l.scored++
	if l.scored == sureRows {
		l.builder.Grow(min(l.sheet.rowsAbout(), dataset.MaxResponses))
	}
	response := earned.response(when)
	if l.isRaw {
		response.Choice = l.choiceOf(row.cells[2])
	}
	if l.details == nil {
		return l.add(student, exercise, &response)
	}
	return l.details.add(row, student, exercise, &response)
}

func (l *longReader) scoreOf(row *table, exercise dataset.ExerciseRef) (earned score, isAnswered bool, err error) {
	cell, maximum := row.cells[2], row.cells[longMaximum]
	if l.isRaw {
		key := l.keyOf(l.sheet, row.cells[1])
		if key.answers == nil {
			return score{}, false, invalid("key_lacks_exercise",
				"the key has no answer for {exercise:q}; add a row for it", row.cells[1])
		}
		read, err := l.markAnswer(cell, key.answers, 1)
		return score{share: float32(read.points), outOf: float32(key.outOf)}, read.outOf > 0, err
	}
	// Nearly every row of a large log is like this.
	isBit := cell == "0" || cell == "1"
	if isBit && maximum == "" && len(l.Missing) == 0 && l.maxima.agree(exercise, false) {
		return score{share: float32(cell[0] - '0')}, true, nil
	}
	if l.isUnanswered(cell, maximum) {
		return score{}, false, nil
	}
	if isMissing(maximum) {
		maximum = ""
	}
	if !l.maxima.agree(exercise, maximum != "") {
		return score{}, false, message.Invalid("max_score", "max_score_in_some_rows",
			"exercise {exercise:q} has one in some rows and not in others; fill it in on every row", row.cells[1])
	}
	earned, err = parseScore(cell, maximum, row.header.delimiter)
	return earned, true, err
}

// maxScores holds, for each exercise, whether its rows state a maximum. A blank one means 1, which would turn
// 1 out of 4 into full marks where a sheet gives the maximum on the first row only.
type maxScores []struct{ seen, stated bool }

// agree reports whether a row of an exercise is like the earlier ones.
func (m *maxScores) agree(exercise dataset.ExerciseRef, stated bool) bool {
	if lacking := int(exercise) + 1 - len(*m); lacking > 0 {
		*m = slices.Grow(*m, lacking)[:exercise+1]
	}
	earlier := &(*m)[exercise]
	if !earlier.seen {
		earlier.seen, earlier.stated = true, stated
	}
	return earlier.stated == stated
}
