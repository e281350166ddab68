package ingest

import (
	"slices"
	"strconv"
)

// shape is what the first rows show of a sheet whose columns have no set names: a gradebook or a 0/1 Q-matrix.
type shape struct {
	header
	hasHeader bool
	// above holds the titles, and body the first rows below the header.
	above, body []topRow
}

// shape finds the table in a sheet. key is the column of ids that its header may have.
func (s *sheet) shape(key column) (shape, bool) {
	rows := s.evenTop()
	fullest, widest := 0, 0
	for _, row := range rows {
		fullest = max(fullest, countFilled(row.cells))
		widest = max(widest, len(row.cells))
	}
	candidates := rows[:min(len(rows), maxTitleRows+1)]
	// Titles fill fewer cells than a header, which may lack the name of its first column.
	first := slices.IndexFunc(candidates, func(row topRow) bool {
		return 2*countFilled(row.cells) > fullest && len(row.cells) > 1 && slices.ContainsFunc(row.cells, key.goesBy)
	})
	if first < 0 {
		first = slices.IndexFunc(candidates, func(row topRow) bool {
			return row.width > 1 && isData(row) ||
				len(row.cells) > 1 && len(row.cells) >= widest-1 && 2*countFilled(row.cells) >= fullest
		})
	}
	if first < 0 {
		return shape{}, false
	}
	if isData(rows[first]) {
		return shape{header: noHeader(rows[first], widest), body: rows[first:]}, true
	}
	top, body := rows[first], rows[first+1:]
	// R leaves out the header's cell above the names of the rows.
	isOtherWidth := func(row topRow) bool { return row.width != top.width+1 }
	isOneShort := len(body) > 0 && !slices.ContainsFunc(body, isOtherWidth) && widest > len(top.cells)
	if isOneShort && !slices.ContainsFunc(top.cells, key.goesBy) {
		top.cells = slices.Concat([]string{""}, top.cells)
	}
	top.width = len(top.cells)
	return shape{header: header{topRow: top}, hasHeader: true, above: rows[:first], body: body}, true
}

func countFilled(cells []string) (filled int) {
	for _, cell := range cells {
		if cell != "" {
			filled++
		}
	}
	return filled
}

// isData tells scores, or two ids and a score, from a header, which may be numbers too.
func isData(row topRow) bool {
	cells := row.cells
	if slices.Equal(cells, []string{"", "0", "1"}) {
		return false
	}
	if len(cells) == tripleWidth && isNumber(cells[0]) && isNumber(cells[1]) {
		cells = cells[2:]
	}
	return !slices.ContainsFunc(cells, func(cell string) bool { return !isMissing(cell) && !isShare(cell) })
}

// count returns how many of a column's cells in the first rows pass a test, and how many do not.
// Missing ones are neither.
func (s shape) count(position int, passes func(cell string) bool) (passed, failed int) {
	for _, row := range s.body {
		switch cell := at(row.cells, position); {
		case isMissing(cell):
		case passes(cell):
			passed++
		default:
			failed++
		}
	}
	return passed, failed
}

// hasColumnOf reports whether most cells of some column after the first pass a test.
func (s shape) hasColumnOf(passes func(cell string) bool) bool {
	for position := 1; position < s.width; position++ {
		if passed, failed := s.count(position, passes); passed > failed {
			return true
		}
	}
	return false
}

// repeats reports whether a column has one value twice in the first rows.
func (s shape) repeats(position int) bool {
	var values []string
	for _, row := range s.body {
		if cell := at(row.cells, position); cell != "" {
			values = append(values, cell)
		}
	}
	return len(sortedSet(values)) < len(values)
}

func (s shape) hasScores() bool { return s.hasColumnOf(isPoints) }
func (s shape) hasFlags() bool  { return s.hasColumnOf(isFlag) }

// isUnnamed recognises the header of a column of row names, as R and pandas write it and write it again.
func isUnnamed(name string) bool {
	return name == "" || name == "Unnamed: 0" || name == "X" || name == "...1"
}

// numbered returns n ids that count up from first.
func numbered(n, first int) []string {
	ids := make([]string, n)
	for i := range ids {
		ids[i] = strconv.Itoa(first + i)
	}
	return ids
}
