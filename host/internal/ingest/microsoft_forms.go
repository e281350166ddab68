package ingest

import (
	"slices"
	"strings"
)

// A Microsoft Forms quiz starts with these columns in any language. The first counts submissions, so it is no one's id.
// Each question then has the answer, "Points - " and "Feedback - ".
const (
	formsCompleted = 2 + iota
	formsEmail
	formsName
	formsTotal
)

// isPointsAt reports whether a column has the points of the question before it.
func isPointsAt(cells []string, position int) bool {
	prefix, wording, found := strings.Cut(strings.Replace(cells[position], " – ", " - ", 1), " - ")
	if !found || position == 0 || strings.HasSuffix(cells[position-1], " - "+wording) {
		return false
	}
	// A heading that would come twice gets a number, as in "Name2" before "Points - Name".
	isQuestion := strings.HasPrefix(cells[position-1], strings.TrimRight(wording, "0123456789"))
	hasFeedback := position > formsTotal && strings.HasSuffix(at(cells, position+1), " "+wording) &&
		bare(cells[0]) == "id"
	return isQuestion && (strings.EqualFold(prefix, "points") || hasFeedback)
}

func isMicrosoftHeader(cells []string) bool {
	for position := range cells {
		if isPointsAt(cells, position) {
			return true
		}
	}
	return false
}

func isMicrosoftForms(_ *reader, s *sheet) bool { return s.hasRow(isMicrosoftHeader) }

func (r *reader) microsoftFormsGrid(s *sheet) (*grid, error) {
	row, found := s.firstRow(isMicrosoftHeader)
	if !found {
		return nil, atRow(s.path, 0, errNotLayout(`"Points - " and each question`))
	}
	// A question with no points may ask for the name, where the form does not record it.
	unscored := row.upTo(len(row.cells))
	headings := wordedHeadings{}
	var columns []gridColumn
	var companions []int
	for position := range row.cells {
		if !isPointsAt(row.cells, position) {
			continue
		}
		companions = append(companions, position)
		_, wording, _ := strings.Cut(row.cells[position], " - ")
		if strings.HasSuffix(at(row.cells, position+1), " - "+wording) {
			companions = append(companions, position+1)
		}
		if isAboutStudent(wording) && !s.anyBelow(row, position, isPositive) {
			unscored.cells[position-1] = wording
			continue
		}
		column := headings.column(row.cells[position-1], position)
		column.choiceAt, unscored.cells[position-1] = position-1, ""
		columns = append(columns, column)
	}
	totalAt := nameFormsColumns(unscored.cells, isTime(s.firstBelow(row, formsCompleted)))
	for position := range min(formsTotal, len(row.cells)) {
		if !s.anyBelow(row, position, func(cell string) bool { return cell != "" && cell != "anonymous" }) {
			unscored.cells[position] = ""
		}
	}
	if r.Columns["student"] != "" || r.Columns["time"] != "" {
		restoreChosen(unscored.cells, row.cells, r.Columns)
	}
	g := r.platformGrid(unscored, gridSchema.withAliases(gridTime, "completiontime"))
	g.header.topRow, g.header.width = row, len(row.cells)
	g.header.claimed = companions
	g.noStudent = "anonymous"
	if err := r.findFormStudents(s, g); err != nil {
		return nil, err
	}
	for _, column := range columns {
		r.addColumn(g, column)
	}
	// A question with no points in any row is worth none, or waits to be marked.
	spreads := r.spreads(s, g)
	var marked []gridColumn
	for i, column := range g.columns {
		if spreads[i].marks > 0 {
			marked = append(marked, column)
		}
	}
	if len(marked) == 0 {
		return nil, errNoMarks
	}
	g.columns = marked
	g.addTotal(totalAt, 0)
	return g, r.inferFullMarks(s, g, 0)
}

// nameFormsColumns gives the first columns their English names and hides the counter. It returns the total's place.
func nameFormsColumns(cells []string, hasTimes bool) (totalAt int) {
	if bare(cells[0]) != "id" {
		return indexOf(cells, "totalpoints")
	}
	cells[0] = ""
	if !hasTimes || indexOf(cells, "completiontime") >= 0 || len(cells) <= formsTotal {
		return indexOf(cells, "totalpoints")
	}
	cells[formsCompleted], cells[formsEmail], cells[formsName] = "Completion time", "Email", "Name"
	return formsTotal
}

// restoreChosen puts back the headings that the user named.
func restoreChosen(cells, original []string, chosen map[string]string) {
	for _, theirs := range chosen {
		if position := indexOf(original, bare(theirs)); position >= 0 && theirs != "" {
			cells[position] = original[position]
		}
	}
}

func isAboutStudent(heading string) bool {
	return slices.ContainsFunc(gridSchema.columns[:gridDate], func(c column) bool { return c.goesBy(heading) })
}

func isPositive(cell string) bool {
	number, _ := asNumber(cell)
	return number > 0
}
