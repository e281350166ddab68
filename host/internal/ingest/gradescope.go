package ingest

import (
	"regexp"
	"slices"
	"strings"
)

// gradescopeQuestion matches "2.1: Chain rule (1.0 pts)" in an assignment's file.
var gradescopeQuestion = regexp.MustCompile(`(?is)^(\d+(?:\.\d+)*):\s*(.*?)\s*[(（]([\d.,]+) pts?[)）]$`)

// maxPointsHeading matches "Quiz - Max Points" in a course's file, and has the assignment's name.
var maxPointsHeading = regexp.MustCompile(`(?is)^(.*\S)\s[-–\s]\s+max points$`)

// findMaxPoints returns the place of each assignment's full marks, by the place of its marks.
func findMaxPoints(cells []string) map[int]int {
	placeOf, found := map[string]int{}, map[int]int{}
	for position, name := range slices.Backward(cells) {
		placeOf[strings.ToLower(name)] = position
	}
	for position, name := range cells {
		parts := maxPointsHeading.FindStringSubmatch(name)
		if parts == nil {
			continue
		}
		// Two assignments may have one name, so the column before comes first.
		if strings.EqualFold(at(cells, position-1), parts[1]) {
			found[position-1] = position
		} else if marks, ok := placeOf[strings.ToLower(parts[1])]; ok {
			found[marks] = position
		}
	}
	return found
}

func isGradescopeHeader(cells []string) bool {
	if slices.ContainsFunc(cells, maxPointsHeading.MatchString) && len(findMaxPoints(cells)) > 0 {
		return true
	}
	return indexOf(cells, "totalscore") >= 0 && slices.ContainsFunc(cells, gradescopeQuestion.MatchString)
}

func isGradescope(_ *reader, s *sheet) bool { return s.hasRow(isGradescopeHeader) }

// gradescopeGrid reads the grades of one assignment, with a column for each question, or those of a whole course, in
// which each assignment is one exercise.
func (r *reader) gradescopeGrid(s *sheet) (*grid, error) {
	row, found := s.firstRow(isGradescopeHeader)
	if !found {
		return nil, atRow(s.path, 0, errNotLayout(`"1: Title (2.0 pts)" or "Quiz - Max Points"`))
	}
	g := r.platformGrid(row,
		gridSchema.withAliases(gridStudent, "sid studentid email").withAliases(gridTime, "submissiontime"))
	g.groupSeparator = ", "
	if !g.namesStudents() {
		return nil, atRow(s.path, row.line, errNoStudentColumn(row.cells))
	}
	maxPoints := findMaxPoints(row.cells)
	for position, name := range row.cells {
		if parts := gradescopeQuestion.FindStringSubmatch(name); parts != nil {
			column := newColumn("Q"+parts[1], position)
			column.Spellings, column.Text = []string{name, parts[1], parts[2]}, parts[2]
			column.outOf, _ = asNumber(parts[3])
			if isFullMarks(column.outOf) {
				r.addColumn(g, column)
			} else {
				g.header.leftOut = append(g.header.leftOut, position) // extra credit
			}
		} else if outOfAt, ok := maxPoints[position]; ok && isWorthMarks(s, row, outOfAt) {
			column := newColumn(name, position)
			column.outOfAt = outOfAt
			r.addColumn(g, column)
		}
	}
	possible, _ := asNumber(s.firstBelow(row, indexOf(row.cells, "maxpoints")))
	g.addTotal(indexOf(row.cells, "totalscore"), possible)
	status := indexOf(row.cells, "status")
	g.isUnfinished = func(row *table) bool { return strings.EqualFold(row.at(status), "missing") }
	return g, nil
}

func isWorthMarks(s *sheet, header topRow, position int) bool {
	return s.anyBelow(header, position, isPositive)
}
