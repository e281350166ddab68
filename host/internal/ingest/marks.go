package ingest

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/listing"
	"cogdiag/host/internal/message"
)

// cellMark is what one cell of a grid says. Its outOf is 0 if there is no mark.
type cellMark struct {
	points, outOf float64
	// marks is the points as the sheet's total counts them, which differs for a cell such as 50%.
	marks float64
	// isStated is set if outOf is the question's full marks, and the row says so.
	isStated bool
	isAbsent bool
}

// readCell reads a student's mark on one question. It may be out of range.
func (r *reader) readCell(g *grid, row *table, column *gridColumn) (cellMark, error) {
	cell := at(row.record, column.position)
	if !isBare(cell) {
		cell = cleanCell(cell)
	}
	if g.markText != nil {
		cell = g.markText(row, column, cell)
	}
	if cell == "" {
		return cellMark{}, nil
	}
	if column.key != nil {
		return r.markAnswer(cell, column.key, cmp.Or(column.outOf, 1))
	}
	fullMarks, isStated := column.outOf, false
	if column.outOfAt >= 0 {
		if stated, ok := asNumber(row.at(column.outOfAt)); ok && isFullMarks(stated) {
			fullMarks, isStated = stated, true
		}
	}
	if r.isMissingCode(cell, fullMarks) {
		return cellMark{}, nil
	}
	outOf := cmp.Or(fullMarks, 1)
	if points, ok := asDecimal(cell); ok {
		return cellMark{points: points, outOf: outOf, marks: points, isStated: isStated}, nil
	}
	switch {
	case isAbsence(cell):
		return cellMark{isAbsent: true}, nil
	case isMissing(cell) || isUnmarked(cell):
		return cellMark{}, nil
	case g.fromPlatform && cell != uncalculated && !hasDigit(cell):
		return cellMark{}, nil
	}
	points, cellOutOf, err := parsePoints(cell, outOf, row.header.delimiter)
	read := cellMark{points: points, outOf: cellOutOf, marks: points, isStated: isStated}
	if fullMarks == 0 && strings.Contains(cell, "/") {
		read.isStated = true
	} else if cellOutOf != outOf {
		read.marks, read.isStated = points/cellOutOf*outOf, false
	}
	return read, err
}

// inColumn says which column an error is about.
func inColumn(heading string, err error) error {
	name := func(string) string { return "column " + listing.Quoted([]string{heading}) }
	if open, ok := errors.AsType[*Doubt](err); ok {
		return doubt(message.Rename(open.Cause, name), open.Choices...)
	}
	if errors.Is(err, errUncalculated) {
		return doubt(message.Rename(err, name), chooseToIgnore(heading))
	}
	return message.Rename(err, name)
}

// spread is what the marks in a column are like.
type spread struct {
	highest float64
	// marks counts them all, atHighest those that equal the highest, and aboveOne those that need full marks.
	marks, atHighest, aboveOne int
	// hasPartial is set if some mark is between 0 and the highest.
	hasPartial bool
}

func (s *spread) add(mark float64) {
	s.marks++
	if mark > 1 {
		s.aboveOne++
	}
	switch {
	case mark > s.highest:
		s.hasPartial = s.highest > 0
		s.highest, s.atHighest = mark, 1
	case mark == s.highest:
		s.atHighest++
	case mark > 0:
		s.hasPartial = true
	}
}

// spreads looks through a sheet at the marks in each column.
func (r *reader) spreads(s *sheet, g *grid) []spread {
	spreads := make([]spread, len(g.columns))
	g.visitStudents(s, func(row *table) {
		for i := range g.columns {
			if read, err := r.readCell(g, row, &g.columns[i]); err == nil && read.outOf > 0 {
				spreads[i].add(read.marks)
			}
		}
	})
	return spreads
}

