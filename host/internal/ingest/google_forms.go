package ingest

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

// Google Forms gives a quiz in two ways. The CSV that the form downloads has three columns for each question: the
// answer, "[Score]" and "[Feedback]". The linked spreadsheet has only the answers, and each student's total.

// googleScore matches "1.00 / 2", and "-- / 2" for an answer that is not marked.
var googleScore = regexp.MustCompile(`^(--|-?[\d.,]+) / ([\d.,]+)$`)

// isScoredAt reports whether a question's three columns start at a position. Their suffixes are in the form's language.
func isScoredAt(cells []string, position int) bool {
	follows := func(offset int) bool {
		suffix, hasQuestion := strings.CutPrefix(at(cells, position+offset), cells[position])
		return hasQuestion && strings.HasPrefix(strings.TrimSpace(suffix), "[") && strings.HasSuffix(suffix, "]")
	}
	return follows(1) && (follows(2) || strings.HasSuffix(strings.ToLower(cells[position+1]), "[score]"))
}

func isGoogleHeader(cells []string) bool {
	for position := range cells {
		if isScoredAt(cells, position) {
			return true
		}
	}
	return false
}

// googleTotalAt returns the place of the totals, which are among the first columns, or -1.
func googleTotalAt(s *sheet, header topRow) int {
	const latest = 3
	for position := 1; position <= min(latest, len(header.cells)-1); position++ {
		if googleScore.MatchString(s.firstBelow(header, position)) && !strings.HasSuffix(header.cells[position], "]") {
			return position
		}
	}
	return -1
}

// isResponseSheet recognises the linked spreadsheet in any language: a time, and soon after it the only "3 / 4".
func isResponseSheet(s *sheet) bool {
	header, found := s.firstRow(func(cells []string) bool { return countFilled(cells) > 2 })
	if !found || googleTotalAt(s, header) < 0 {
		return false
	}
	scores := 0
	for position := range header.cells {
		if googleScore.MatchString(s.firstBelow(header, position)) {
			scores++
		}
	}
	if bare(header.cells[0]) == "timestamp" && googleTotalAt(s, header) == indexOf(header.cells, "score") {
		return true
	}
	return scores == 1 && s.anyBelow(header, 0, isTimeOfDay) &&
		!questionLabel.MatchString(header.cells[googleTotalAt(s, header)])
}

func isTimeOfDay(cell string) bool { return strings.Contains(cell, ":") && isTime(cell) }

func isGoogleForms(_ *reader, s *sheet) bool {
	if row, found := s.firstRow(isGoogleHeader); found {
		for position := range row.cells {
			if isScoredAt(row.cells, position) && googleScore.MatchString(s.firstBelow(row, position+1)) {
				return true
			}
		}
	}
	return isResponseSheet(s)
}

func (r *reader) googleFormsGrid(s *sheet) (*grid, error) {
	row, found := s.firstRow(isGoogleHeader)
	if !found {
		return r.responseSheetGrid(s)
	}
	// Only the questions that are worth nothing can ask for the student's name.
	unscored := row.upTo(len(row.cells))
	headings := wordedHeadings{}
	var columns []gridColumn
	var companions []int
	for position := 0; position < len(row.cells); position++ {
		if !isScoredAt(row.cells, position) {
			continue
		}
		companions = append(companions, position+1)
		if strings.HasPrefix(at(row.cells, position+2), row.cells[position]+" [") &&
			!isScoredAt(row.cells, position+2) {
			companions = append(companions, position+2)
		}
		parts := googleScore.FindStringSubmatch(s.firstBelow(row, position+1))
		if outOf, _ := asNumber(at(parts, 2)); isFullMarks(outOf) {
			column := headings.column(row.cells[position], position+1)
			column.choiceAt, column.outOf = position, outOf
			unscored.cells[position] = ""
			columns = append(columns, column)
		}
		position++
	}
	g := r.platformGrid(unscored, gridSchema)
	g.header.topRow, g.header.width = row, len(row.cells)
	g.header.claimed = companions
	if err := r.findFormStudents(s, g); err != nil {
		return nil, err
	}
	if _, chosen := r.Columns["time"]; !chosen && !g.has(gridTime) && isTime(s.firstBelow(row, 0)) {
		g.header.positions[gridTime] = 0
	}
	for _, column := range columns {
		r.addColumn(g, column)
	}
	g.markText = func(_ *table, _ *gridColumn, cell string) string {
		if strings.HasPrefix(cell, "--") {
			return ""
		}
		return cell
	}
	if position := googleTotalAt(s, row); position >= 0 {
		possible, _ := asNumber(googleScore.FindStringSubmatch(s.firstBelow(row, position))[2])
		g.addTotal(position, possible)
	}
	return g, nil
}

