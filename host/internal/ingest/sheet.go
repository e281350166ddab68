package ingest

import (
	"bytes"
	"slices"
)

const (
	// maxTitleRows is how many rows may stand above a header.
	maxTitleRows = 20
	// topRows is how many rows tell a sheet's layout.
	topRows = maxTitleRows + 30
)

// sheet is one table: a text file, or a worksheet.
type sheet struct {
	// path is for messages, name is bare and tells the role, and label tells one quiz from another.
	path, name, label string
	role              role
	// needed is set if the sheet must be part of the dataset.
	needed bool
	// top holds the first rows that are not blank, once for each delimiter that they may have.
	top [][]topRow
	// A sheet has text or cells.
	text  *text
	cells [][]string
	// hidden names the hidden worksheets of a workbook, on its first sheet.
	hidden []string
	// from1904 is set if the workbook counts days from that year.
	from1904 bool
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
	if row.cells = slices.Clone(withoutTrailingBlanks(row.cells)); holdsNothing(row.cells) {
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
		return len(s.cells)
	}
	return s.text.size * bytes.Count(s.text.start, []byte("\n")) / max(1, len(s.text.start))
}
