package ingest

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/listing"
)

// grid describes a sheet with a row for each student or attempt, and a column for each question.
type grid struct {
	// header has the positions of gridSchema's columns.
	header  header
	columns []gridColumn
	totals  []total
	// name, date and group are what the sheet says of all its rows, if anything.
	name, date, group string
	// idsAreNames is set if the column that tells students apart holds their names.
	idsAreNames bool
	// fromPlatform is set for an export, where marks may carry bonuses and penalties, and words stand for no mark.
	fromPlatform bool
	// blanksAreWrong is set if a blank is a 0, in a row that has marks.
	blanksAreWrong bool
	// newestFirst is set if later attempts stand above earlier ones.
	newestFirst bool
	// rounding is how far each mark may be from the true one. If it is 0, that goes by the mark's own decimals.
	rounding float64

	// Each of the rest may be left out.

	// groupSeparator joins a student's groups, as | does.
	groupSeparator string
	// noStudent holds what a platform writes where it does not know the student.
	noStudent string
	// described holds the lines that say something about the questions, such as their full marks.
	described []int
	// isNoStudent recognises the rows to drop, besides summaries.
	isNoStudent func(row *table) (bool, error)
	// isUnfinished recognises an attempt whose marks do not count.
	isUnfinished func(row *table) bool
	// markText returns a cell as a teacher would have written it.
	markText func(row *table, column *gridColumn, cell string) string
	// share turns a mark into a score, in place of [dataset.Share].
	share func(points, outOf float64) float32
}

// gridColumn is one question.
type gridColumn struct {
	dataset.Column
	position int
	// choiceAt and outOfAt are the places of the student's answer and of the full marks, or -1.
	choiceAt, outOfAt int
	// outOf is the full marks, or 0 if they are not stated.
	outOf float64
	// key holds the right answers, if the cells are answers and not marks.
	key []string
}

func newColumn(heading string, position int) gridColumn {
	return gridColumn{Column: dataset.Column{Heading: heading}, position: position, choiceAt: -1, outOfAt: -1}
}

// platformGrid starts the grid of an export. want may differ from gridSchema in its aliases.
func (r *reader) platformGrid(row topRow, want schema) *grid {
	return &grid{header: r.match(row, want), fromPlatform: true}
}

// addColumn adds a question unless the user left it out, under any of its names.
func (r *reader) addColumn(g *grid, column gridColumn) {
	names := append([]string{column.Heading, at(g.header.cells, column.position)}, column.Spellings...)
	if !slices.ContainsFunc(names, r.isIgnored) {
		g.columns = append(g.columns, column)
		return
	}
	for _, name := range names {
		r.seenColumns[bare(name)] = true
	}
	g.header.leftOut = append(g.header.leftOut, column.position)
}

// gridReader holds what is gathered while a grid is read.
type gridReader struct {
	*reader
	*grid
	source *sheet
	result dataset.Sheet
	people *rowMaker
	// marks holds one row's, by position in the row. They are NaN where there is none.
	marks []float64
	// scores is one row's, and chunk is where the rows' are kept.
	scores, chunk []float32
	noScores      []float32
	above         tally
	hasChoices    bool
	// lastOther is the line of the last row that was no student's.
	lastOther int
	// room is how many more scores may be kept, as a short row takes as much memory as a full one.
	room int
	// These count cells,
	marked, absent, blank, capped int
	// and these count rows that are left out.
	others, unfinished, nameless int
}

// readGrid reads a sheet in a layout with a row for each student.
func (r *reader) readGrid(s *sheet, l layout) error {
	g, err := l.grid(r, s)
	if err != nil {
		return err
	}
	if err := g.checkHeadings(); err != nil {
		return atRow(s.path, g.header.line, err)
	}
	r.applyFullMarks(s, g)
	gr := r.newGridReader(s, g)
	if g.fromPlatform {
		gr.result.Platform = l.name
	}
	if err := r.readRows(s, g.header, gr.readRow); err != nil {
		return err
	}
	return gr.finish()
}