// findFormStudents finds the email addresses under a heading in any language, and refuses a form that names no one.
func (r *reader) findFormStudents(s *sheet, g *grid) error {
	for position := range g.header.cells {
		if !g.has(gridStudent) && !slices.Contains(g.header.positions, position) &&
			isEmail(s.firstBelow(g.header.topRow, position)) {
			g.header.positions[gridStudent] = position
		}
	}
	if g.namesStudents() {
		g.idsAreNames = !g.hasNames() && looksLikeName(s.firstBelow(g.header.topRow, g.header.positions[gridStudent]))
		return nil
	}
	if r.Layout != "" {
		return nil
	}
	return atRow(s.path, g.header.line, errNoStudentColumn(g.header.cells))
}

// responseSheetGrid reads the spreadsheet of answers. Without a key, it tries those of the students with full marks.
func (r *reader) responseSheetGrid(s *sheet) (*grid, error) {
	b, err := r.openGradebook(s)
	if err != nil {
		return nil, err
	}
	totalAt := googleTotalAt(s, b.header.topRow)
	if totalAt < 0 {
		totalAt = indexOf(b.header.cells, "score")
	}
	if totalAt < 0 {
		return nil, atRow(s.path, 0, errNotLayout(`"Question [Score]", or Timestamp and Score`))
	}
	b.fromPlatform = true
	if _, chosen := r.Columns["time"]; !chosen && !b.has(gridTime) {
		b.header.positions[gridTime] = 0
	}
	if b.header.positions[gridStudent] == 0 && r.Columns["student"] == "" {
		b.header.positions[gridStudent] = -1
	}
	b.header.claimed = append(b.header.claimed, 0, totalAt)
	if err := r.findFormStudents(s, b.grid); err != nil {
		return nil, err
	}
	headings, hasKey := wordedHeadings{}, false
	for position, name := range b.header.cells {
		if name == "" || position == totalAt || b.isTaken(position) {
			continue
		}
		key := b.keyFor(position, name)
		column := headings.column(name, position)
		column.choiceAt = position
		column.key, column.outOf = key.answers, key.outOf
		if outOf, _ := asNumber(at(b.maxima.cells, position)); isFullMarks(outOf) {
			column.outOf = outOf
		}
		hasKey = hasKey || key.answers != nil
		r.addColumn(b.grid, column)
	}
	if !hasKey && len(b.columns) > 0 {
		if !r.inferKey(s, b.grid, totalAt) {
			return nil, atRow(s.path, b.header.line, invalid("response_sheet_needs_key",
				"this sheet has the answers that were chosen, and no mark for each; "+
					"download the responses as CSV from the form itself, "+
					"or add a row labelled KEY with the right answers under the header"))
		}
		r.note(s.path, "key_inferred", "the answers of the students with full marks were taken as the key")
	}
	b.columns = slices.DeleteFunc(b.columns, func(column gridColumn) bool { return column.key == nil })
	b.header.leftOut = nil
	if hasKey {
		// In any language, it is headed as a total.
		b.columns = append(b.columns, newColumn("Score", totalAt))
		if err := r.findTotals(s, b.grid, b.shape.body); err != nil {
			return nil, err
		}
	}
	return b.grid, nil
}

// inferKey reports whether the answers of those with full marks, at equal weights, give every student their total.
func (r *reader) inferKey(s *sheet, g *grid, totalAt int) bool {
	var possible float64
	g.visitStudents(s, func(row *table) {
		points, outOf, err := parsePoints(row.at(totalAt), 0, ';')
		if err != nil || points != outOf || outOf == 0 {
			return
		}
		possible = outOf
		for i := range g.columns {
			const mostKept = 20
			column := &g.columns[i]
			answer := asAnswer(row.at(column.position))
			if !slices.Contains(column.key, answer) && len(column.key) < mostKept {
				column.key = append(column.key, answer)
			}
		}
	})
	// Where those with full marks differ, the question was worth nothing, unless it has several right answers.
	if float64(len(g.columns)) > possible {
		g.columns = slices.DeleteFunc(g.columns, func(column gridColumn) bool {
			return len(column.key) != 1 || column.key[0] == ""
		})
	}
	if possible == 0 || len(g.columns) == 0 {
		return false
	}
	weight := possible / float64(len(g.columns))
	fits, below := weight == math.Trunc(weight), 0
	g.visitStudents(s, func(row *table) {
		points, _ := numberIn(row.at(totalAt))
		if points < possible {
			below++
		}
		for _, column := range g.columns {
			if slices.Contains(column.key, asAnswer(row.at(column.position))) {
				points -= weight
			}
		}
		fits = fits && points == 0
	})
	for i := range g.columns {
		g.columns[i].outOf = weight
	}
	return fits && below > 0
}
