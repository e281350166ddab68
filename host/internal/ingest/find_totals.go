package ingest

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"cogdiag/host/internal/listing"
)

// hint is what a heading suggests that a column of numbers is. Its numbers have the last word where they can.
type hint int

const (
	noHint hint = iota
	// mayBeTotal could also head a question, as "Mean" and "Total cost" do.
	mayBeTotal
	// isTotal should add up, and isResult need not.
	isTotal
	isResult
)

var (
	totalHeading = regexp.MustCompile(`^((sub|grand)?total(score|points|marks?)?|` +
		`(raw|sum)(score|points|marks?)|raw|score)([(/\[].*)?$`)
	resultHeading = regexp.MustCompile(`^((total|sum|average|avg|mean|overall|final|raw)` +
		`(score|points|marks?|grade|%)|` +
		`avg|overall|final|(score)?%|grade|rank)(%|[(/\[].*)?$`)
	totalWord = regexp.MustCompile(`(?i)\b(total|subtotal|sum|average|mean|percent|percentage)\b|%`)
	digits    = regexp.MustCompile(`\d+`)
)

func hintOf(heading string) hint {
	switch name := bare(heading); {
	case totalHeading.MatchString(name):
		return isTotal
	case resultHeading.MatchString(name):
		return isResult
	case totalWord.MatchString(heading):
		return mayBeTotal
	default:
		return noHint
	}
}

// patternOf returns what numbered headings have in common, as Q# for Q1 and Q12. It is "" for one with no number.
func patternOf(heading string) string {
	if !strings.ContainsAny(heading, "0123456789") {
		return ""
	}
	return digits.ReplaceAllString(bare(heading), "#")
}

// candidate is a column of numbers in a gradebook.
type candidate struct {
	gridColumn
	hint    hint
	pattern string
	// These describe the first rows. hasPart is set by any mark that is not whole, and hasFraction by one finer than a
	// half.
	highest              float64
	hasPart, hasFraction bool
	isTotal              bool
}

func (c *candidate) fullMarks() float64 { return cmp.Or(c.outOf, 1) }

// totalFinder tells a gradebook's totals from its questions, by adding up its first rows.
type totalFinder struct {
	grid    *grid
	columns []*candidate
	rows    []topRow
	// marks holds each row's, by position.
	marks [][]float64
	// searched counts the columns that all searches have passed over.
	searched int
}

// findTotals moves the totals out of a grid's columns. rows holds the first students.
func (r *reader) findTotals(s *sheet, g *grid, rows []topRow) error {
	f := r.newTotalFinder(g, rows)
	for _, c := range f.columns {
		c.isTotal = c.hint != noHint && (c.hint != mayBeTotal || !f.looksLikeQuestion(c))
	}
	// Two rounds, as a total may come before the subtotals that would be counted in it.
	for range 2 {
		for i, c := range f.columns {
			if !c.isTotal && !r.describes(s, c.gridColumn) && (r.Totals != ignoreTotals || c.hint != noHint) {
				_, c.isTotal = f.search(i)
			}
		}
	}
	for i, c := range f.columns {
		if !c.isTotal && r.Totals != ignoreTotals && f.mayBeGrandTotal(i) && !r.describes(s, c.gridColumn) {
			return atRow(s.path, 0, errTotalOrQuestion(g.header.cells[c.position]))
		}
	}
	var named []*candidate
	for i, c := range f.columns {
		if c.isTotal && !f.explain(i) && c.shouldAddUp() {
			named = append(named, c)
		}
	}
	// Where another total vouches for the marks, this one is of something else, such as the term.
	if len(named) > 0 && !f.isCovered() {
		f.fitLoosely(named[len(named)-1])
	}
	g.columns = g.columns[:0]
	var outside []string
	for _, c := range f.columns {
		switch {
		case c.isTotal:
		case f.isAboutStudent(c) && !r.describes(s, c.gridColumn):
			outside = append(outside, c.Heading)
		default:
			g.columns = append(g.columns, c.gridColumn)
		}
	}
	if len(outside) > 0 {
		r.note(s.path, "columns_outside_total",
			"columns that are not in the total, and so were not read as questions: {headings}",
			listing.Quoted(outside))
	}
	return nil
}