func (g *grid) checkHeadings() error {
	if len(g.columns) == 0 {
		return errNoScores(g.header.cells)
	}
	if !utf8.ValidString(g.group) {
		return errNotUTF8
	}
	seen := map[string]bool{}
	for _, column := range g.columns {
		if !utf8.ValidString(column.Heading + column.Text + strings.Join(column.Concepts, "")) {
			return errNotUTF8
		}
		if err := dataset.CheckID("exercise", column.Heading); err != nil {
			return err
		}
		if seen[column.Heading] {
			return errTwoColumns(column.Heading)
		}
		seen[column.Heading] = true
	}
	return nil
}

func (r *reader) newGridReader(s *sheet, g *grid) *gridReader {
	gr := &gridReader{
		reader: r, grid: g, source: s, room: s.roomForScores(),
		result:   dataset.Sheet{Place: s.path, Name: cmp.Or(g.name, s.title), Date: g.date},
		scores:   make([]float32, len(g.columns)),
		noScores: slices.Repeat([]float32{dataset.Blank}, len(g.columns)),
		above:    make(tally, len(g.columns)),
	}
	var headings []string
	width := g.header.width
	for _, column := range g.columns {
		headings = append(headings, column.Heading)
		width = max(width, column.position+1)
		gr.hasChoices = gr.hasChoices || column.choiceAt >= 0
		g.header.claimed = append(g.header.claimed, column.position, column.choiceAt, column.outOfAt)
	}
	gr.marks = make([]float64, width)
	r.note(s.path, "columns_read", "columns read as the exercises {headings}", listing.Quoted(headings))
	if r.Totals == ignoreTotals {
		g.totals = nil
	}
	for _, total := range g.totals {
		r.note(s.path, "total_checked", "the marks add up to the column {heading:q}", total.Heading)
		g.header.claimed = append(g.header.claimed, total.position)
	}
	gr.people = r.newRowMaker(s, g)
	return gr
}

// isOther recognises a row that is no student's by its label or its place.
func (g *grid) isOther(row *table) (bool, error) {
	if slices.Contains(g.described, row.line) || isSummary(row) {
		return true, nil
	}
	if g.isNoStudent == nil {
		return false, nil
	}
	return g.isNoStudent(row)
}

func (g *gridReader) readRow(row *table) error {
	if isOther, err := g.isOther(row); isOther || err != nil {
		if !slices.Contains(g.described, row.line) {
			g.skipOther(row)
		}
		return err
	}
	if g.isUnfinished != nil && g.isUnfinished(row) {
		g.unfinished++
		if g.namesNoOne(row) {
			return nil
		}
		return g.keepRow(row, g.noScores)
	}
	badMark := g.readMarks(row)
	if g.isSummaryByMarks(row, badMark) {
		g.skipOther(row)
		return nil
	}
	// Spare rows have a number or a formula, and nothing else. A platform has papers that no one put a name to.
	if g.namesNoOne(row) && (g.fromPlatform || badMark == nil && slices.Max(g.scores) < 0) {
		if slices.Max(g.scores) >= 0 {
			g.nameless++
		}
		return nil
	}
	if badMark != nil {
		return badMark()
	}
	for _, total := range g.totals {
		if err := total.check(g.grid, row, g.marks); err != nil {
			return err
		}
	}
	if g.blanksAreWrong && slices.Max(g.scores) >= 0 {
		g.zeroBlanks(row)
	}
	g.above.add(g.columns, g.marks)
	return g.keepRow(row, g.keepScores())
}

// skipOther counts a row that is no student's.
func (g *gridReader) skipOther(row *table) {
	g.others++
	g.lastOther = row.line
}

// readMarks sets marks and scores from a row. If a cell is not a possible mark, it returns a function that says why.
// That takes a look at the whole column, so it waits until the row is known to be a student's.
func (g *gridReader) readMarks(row *table) (badMark func() error) {
	for i := range g.columns {
		column := &g.columns[i]
		g.marks[column.position], g.scores[i] = math.NaN(), dataset.Blank
		read, err := g.readCell(g.grid, row, column)
		switch {
		case err != nil:
			return func() error { return inColumn(column.Heading, err) }
		case read.isAbsent:
			g.scores[i] = dataset.Absent
			continue
		case read.outOf == 0:
			continue
		case read.points >= 0 && read.points <= read.outOf:
		case g.fromPlatform:
			g.capped++
		case badMark == nil:
			badMark = func() error { return inColumn(column.Heading, g.explainRange(column, read)) }
		}
		g.marks[column.position], g.scores[i] = read.marks, g.scoreOf(read)
		if column.MaxScore == 0 && read.isStated {
			column.MaxScore = float32(read.outOf)
		}
	}
	return badMark
}

