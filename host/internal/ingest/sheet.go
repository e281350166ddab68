package ingest

import (
	"bytes"
	"slices"
	"strings"

	"cogdiag/host/internal/ingest/xlsx"
)

const (
	// maxTitleRows is how many rows may stand above a header.
	maxTitleRows = 20
	// topRows is how many rows tell a sheet's layout.
	topRows = maxTitleRows + 30
	// sureRows is how many good rows make a sheet worth making room for.
	sureRows = 4096
)

// sheet is one table: a text file, or a worksheet.
type sheet struct {
	// path is for messages, and name is bare and tells the role.
	path, name string
	// title is what to call its quiz. label is the same, but always with the workbook's name before a tab's.
	title, label string
	role         role
	// needed is set if the sheet must be part of the dataset.
	needed bool
	// top holds the first rows that are not blank, once for each delimiter that they may have.
	top [][]topRow
	// A sheet has text, or a worksheet's rows.
	text *text
	rows []xlsx.Row
	// hiddenSheets names those of a workbook, on its first sheet. hiddenRows numbers this sheet's own.
	hiddenSheets []string
	hiddenRows   []int
	// rounded has the columns of long numbers that a spreadsheet has rounded.
	rounded map[int]bool
}

// topRow is one reading of a row. Its cells are trimmed, and do not end in blanks.
type topRow struct {
	cells     []string
	delimiter rune
	// width counts the cells with the blank ones.
	width int
	// line is the row's number from 1. start and end are offsets in the text, or in the worksheet's rows.
	line, start, end int
}

func appendTop(rows []topRow, row topRow) []topRow {
	row.width = len(row.cells)
	row.cells = slices.Clone(withoutTrailingBlanks(row.cells))
	if holdsNothing(row.cells) {
		return rows
	}
	for i, cell := range row.cells {
		row.cells[i] = cleanCell(cell)
	}
	return append(rows, row)
}

func (s *sheet) isEmpty() bool {
	return !slices.ContainsFunc(s.top, func(rows []topRow) bool { return len(rows) > 0 })
}

// evenTop returns the first rows under the delimiter that gives most of them one width.
func (s *sheet) evenTop() (best []topRow) {
	most := -1
	for _, rows := range s.top {
		withWidth, even := map[int]int{}, 0
		for _, row := range rows {
			if row.width > 1 {
				withWidth[row.width]++
				even = max(even, withWidth[row.width])
			}
		}
		if even > most {
			best, most = rows, even
		}
	}
	return best
}

// rowsAbout estimates the number of rows.
func (s *sheet) rowsAbout() int {
	if s.text == nil {
		return len(s.rows)
	}
	return s.text.size * bytes.Count(s.text.start, []byte("\n")) / max(1, len(s.text.start))
}

// roomForScores bounds a table of the sheet's scores. In a text file, each cell takes a byte at least.
func (s *sheet) roomForScores() int {
	if s.text == nil {
		return MaxWorkbookCells
	}
	return max(MaxWorkbookCells, s.text.size)
}

// upTo returns a copy of the row's first cells.
func (row topRow) upTo(end int) topRow {
	row.cells = slices.Clone(row.cells[:end])
	return row
}

// firstRow returns the first row that passes a test, under the delimiter that gives it most cells.
func (s *sheet) firstRow(passes func(cells []string) bool) (first topRow, found bool) {
	for _, rows := range s.top {
		for _, row := range rows[:min(len(rows), maxTitleRows+1)] {
			row = row.withPlainSpaces()
			if !passes(row.cells) {
				continue
			}
			if len(row.cells) > len(first.cells) {
				first, found = row, true
			}
			break
		}
	}
	return first, found
}

// withPlainSpaces returns the row without the no-break spaces that come with text from a web page.
func (row topRow) withPlainSpaces() topRow {
	const noBreak = "\u00a0"
	if !slices.ContainsFunc(row.cells, func(cell string) bool { return strings.Contains(cell, noBreak) }) {
		return row
	}
	row.cells = slices.Clone(row.cells)
	for i, cell := range row.cells {
		row.cells[i] = strings.ReplaceAll(cell, noBreak, " ")
	}
	return row
}

func (s *sheet) hasRow(passes func(cells []string) bool) bool {
	_, found := s.firstRow(passes)
	return found
}

// below returns the first rows under a header.
func (s *sheet) below(header topRow) []topRow {
	for _, rows := range s.top {
		i := slices.IndexFunc(rows, func(row topRow) bool { return row.line == header.line })
		if i >= 0 && rows[i].delimiter == header.delimiter {
			return rows[i+1:]
		}
	}
	return nil
}

// firstBelow returns the first cell of a column that is not blank, if the first rows have one.
func (s *sheet) firstBelow(header topRow, position int) string {
	for _, row := range s.below(header) {
		if cell := at(row.cells, position); cell != "" {
			return cell
		}
	}
	return ""
}

// anyBelow reports whether some cell in the first rows of a column passes a test.
func (s *sheet) anyBelow(header topRow, position int, passes func(cell string) bool) bool {
	return slices.ContainsFunc(s.below(header), func(row topRow) bool { return passes(at(row.cells, position)) })
}