// mayBeGrandTotal reports whether the first or the last column is the sum of all the questions, in its full marks and
// in every row. With few students, a question could be that by chance.
func (f *totalFinder) mayBeGrandTotal(index int) bool {
	c := f.columns[index]
	if c.outOf == 0 || index != 0 && index != len(f.columns)-1 || !f.couldBeTotal(index) {
		return false
	}
	others := slices.Concat(f.questions(0, index), f.questions(index+1, len(f.columns)))
	if len(others) < 2 || math.Abs(c.outOf-fullMarksOf(others)) > tiny {
		return false
	}
	agreeing, rows := f.agreement(newTotal(c, others, 1))
	return rows > 0 && agreeing == rows
}

func errTotalOrQuestion(heading string) error {
	asQuestion := option("totals", ignoreTotals)
	return doubt(
		invalid("total_or_question",
			"{heading:q} is the sum of the other columns, but there are too few students to be sure that it is a "+
				"total; leave it out with {ignore}, or read it as a question with {keep}",
			heading, option("ignore_column", heading), asQuestion),
		chooseToIgnore(heading), choose(asQuestion, "choice_total_is_question", "It is a question"))
}

// shouldAddUp reports whether a column that is no question is headed as a total, and not as an average or a grade.
func (c *candidate) shouldAddUp() bool {
	return c.hint == isTotal || c.hint == mayBeTotal && strings.Contains(strings.ToLower(c.Heading), "total")
}

func (r *reader) newTotalFinder(g *grid, rows []topRow) *totalFinder {
	f := &totalFinder{grid: g, rows: rows}
	for range rows {
		f.marks = append(f.marks, make([]float64, g.header.width))
	}
	for _, column := range g.columns {
		c := &candidate{gridColumn: column, pattern: patternOf(column.Heading)}
		if !r.isDescribed(column.Heading) && column.key == nil {
			c.hint = hintOf(column.Heading)
		}
		for i, row := range rows {
			f.marks[i][c.position] = math.NaN()
			read, err := r.readCell(g, &table{header: g.header, record: row.cells}, &column)
			if err == nil && read.outOf > 0 {
				f.marks[i][c.position] = read.marks
				c.highest = max(c.highest, read.marks)
				c.hasPart = c.hasPart || read.marks != math.Trunc(read.marks)
				c.hasFraction = c.hasFraction || 2*read.marks != math.Trunc(2*read.marks)
			}
		}
		f.columns = append(f.columns, c)
	}
	return f
}

// questions returns the columns in a range that are not totals.
func (f *totalFinder) questions(from, to int) []*candidate {
	return slices.DeleteFunc(slices.Clone(f.columns[from:to]), func(c *candidate) bool { return c.isTotal })
}

// looksLikeQuestion reports whether a column has marks that a question could have.
func (f *totalFinder) looksLikeQuestion(c *candidate) bool {
	isPercent := slices.ContainsFunc(f.rows, func(row topRow) bool {
		return strings.HasSuffix(at(row.cells, c.position), "%")
	})
	return c.highest <= c.fullMarks() && (c.outOf > 0 || !c.hasFraction) && c.outOf != 100 && !isPercent
}

// areStated reports whether the full marks of some columns are known.
func areStated(columns []*candidate) bool {
	return !slices.ContainsFunc(columns, func(c *candidate) bool { return c.highest > c.fullMarks() })
}

func fullMarksOf(columns []*candidate) (sum float64) {
	for _, c := range columns {
		sum += c.fullMarks()
	}
	return sum
}

// explain looks for the columns that one is the total of. If it finds them, the whole sheet is checked against it.
func (f *totalFinder) explain(index int) bool {
	found, ok := f.search(index)
	if ok {
		f.grid.totals = append(f.grid.totals, found)
	}
	return ok
}

// roundTotals are what teachers scale a total to, besides 100.
var roundTotals = []float64{5, 10, 20, 25, 30, 40, 50}

// longestPart bounds the questions of a subtotal, and widestSearch the columns among which a total needs no hint.
const longestPart, widestSearch = 40, 500

// mostSearched keeps a sheet with thousands of totals from taking time by the square of its width.
const mostSearched = 4 * widestSearch * widestSearch

// couldBeTotal rules out, before any adding up, a column that only its numbers could show to be a total.
func (f *totalFinder) couldBeTotal(index int) bool {
	c, last := f.columns[index], len(f.columns)-1
	if c.hint != noHint && c.isTotal {
		return true
	}
	isLikePrevious := index > 0 && f.columns[index-1].pattern == c.pattern
	isLikeNext := index < last && f.columns[index+1].pattern == c.pattern
	isLikeNeighbour := c.pattern != "" && (isLikePrevious || isLikeNext)
	isRightOrWrong := c.highest <= 1 && c.outOf <= 1 && !c.hasPart
	isInsideWideSheet := last > widestSearch && index != 0 && index != last
	return !isLikeNeighbour && !isRightOrWrong && !isInsideWideSheet
}