// applyFullMarks gives the user's full marks to the questions that have none.
func (r *reader) applyFullMarks(s *sheet, g *grid) {
	var spreads []spread
	for i := range g.columns {
		column := &g.columns[i]
		given := r.fullMarksOf(column.Heading)
		r.seenColumns[bare(column.Heading)] = true
		if given == "" || column.outOf != 0 || column.outOfAt >= 0 {
			continue
		}
		if given != highestMark {
			column.outOf, _ = asNumber(given)
			continue
		}
		if spreads == nil {
			spreads = r.spreads(s, g)
		}
		if isFullMarks(spreads[i].highest) {
			column.outOf = spreads[i].highest
		}
	}
}

// inferFullMarks is for an export that does not say what each question is worth. possible is the quiz's full marks,
// or 0 if the export does not say that either.
//
// The highest mark is the full marks if the highest marks add up to the quiz's, or if the question is all or nothing.
// With partial credit it takes two students who reached it, unless no other question could have the rest of the quiz's.
func (r *reader) inferFullMarks(s *sheet, g *grid, possible float64) error {
	spreads := r.spreads(s, g)
	rest := possible
	// open holds the questions with partial credit, whose highest mark may fall short of full marks, and unearned
	// those on which nobody scored.
	var open, unearned []int
	for i, seen := range spreads {
		column := &g.columns[i]
		if given, ok := asNumber(r.fullMarksOf(column.Heading)); ok {
			column.outOf = given
		} else if isFullMarks(seen.highest) {
			column.outOf = seen.highest
			if seen.hasPartial && r.fullMarksOf(column.Heading) == "" {
				open = append(open, i)
			}
		} else if seen.marks > 0 {
			unearned = append(unearned, i)
		}
		rest -= column.outOf
	}
	hasNoMarks := func(seen spread) bool { return seen.marks == 0 }
	isKnown := possible > 0 && len(g.header.leftOut) == 0 && !slices.ContainsFunc(spreads, hasNoMarks)
	const nothing = 1e-6
	switch {
	case isKnown && rest < nothing:
		return nil
	case isKnown && len(open) == 1 && len(unearned) == 0:
		g.columns[open[0]].outOf += rest
		return nil
	}
	for _, i := range open {
		if spreads[i].atHighest < 2 || isKnown && len(unearned) == 0 {
			return atRow(s.path, 0, errFullMarksUnknown(g.columns[i].Heading, spreads[i].highest))
		}
	}
	r.note(s.path, "full_marks_inferred",
		"the file does not say what each question is worth, so its highest mark was taken as full marks; "+
			"{option} says otherwise",
		option("full_marks", "QUESTION=MARKS"))
	return nil
}

func errFullMarksUnknown(heading string, highest float64) error {
	give, take := option("full_marks", heading+"=MARKS"), option("full_marks", heading+"="+highestMark)
	return doubt(
		invalid("full_marks_unknown",
			"the file does not say what {heading:q} is worth, and its highest mark is {highest}; "+
				"give its full marks with {give}, or take that mark with {take}", heading, highest, give, take),
		chooseFullMarks(heading),
		choose(take, "choice_highest_mark", "It is out of {highest}", highest))
}

func chooseFullMarks(heading string) Choice {
	return choose(option("full_marks", heading+"=MARKS"), "choice_full_marks", "Say what {heading:q} is out of",
		heading)
}

// isLikelyCode recognises the numbers that statistics packages use for a missing answer.
func isLikelyCode(points float64) bool {
	return slices.Contains([]float64{-1, -9, -99, -999, 9, 77, 88, 97, 98, 99, 999, 9999}, points)
}