func (g *gridReader) zeroBlanks(row *table) {
	for i, column := range g.columns {
		if row.at(column.position) == "" {
			g.marks[column.position], g.scores[i] = 0, 0
		}
	}
}

func (g *grid) scoreOf(read cellMark) float32 {
	switch {
	case read.points <= 0:
		return 0
	case read.points >= read.outOf:
		return 1
	case g.share != nil:
		return g.share(read.points, read.outOf)
	default:
		return dataset.Share(read.points, read.outOf)
	}
}

// keepScores counts the row's scores, and returns a copy of them.
func (g *gridReader) keepScores() []float32 {
	blank, absent := 0, 0
	for _, score := range g.scores {
		switch score {
		case dataset.Blank:
			blank++
		case dataset.Absent:
			absent++
		}
	}
	width := len(g.scores)
	g.blank += blank
	g.absent += absent
	g.marked += width - blank - absent
	if len(g.chunk) < width {
		const mostRows = 1024
		g.chunk = make([]float32, width*min(1+len(g.result.Rows), mostRows))
	}
	kept := g.chunk[:width:width]
	g.chunk = g.chunk[width:]
	copy(kept, g.scores)
	return kept
}

func (g *gridReader) keepRow(row *table, scores []float32) error {
	g.room -= len(scores)
	if g.room < 0 {
		return errTooSparse
	}
	kept, err := g.people.row(row)
	if err != nil {
		return err
	}
	kept.Scores = scores
	if g.hasChoices {
		kept.Choices = make([]string, len(scores))
		for i, column := range g.columns {
			if scores[i] >= 0 {
				kept.Choices[i] = g.choiceOf(row.at(column.choiceAt))
			}
		}
	}
	if len(g.result.Rows) == sureRows {
		g.result.Rows = slices.Grow(g.result.Rows, min(g.source.rowsAbout(), g.room/len(scores), dataset.MaxStudents))
	}
	g.result.Rows = append(g.result.Rows, kept)
	return nil
}

var errTooSparse = invalid("sheet_too_sparse",
	"the sheet has too many questions for so few marks; save it with a row for each answer, as student,exercise,score")

func (g *gridReader) finish() error {
	if g.marked+g.absent == 0 {
		return errNoMarks
	}
	for _, column := range g.columns {
		column.MaxScore = cmp.Or(float32(column.outOf), column.MaxScore)
		if label := g.source.label; label != g.result.Name {
			column.Spellings = append(column.Spellings, label+":"+column.Heading)
		}
		if listed := g.listedLoosely(column.Heading); listed != "" {
			column.Spellings = append(column.Spellings, listed)
		}
		g.result.Columns = append(g.result.Columns, column.Column)
	}
	g.people.sortAttempts(g.result.Rows)
	g.answers += g.marked
	path := g.source.path
	g.noteDropped(path, g.others)
	g.noteUnfinished(path, g.unfinished)
	g.noteCapped(path, g.capped)
	if g.nameless > 0 {
		g.note(path, "rows_nameless", "rows with marks that name no student, and were left out: {count}", g.nameless)
	}
	if count := g.blank + g.absent; count > 0 {
		g.note(path, "cells_unanswered", "cells with no score, read as not answered: {count}", count)
	}
	return g.keepGradebook(g.result)
}

// visitStudents calls visit at each student's row, before the grid is read. Reading reports any error.
func (g *grid) visitStudents(s *sheet, visit func(row *table)) {
	_ = s.scan(g.header, func(row *table) error {
		isOther, err := g.isOther(row)
		if !isOther && err == nil && (g.isUnfinished == nil || !g.isUnfinished(row)) {
			visit(row)
		}
		return err
	})
}
