package ingest

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"cogdiag/host/internal/listing"
)

// column is a name, and the others that it goes by, which are bare and most telling first.
type column struct {
	name    string
	aliases []string
}

func named(name, aliases string) column { return column{name, strings.Fields(aliases)} }

func plain(names ...string) (columns []column) {
	for _, name := range names {
		columns = append(columns, column{name: name})
	}
	return columns
}

func (c column) goesBy(name string) bool {
	name = bare(name)
	return slices.Contains(c.aliases, name) || len(name) <= len(c.name) && name == bare(c.name)
}

// The columns that several layouts have.
var (
	studentColumn  = named("student", "studentid userid stuid learnerid pupilid anonstudentid user learner pupil")
	exerciseColumn = named("exercise", "exerciseid exerid itemid problemid questionid item problem question")
	conceptsColumn = named("concepts",
		"knowledgecode conceptids conceptid concept skillids skillid skills skill tags topics topic")
	nameColumn = named("name", "studentname fullname")
)

// schema lists the columns that a layout reads from a sheet.
type schema struct {
	// columns begins with those that are required.
	columns  []column
	required int
	// ranked takes the most telling alias where a header has several. Otherwise that is ambiguous.
	ranked bool
}

func (s schema) names() (names []string) {
	for _, column := range s.columns {
		names = append(names, column.name)
	}
	return names
}

func (s schema) example() string { return strings.Join(s.names()[:s.required], ",") }

// header is one reading of a row as the names of columns. A sheet that has no such row gets one with no cells.
type header struct {
	topRow
	// positions holds the place in cells of each of the schema's columns, or -1.
	positions []int
	// claimed holds the places of further columns that a layout reads, for exercises or concepts.
	claimed []int
	// leftOut holds the places of questions that are not read, but may be in a total.
	leftOut []int
	// hasLooseQuotes is set if a cell may have a double quote that is not escaped.
	hasLooseQuotes bool
	// matches counts the positions that are not -1.
	matches int
	// ambiguity is set if a column could be in two places.
	ambiguity error
}

// noHeader stands before the first row of a sheet, and lets rows be so wide.
func noHeader(first topRow, width int) header {
	return header{topRow: topRow{delimiter: first.delimiter, width: width, line: first.line, end: first.start}}
}

// findHeader returns the first row that names every required column, under any delimiter.
// With an error, it returns the row that came closest.
func (r *reader) findHeader(s *sheet, want schema) (header, error) {
	if s.isEmpty() {
		return header{}, atRow(s.path, 0, invalid("file_empty",
			"the file is empty; it needs the header {columns} and rows below it", want.example()))
	}
	var found, closest header
	for _, rows := range s.top {
		for _, row := range rows[:min(len(rows), maxTitleRows+1)] {
			h := r.match(row, want)
			if !slices.Contains(h.positions[:want.required], -1) {
				if found.line == 0 || h.line < found.line || h.line == found.line && h.betterThan(found) {
					found = h
				}
				break
			}
			if closest.line == 0 || h.matches > closest.matches || h.line == closest.line && h.betterThan(closest) {
				closest = h
			}
		}
	}
	if found.line > 0 {
		return found, nil
	}
	return closest, atRow(s.path, closest.line, closest.missing(want))
}

func (h header) betterThan(other header) bool {
	isFuller := cmp.Or(h.matches-other.matches, len(h.cells)-len(other.cells), h.width-other.width) > 0
	isAsFull := h.matches == other.matches && len(h.cells) == len(other.cells)
	return isFuller || isAsFull && h.delimiter == ','
}

// match finds a schema's columns in a row: by the user's name for each, by its own, or by an alias.
func (r *reader) match(row topRow, want schema) header {
	h := header{topRow: row, positions: slices.Repeat([]int{-1}, len(want.columns))}
	h.width = len(row.cells)
	names := make([]string, len(row.cells))
	for i, cell := range row.cells {
		names[i] = bare(cell)
	}
	// take gives a column the first of some names that is free, and then hides that name from other columns.
	take := func(column int, candidates ...string) {
		for _, candidate := range candidates {
			position := slices.Index(names, candidate)
			if position < 0 || candidate == "" {
				continue
			}
			name := want.columns[column].name
			if first := h.positions[column]; first >= 0 {
				h.ambiguity = errEitherColumn(name, row.cells[first], row.cells[position])
				return
			}
			h.positions[column] = position
			names[position] = ""
			h.matches++
			if slices.Contains(names, candidate) {
				h.ambiguity = errTwoColumns(candidate)
			}
			if want.ranked {
				return
			}
		}
	}
	for i, column := range want.columns {
		take(i, bare(r.Columns[column.name]))
	}
	for i, column := range want.columns {
		theirs, isMapped := r.Columns[column.name]
		isUnwanted := isMapped && theirs == ""
		if h.positions[i] >= 0 || isUnwanted {
			continue
		}
		take(i, bare(column.name))
		if h.positions[i] < 0 {
			take(i, column.aliases...)
		}
	}
	return h
}

func errEitherColumn(ours, first, second string) error {
	return doubt(
		invalid("column_unclear", "{first:q} and {second:q} could each be the {column}; choose with {option}",
			first, second, ours, option("column", ours+"=NAME")),
		chooseColumn(ours, first), chooseColumn(ours, second))
}

func errTwoColumns(name string) error {
	return invalid("column_twice", "two columns are named {name:q}; remove or rename one", name)
}

// errNotLayout is for a sheet that is not in the layout that the user named.
func errNotLayout(columns string) error {
	return invalid("layout_not_found",
		"the header lacks this layout's columns, such as {columns}; use the file as it was exported", columns)
}

// indexOf returns the place of the first heading that has one of some bare names, or -1.
func indexOf(headings []string, names ...string) int {
	return slices.IndexFunc(headings, func(heading string) bool { return slices.Contains(names, bare(heading)) })
}

// bare drops the case, spaces and separators of a name, so that "Max Score" is max_score.
func bare(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("_-.\ufeff", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, narrow(name))
}

// nameOf returns what the sheet calls one of the schema's columns, or "".
func (h header) nameOf(column int) string { return at(h.cells, h.positions[column]) }

// at returns a cell, which is blank outside the row.
func at(cells []string, position int) string {
	if position < 0 || position >= len(cells) {
		return ""
	}
	return cells[position]
}

func (h header) missing(want schema) error {
	column := want.columns[max(0, slices.Index(h.positions, -1))].name
	if want.columns[0].aliases == nil || !slices.Contains(MappedColumns, column) {
		return invalid("column_missing",
			"no column {column:q} among {headings}; the header must name the columns {columns}",
			column, listing.Quoted(h.cells), want.example())
	}
	return doubt(
		invalid("column_unnamed", "no column {column:q} among {headings}; the header must name the columns {columns}, "+
			"or give its name with {option}", column, listing.Quoted(h.cells), want.example(),
			option("column", column+"=NAME")),
		chooseColumn(column, "NAME"))
}

// unused returns the names of the columns that are not read.
func (h header) unused() []string {
	used := make([]bool, len(h.cells))
	for _, position := range slices.Concat(h.positions, h.claimed) {
		if position >= 0 && position < len(used) {
			used[position] = true
		}
	}
	var unused []string
	for position, name := range h.cells {
		if name != "" && !used[position] {
			unused = append(unused, name)
		}
	}
	return unused
}