// explainRange says what to do about a mark that is out of range, going by the rest of its column.
func (g *gridReader) explainRange(column *gridColumn, read cellMark) error {
	if read.points < 0 || read.outOf != 1 || column.outOf != 0 {
		return errOutOfRange(read.points, read.outOf)
	}
	index := slices.IndexFunc(g.columns, func(other gridColumn) bool { return other.position == column.position })
	seen := g.spreads(g.source, g.grid)[index]
	isOnlyCode := isLikelyCode(read.points) && seen.highest == read.points && seen.atHighest == seen.aboveOne
	if isOnlyCode {
		return errOutOfRange(read.points, read.outOf)
	}
	// The further out a lone mark is, the fewer others it takes to make it a slip.
	if seen.aboveOne == 1 && (seen.marks >= 10 || seen.marks >= 3 && read.points >= 10) {
		return invalid("mark_stands_out",
			"{mark} is the only mark above 1 in its column; correct it, or if the question is "+
				"worth more, give the full marks in a row named max_score under the header", read.points)
	}
	isNumbered := func(other gridColumn) bool { return patternOf(other.Heading) != "" }
	if !isNumbered(*column) && slices.ContainsFunc(g.columns, isNumbered) {
		return doubt(
			invalid("column_may_be_other",
				"{mark} is not between 0 and 1; if the column is not a question, leave it out with "+
					"{ignore}, and otherwise give its full marks with {give}",
				read.points, option("ignore_column", column.Heading), option("full_marks", column.Heading+"=MARKS")),
			chooseToIgnore(column.Heading), chooseFullMarks(column.Heading))
	}
	return doubt(
		invalid("full_marks_missing",
			"{mark} is not between 0 and 1; give the full marks in a row named max_score under the "+
				"header or with {give}, or if the column is not a question, leave it out with {ignore}",
			read.points, option("full_marks", column.Heading+"=MARKS"), option("ignore_column", column.Heading)),
		chooseFullMarks(column.Heading), chooseToIgnore(column.Heading))
}

// errOutOfRange never offers to raise the full marks, which would turn a slip or a code into a good mark.
func errOutOfRange(points, outOf float64) error {
	code := strconv.FormatFloat(points, 'f', -1, 64)
	switch {
	case isLikelyCode(points) && (points != 9 || outOf == 1):
		return doubt(message.Invalid("score", "mark_may_be_code",
			"{mark} is not between 0 and {max_score}; "+
				"if it stands for no answer say so with {option}, and otherwise correct it",
			code, outOf, option("missing", code)), chooseMissing(code))
	case points < 0:
		return message.Invalid("score", "mark_below_zero",
			"{mark} is below 0; write 0 for a wrong answer, and leave a missing one blank", points)
	default:
		return message.Invalid("score", "mark_above_full_marks",
			"{mark} is not between 0 and {max_score}; correct the mark", points, outOf)
	}
}

// score is a share of full marks, and the full marks if they were stated.
type score struct{ share, outOf float32 }

// parseScore reads a score and its maximum, which is blank for 1, in a sheet with a row for each answer.
func parseScore(cell, maximum string, delimiter rune) (_ score, err error) {
	if maximum == "" && len(cell) == 1 && cell[0]-'0' <= 1 {
		return score{share: float32(cell[0] - '0')}, nil
	}
	var stated float64
	if maximum != "" {
		if stated, err = parseMaximum(maximum, delimiter); err != nil {
			return score{}, err
		}
	}
	points, outOf, err := parsePoints(cell, cmp.Or(stated, 1), delimiter)
	switch {
	case err != nil:
		return score{}, err
	case points >= 0 && float32(points) <= float32(outOf):
		if outOf != stated && strings.Contains(cell, "/") {
			stated = outOf
		}
		return score{share: dataset.Share(points, outOf), outOf: float32(stated)}, nil
	case points < 0 || stated != 0 || outOf != 1 || isLikelyCode(points):
		return score{}, errOutOfRange(points, outOf)
	default:
		return score{}, message.Invalid("score", "max_score_missing",
			"{mark} is not between 0 and 1; correct it, or give the full marks in a max_score column", points)
	}
}

// isUnanswered reports whether a score's cell says that there is none, in a sheet with a row for each answer.
func (r *reader) isUnanswered(cell, maximum string) bool {
	if cell == "" || !isDigit(cell[0]) && (isMissingMark(cell) || isAbsence(cell) || isUnmarked(cell)) {
		return true
	}
	if len(r.Missing) == 0 {
		return false
	}
	fullMarks, _ := asNumber(maximum)
	return r.isMissingCode(cell, fullMarks)
}

// response returns a response with this score, given at a time.
func (s score) response(when moment) dataset.Response {
	return dataset.Response{Score: s.share, MaxScore: s.outOf, Time: when.Time, DateOnly: when.DateOnly}
}
