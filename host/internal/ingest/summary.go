package ingest

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

var (
	// summaryRow holds the labels that no student has.
	summaryRow = named("average", "avg median total totals classaverage overallaverage groupaverage maximum minimum "+
		"highest lowest stdev standarddeviation")
	// summaryOrName holds those that a student may have too. The row's numbers decide.
	summaryOrName = named("sum", "mean")
	extremeOrName = named("max", "min")
	// summaryPhrase matches labels such as "7B average" and "Mean score".
	summaryPhrase = regexp.MustCompile(`(?i)^(.* (average|avg|total)|(class|group) mean|` +
		`(average|total) .*|mean (score|mark|%))s?:?$`)
)

// labels returns what stands in place of the student's name, and the row's first cell that is not blank.
func (h header) labels(cells []string) [4]string {
	first := slices.IndexFunc(cells, func(cell string) bool { return isBare(cell) || strings.TrimSpace(cell) != "" })
	positions := [4]int{first, h.positions[gridStudent], h.positions[gridName], h.positions[gridLastName]}
	var labels [4]string
	for i, position := range positions {
		if cell := strings.TrimSpace(at(cells, position)); i == 0 || position != first {
			labels[i] = strings.TrimSuffix(cell, ":")
		}
	}
	return labels
}

// isLabelled reports whether a grid's row has one of some labels.
func (h header) isLabelled(cells []string, label column) bool {
	labels := h.labels(cells)
	return slices.ContainsFunc(labels[:], func(cell string) bool {
		return cell != "" && !isDigit(cell[0]) && label.goesBy(cell)
	})
}

// hasLabelAlone reports whether at most one cell names the row. A student called Total has a first name or an id too.
func hasLabelAlone(row *table) bool {
	return countFilled(row.cells[:gridGroups])+countFilled(row.cells[gridEmail:]) <= 1
}

// isSummary recognises a row of averages or totals by its label.
func isSummary(row *table) bool {
	// A row of totals may have added up the ids too.
	hasSummedIDs := countFilled(row.cells[gridName:gridGroups]) == 1 && row.cells[gridEmail] == "" &&
		isNumber(row.cells[gridStudent])
	if !hasLabelAlone(row) && !hasSummedIDs {
		return false
	}
	labels := row.header.labels(row.record)
	return row.header.isLabelled(row.record, summaryRow) ||
		slices.ContainsFunc(labels[:], func(label string) bool {
			return strings.Contains(label, " ") && summaryPhrase.MatchString(label)
		})
}

// tally holds the figures of each column over the students so far.
type tally []figures

type figures struct {
	sum, lowest, highest float64
	count                int
}

func (t tally) add(columns []gridColumn, marks []float64) {
	for i := range t {
		mark, f := marks[columns[i].position], &t[i]
		if math.IsNaN(mark) {
			continue
		}
		if mark < f.lowest || f.count == 0 {
			f.lowest = mark
		}
		if mark > f.highest {
			f.highest = mark
		}
		f.sum += mark
		f.count++
	}
}

// isSummaryByMarks recognises a row of sums or means under any label, and tells a student called Sum from one.
func (g *gridReader) isSummaryByMarks(row *table, badMark func() error) bool {
	if !hasLabelAlone(row) {
		return false
	}
	isSums := g.rowIs(row, func(f figures, _ float64) float64 { return f.sum })
	isMeans := g.rowIs(row, func(f figures, _ float64) float64 { return f.sum / float64(f.count) })
	isShares := g.rowIs(row, func(f figures, outOf float64) float64 { return f.sum / float64(f.count) / outOf })
	// The numbers of a student could match by chance, but not those that no student could have.
	isImpossible := func() bool { return badMark != nil || g.hasUnevenMark() }
	if (isSums || isMeans || isShares) && len(g.result.Rows) >= 2 && g.namesStudents() && isImpossible() {
		return true
	}
	if row.header.isLabelled(row.record, summaryOrName) {
		return (isSums || isMeans) && len(g.result.Rows) >= 2 || isImpossible()
	}
	// Max may well have full marks, so that takes a summary before it.
	return g.others > 0 && row.header.isLabelled(row.record, extremeOrName) && g.followsSummary(row) &&
		(g.rowIs(row, func(f figures, _ float64) float64 { return f.highest }) ||
			g.rowIs(row, func(f figures, _ float64) float64 { return f.lowest }))
}

func (g *gridReader) followsSummary(row *table) bool {
	return len(g.result.Rows) > 0 && g.lastOther > g.result.Rows[len(g.result.Rows)-1].Line && g.lastOther < row.line
}

// rowIs reports whether each of a row's marks is some figure of the students above it, as rounded.
func (g *gridReader) rowIs(row *table, figure func(f figures, outOf float64) float64) bool {
	compared := 0
	for i := range g.columns {
		column := &g.columns[i]
		mark := g.marks[column.position]
		if math.IsNaN(mark) || g.above[i].count == 0 {
			continue
		}
		gap := math.Abs(mark - figure(g.above[i], max(column.outOf, 1)))
		if gap > 0.05 || gap > roundingOf(row.at(column.position))+tiny {
			return false
		}
		compared++
	}
	return compared >= min(2, len(g.columns))
}

// hasUnevenMark reports whether a row has a mark finer than a quarter, where the students above have none.
func (g *gridReader) hasUnevenMark() bool {
	isUneven := func(mark float64) bool { return math.Abs(4*mark-math.Round(4*mark)) > tiny }
	found := false
	for i, column := range g.columns {
		if isUneven(g.above[i].sum) {
			return false
		}
		found = found || isUneven(g.marks[column.position])
	}
	return found
}