// search tries a column as the total of all the questions, at several scales, and then of those next to it.
func (f *totalFinder) search(index int) (total, bool) {
	if !f.couldBeTotal(index) {
		return total{}, false
	}
	f.searched += len(f.columns)
	if f.searched > mostSearched {
		return total{}, false
	}
	c := f.columns[index]
	before, after := f.questions(0, index), f.questions(index+1, len(f.columns))
	all := slices.Concat(before, after)
	possible := fullMarksOf(all)
	scales := []float64{1, c.outOf / possible, 100 / possible, 1 / possible, 1 / float64(len(all))}
	if c.outOf == 0 && c.highest > 1 && areStated(all) {
		// It cannot be a question, so it may be the sum out of any round number.
		for _, outOf := range roundTotals {
			scales = append(scales, outOf/possible)
		}
	}
	for _, scale := range scales {
		if found := newTotal(c, all, scale); scale > 0 && f.isConvincing(found, c, all) {
			return found, true
		}
	}
	for length := 2; length <= longestPart; length++ {
		for _, part := range [][]*candidate{before[max(0, len(before)-length):], after[:min(length, len(after))]} {
			if found := newTotal(c, part, 1); len(part) == length && f.isConvincing(found, c, part) {
				return found, true
			}
		}
	}
	return total{}, false
}

func newTotal(c *candidate, addends []*candidate, scale float64) total {
	made := total{gridColumn: c.gridColumn, scale: scale}
	for _, addend := range addends {
		made.addends = append(made.addends, addend.position)
	}
	return made
}

// agreement counts the first rows that have a total, and those that add up to it.
func (f *totalFinder) agreement(t total) (agreeing, rows int) {
	for i, row := range f.rows {
		if math.IsNaN(f.marks[i][t.position]) {
			continue
		}
		rows++
		if _, agrees := t.compare(f.grid, row.cells, f.marks[i]); agrees {
			agreeing++
		}
	}
	return agreeing, rows
}

// mostAgree reports whether four rows in five add up. The rest may be slips.
func mostAgree(agreeing, rows int) bool { return 5*agreeing >= 4*rows }

// isConvincing reports whether so many rows add up to a column that it cannot be chance.
func (f *totalFinder) isConvincing(t total, c *candidate, addends []*candidate) bool {
	possible := t.scale * fullMarksOf(addends)
	if len(addends) == 0 || c.outOf > 0 && areStated(addends) && math.Abs(c.outOf-possible) > 0.01*possible {
		return false
	}
	if c.hint == isTotal || c.hint == isResult {
		agreeing, rows := f.agreement(t)
		isPlainSum := t.scale == 1 && c.hint == isTotal
		return rows > 0 && (agreeing == rows || isPlainSum && mostAgree(agreeing, rows))
	}
	if len(addends) < 2 {
		return false
	}
	// A row with no marks or with full marks fits too easily. So does any row, if the total is rounded to 0 or 1.
	agreeing, rows := 0, 0
	for i, row := range f.rows {
		expected, agrees := t.compare(f.grid, row.cells, f.marks[i])
		isEasy := agrees && (expected < tiny || math.Abs(expected-possible) < tiny)
		if math.IsNaN(f.marks[i][t.position]) || isEasy {
			continue
		}
		rows++
		isExact := math.Abs(expected-f.marks[i][t.position]) < tiny
		if agrees && (isExact || possible >= 10 || roundingOf(at(row.cells, t.position)) < 0.5) {
			agreeing++
		}
	}
	return agreeing >= fewestRows(c, addends, t.scale) && mostAgree(agreeing, rows)
}

// fewestRows returns how many rows must add up. It is fewer if the column stands out from the questions in other ways.
func fewestRows(c *candidate, addends []*candidate, scale float64) int {
	areNumbered := !slices.ContainsFunc(addends, func(a *candidate) bool {
		return a.pattern == "" || a.pattern == c.pattern
	})
	cannotBeQuestion := c.outOf == 0 && c.highest > 1
	dwarfsQuestions := c.fullMarks() >= 10 && c.fullMarks() > 2*fullMarksOf(addends)/float64(len(addends))
	switch {
	case c.hint != noHint && (c.isTotal || c.hasPart) || cannotBeQuestion && scale == 1:
		return 1
	case cannotBeQuestion || dwarfsQuestions:
		return 2
	case areNumbered && len(addends) > 2:
		return 2
	case areNumbered || len(addends) > 2:
		return 4
	default:
		return 10
	}
}

