package ingest

import (
	"errors"
	"fmt"
	"regexp"

	"cogdiag/host/internal/ingest/xlsx"
	"cogdiag/host/internal/message"
)

// The limits of workbooks.
const (
	// MaxWorkbookBytes bounds the size of one when unpacked.
	MaxWorkbookBytes = xlsx.MaxBytes
	// MaxWorkbookCells is for all of a dataset's workbooks together.
	MaxWorkbookCells = xlsx.MaxCells
)

const (
	zipSignature = "PK\x03\x04"
	uncalculated = xlsx.Uncalculated
)

var (
	errTooManyCells = invalid("too_many_cells", "more than {limit} million cells; save the sheets as CSV",
		MaxWorkbookCells/1_000_000)
	errUncalculated = invalid("formula_uncalculated",
		"a formula has no stored value; open the workbook in a spreadsheet program and save it again")
	// defaultTab matches the names that programs give to a new tab.
	defaultTab = regexp.MustCompile(`(?i)^(sheet|tabelle|feuil|feuille|hoja|foglio|planilha|blad|form responses) ?\d*$`)
	// classTab matches a tab such as 7B. It is the workbook that names its quiz.
	classTab = regexp.MustCompile(`(?i)^(class )?y?([5-9]|1[0-3])\pL$`)
)

// worksheets returns the visible sheets of a workbook that are not empty.
func (r *reader) worksheets(f file, content []byte) (sheets []*sheet, err error) {
	book, err := xlsx.Read(content)
	switch {
	case errors.Is(err, xlsx.ErrTooLarge):
		return nil, message.Invalid(f.path, "workbook_too_large",
			"the workbook unpacks to more than {limit} MiB, or to over {times} times its size; save the sheets as CSV",
			MaxWorkbookBytes>>20, xlsx.MaxPacking)
	case errors.Is(err, xlsx.ErrTooManyCells):
		return nil, atRow(f.path, 0, errTooManyCells)
	case err != nil:
		return nil, message.Invalid(f.path, "not_a_workbook",
			"this is not an xlsx workbook, or it is damaged; {remedy}", foreignRemedy)
	}
	r.cells += book.Cells
	if r.cells > MaxWorkbookCells {
		return nil, atRow(f.path, 0, errTooManyCells)
	}
	for _, tab := range book.Sheets {
		if s := r.worksheet(f, tab); !s.isEmpty() {
			sheets = append(sheets, s)
		}
	}
	switch {
	case len(sheets) == 0 && book.HasPictures:
		return nil, atRow(f.path, 0, errPicture)
	case len(sheets) == 0:
		return nil, message.Invalid(f.path, "workbook_empty",
			"the workbook has no cells in any visible sheet; check that it is the right file")
	case len(sheets) == 1: // the file's name says more than its only tab's
		only := sheets[0]
		only.path, only.name = f.path, bare(f.stem())
		only.label, only.title = f.stem(), f.stem()
	}
	sheets[0].hiddenSheets = book.Hidden
	return sheets, nil
}

func (r *reader) worksheet(f file, tab xlsx.Sheet) *sheet {
	s := &sheet{
		path:    fmt.Sprintf("%s, sheet %q", f.path, tab.Name),
		name:    bare(tab.Name),
		label:   f.stem() + "-" + tab.Name,
		title:   tab.Name,
		rows:    tab.Rows[:0],
		rounded: tab.Rounded,
		top:     make([][]topRow, 1),
	}
	if defaultTab.MatchString(tab.Name) || classTab.MatchString(tab.Name) {
		s.title = s.label
	}
	var cells []string
	for _, row := range tab.Rows {
		if row.Hidden {
			s.hiddenRows = append(s.hiddenRows, row.Number)
			if r.HiddenRows == skipHidden {
				continue
			}
		}
		s.rows = append(s.rows, row)
		if len(s.top[0]) < topRows {
			cells = row.Expand(cells)
			top := topRow{cells: cells, line: row.Number, start: len(s.rows) - 1, end: len(s.rows)}
			s.top[0] = appendTop(s.top[0], top)
		}
	}
	return s
}
