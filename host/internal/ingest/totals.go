package ingest

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

// tiny allows for the errors of floating point.
const tiny = 1e-6

// total is a column that should be the sum of others. Checking it finds a slip in the sheet, and a misreading by us.
type total struct {
	gridColumn
	// addends holds the places of the questions that it adds up, and extras those of other columns in it.
	addends, extras []int
	// scale is what the sum is multiplied by, as for a percentage, and scaleError how far off that may be, as a share.
	scale, scaleError float64
	// slack is the full marks of any questions that it counts and the sheet lacks.
	slack float64
}

// addTotal has an export's questions checked against its column of totals, if it has one. possible may be 0.
func (g *grid) addTotal(position int, possible float64) {
	if position < 0 {
		return
	}
	sum := total{gridColumn: newColumn(g.header.cells[position], position), extras: g.header.leftOut, scale: 1}
	var stated float64
	for _, column := range g.columns {
		sum.addends = append(sum.addends, column.position)
		stated += column.outOf
	}
	rounding := g.rounding * float64(len(g.columns))
	sum.outOf = possible
	sum.slack = max(0, possible-stated-rounding)
	g.totals = append(g.totals, sum)
}

// numberIn returns the number in a total's cell: 7 for 7, 7/10 or 7%.
func numberIn(cell string) (float64, bool) {
	cell, _, _ = strings.Cut(strings.TrimSuffix(cell, "%"), "/")
	return asNumber(strings.TrimSpace(cell))
}

// roundingOf returns how far a number may be from its true value, going by its decimals.
func roundingOf(cell string) float64 {
	point := strings.IndexAny(cell, ".,")
	if point < 0 {
		return 0.5
	}
	_, places := leadingDigits(cell[point+1:])
	return 0.5 * math.Pow10(-places)
}

// compare returns a row's sum as the total would have it, and whether the total agrees. A row with no total does.
func (t *total) compare(g *grid, record []string, marks []float64) (expected float64, agrees bool) {
	cell := cleanCell(at(record, t.position))
	stated, isStated := numberIn(cell)
	if !isStated {
		return 0, true
	}
	var sum float64
	marked := 0
	for _, position := range t.addends {
		if mark := marks[position]; !math.IsNaN(mark) {
			sum += mark
			marked++
		}
	}
	for _, position := range t.extras {
		extra, _ := numberIn(cleanCell(at(record, position)))
		sum += extra
	}
	expected = sum * t.scale
	// A student who sat the quiz elsewhere may have a total alone.
	if marked == 0 || math.Abs(stated-expected) < tiny {
		return expected, true
	}
	allowed := roundingOf(cell) + t.scale*t.roundingOfMarks(g, record) + t.scaleError*math.Abs(expected) + tiny
	if stated >= expected-allowed && stated <= expected+allowed+t.scale*t.slack {
		return expected, true
	}
	// A spreadsheet's average leaves out the blanks.
	isMean := math.Abs(t.scale*float64(len(t.addends))-1) < tiny
	return expected, isMean && math.Abs(stated-sum/float64(marked)) <= allowed
}

func (t *total) roundingOfMarks(g *grid, record []string) (sum float64) {
	for _, position := range t.addends {
		if g.rounding > 0 {
			sum += g.rounding
		} else if cell := at(record, position); strings.ContainsAny(cell, ".,") {
			sum += roundingOf(cell)
		}
	}
	return sum
}

// check refuses a row whose marks do not add up.
func (t *total) check(g *grid, row *table, marks []float64) error {
	expected, agrees := t.compare(g, row.record, marks)
	if agrees {
		return nil
	}
	ignore := option("totals", ignoreTotals)
	return doubt(
		invalid("total_differs",
			"the marks come to {sum}, but {heading:q} has {total}; correct the mark or the total, "+
				"or if the marks are right as they are, read them with {option}",
			strconv.FormatFloat(expected, 'g', 6, 64), cmp.Or(t.Heading, "the total"), row.at(t.position), ignore),
		choose(ignore, "choice_ignore_totals", "The marks are right, whatever the totals say"))
}