// counted returns the places of the columns that are in some total.
func (f *totalFinder) counted() map[int]bool {
	counted := map[int]bool{}
	for _, t := range f.grid.totals {
		for _, position := range t.addends {
			counted[position] = true
		}
	}
	return counted
}

// isCovered reports whether every question is in some total.
func (f *totalFinder) isCovered() bool {
	counted := f.counted()
	return !slices.ContainsFunc(f.columns, func(c *candidate) bool { return !c.isTotal && !counted[c.position] })
}

// isAboutStudent recognises a column such as "Effort" or "Has laptop": the total leaves it out, and it is not numbered
// like the questions and has no full marks.
func (f *totalFinder) isAboutStudent(c *candidate) bool {
	if c.pattern != "" || c.outOf != 0 || c.key != nil || len(c.Concepts) > 0 {
		return false
	}
	isInTotal := func(t total) bool { return slices.Contains(t.addends, c.position) }
	isGrand := func(t total) bool { return hintOf(t.Heading) == isTotal }
	return slices.ContainsFunc(f.grid.totals, isGrand) && !slices.ContainsFunc(f.grid.totals, isInTotal)
}

// fitLoosely checks the sheet against a column that is headed as its total, but is not plainly the sum.
// It allows for columns that the total or the sheet leaves out, and for any scale.
func (f *totalFinder) fitLoosely(c *candidate) {
	all := f.questions(0, len(f.columns))
	if len(all) == 0 {
		return
	}
	best := newTotal(c, all, 1)
	if c.outOf > 0 && c.outOf < fullMarksOf(all) && len(f.grid.header.leftOut) == 0 {
		best.scale = c.outOf / fullMarksOf(all)
	}
	most, _ := f.agreement(best)
	for _, other := range f.looseTotals(c, all) {
		agreeing, rows := f.agreement(other)
		isScalePlausible := other.scale == 1 || rows >= 3 || other.scale == 100/fullMarksOf(all)
		if len(other.addends) > 0 && agreeing > most && mostAgree(agreeing, rows) && isScalePlausible {
			best, most = other, agreeing
		}
	}
	f.grid.totals = append(f.grid.totals, best)
}

// looseTotals lists the ways in which a column could be the total of some questions, other than as their sum.
func (f *totalFinder) looseTotals(c *candidate, all []*candidate) []total {
	withLeftOut := newTotal(c, all, 1)
	withLeftOut.extras = f.grid.header.leftOut
	numbered := slices.DeleteFunc(slices.Clone(all), func(c *candidate) bool { return c.pattern == "" })
	totals := []total{withLeftOut, newTotal(c, numbered, 1), newTotal(c, all, 100/fullMarksOf(all)), f.scaled(c, all)}
	for _, outOf := range roundTotals {
		totals = append(totals, newTotal(c, all, outOf/fullMarksOf(all)))
	}
	for _, position := range f.grid.header.leftOut {
		withLeftOut.extras = []int{position}
		totals = append(totals, withLeftOut)
	}
	for i := range min(len(all), mostSearched/len(all)) {
		allButOne := slices.Delete(slices.Clone(all), i, i+1)
		totals = append(totals, newTotal(c, allButOne, 1))
	}
	withSlack := newTotal(c, all, 1)
	withSlack.slack = max(0, c.outOf-fullMarksOf(all))
	return append(totals, withSlack)
}

// scaled returns the total at the scale that its first rows suggest. It takes three rows to tell a scale from a slip.
func (f *totalFinder) scaled(c *candidate, addends []*candidate) total {
	made := newTotal(c, addends, 1)
	var sums, stated, rounding float64
	rows := 0
	for i, row := range f.rows {
		cell := at(row.cells, c.position)
		number, isStated := numberIn(cell)
		if sum, _ := made.compare(f.grid, row.cells, f.marks[i]); isStated && sum > 0 {
			sums += sum
			stated += number
			rounding += roundingOf(cell)
			rows++
		}
	}
	// A scale near 1 would only hide a slip, unless many rows have it.
	if scale := stated / sums; rows >= 3 && stated > 0 && (math.Abs(scale-1) > 0.15 || rows >= 6) {
		made.scale, made.scaleError = scale, min(rounding/stated, 0.01)
	}
	return made
}
