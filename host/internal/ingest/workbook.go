package ingest

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"

	"cogdiag/sdk"
)

// The limits of one workbook.
const (
	// MaxWorkbookBytes bounds its size when unpacked.
	MaxWorkbookBytes = 256 << 20
	// MaxWorkbookCells is for all of a dataset's workbooks together. It counts blank cells too,
	// up to the last one in each row that is filled.
	MaxWorkbookCells = 10_000_000
	// Spreadsheets pack to about a tenth. A workbook past bombBytes that packs maxPacking times is a zip bomb.
	maxPacking, bombBytes = 100, 8 << 20
)

const zipSignature = "PK\x03\x04"

var errTooManyCells = fmt.Errorf("more than %d million cells; save the sheets as CSV", MaxWorkbookCells/1_000_000)

// worksheets returns the visible sheets of a workbook that are not empty.
func worksheets(f file, content []byte) (sheets []*sheet, err error) {
	if isTooLarge(content) {
		return nil, sdk.Invalid(f.path, "the workbook unpacks to more than %d MiB, or to over %d times its size; save the sheets as CSV",
			MaxWorkbookBytes>>20, maxPacking)
	}
	sheets, err = readWorkbook(f, content)
	switch {
	case errors.Is(err, errTooManyCells):
		return nil, atRow(f.path, 0, err)
	case err != nil || len(sheets) == 0:
		return nil, sdk.Invalid(f.path, "this is not an xlsx workbook with any cells, or it is damaged; %s", foreignRemedy)
	case len(sheets) == 1:
		sheets[0].path, sheets[0].name, sheets[0].label = f.path, bare(f.stem()), f.stem()
	}
	return sheets, nil
}

// isTooLarge goes by the sizes that an archive declares, which archive/zip holds it to.
func isTooLarge(content []byte) bool {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return len(content) > MaxWorkbookBytes
	}
	var unpacked uint64
	for _, part := range archive.File {
		unpacked += min(part.UncompressedSize64, MaxWorkbookBytes+1)
	}
	return unpacked > min(MaxWorkbookBytes, max(bombBytes, maxPacking*uint64(len(content))))
}

func readWorkbook(f file, content []byte) (sheets []*sheet, err error) {
	defer func() {
		if failure := recover(); failure != nil { // excelize trusts some of a file's indexes.
			err = fmt.Errorf("%v", failure)
		}
	}()
	// With equal limits, no part is unpacked to a temporary file.
	book, err := excelize.OpenReader(bytes.NewReader(content), excelize.Options{UnzipSizeLimit: MaxWorkbookBytes, UnzipXMLSizeLimit: MaxWorkbookBytes})
	if err != nil {
		return nil, err
	}
	defer func() { _ = book.Close() }()
	properties, err := book.GetWorkbookProps()
	if err = cmp.Or(err, showFullValues(book)); err != nil {
		return nil, err
	}
	var hidden []string
	room := MaxWorkbookCells
	for _, name := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(name); !visible {
			hidden = append(hidden, name)
			continue
		}
		s := &sheet{
			path: fmt.Sprintf("%s, sheet %q", f.path, name), name: bare(name), label: f.stem() + "-" + name,
			top: make([][]topRow, 1), from1904: properties.Date1904 != nil && *properties.Date1904,
		}
		if err := s.readCells(book, name, &room); err != nil {
			return nil, err
		}
		if !s.isEmpty() {
			sheets = append(sheets, s)
		}
	}
	if len(sheets) > 0 {
		sheets[0].hidden = hidden
	}
	return sheets, nil
}

func (s *sheet) readCells(book *excelize.File, name string, room *int) error {
	rows, err := book.Rows(name)
	if err != nil {
		return err
	}
	for rows.Next() {
		cells, err := rows.Columns()
		if err != nil {
			return err
		}
		if *room -= 1 + len(cells); *room < 0 {
			return errTooManyCells
		}
		s.cells = append(s.cells, cells)
		if line := len(s.cells); len(s.top[0]) < topRows {
			s.top[0] = appendTop(s.top[0], topRow{cells: cells, line: line, start: line - 1, end: line})
		}
	}
	return rows.Close()
}

var leadingZeros = regexp.MustCompile(`^00+$`)

// showFullValues takes away the number formats, which round scores and write dates in a local order.
// It keeps what a format adds to a value's meaning: a percent sign, and the zeros before an id.
func showFullValues(book *excelize.File) error {
	const builtInPercent, builtInPercentWithDecimals = 9, 10
	percent, err := book.NewStyle(&excelize.Style{CustomNumFmt: new("0.0000000000%")})
	if err != nil {
		return err
	}
	codes := map[int]string{builtInPercent: "%", builtInPercentWithDecimals: "%"}
	for _, format := range book.Styles.NumFmts.NumFmt {
		codes[format.NumFmtID] = format.FormatCode
	}
	styles := book.Styles.CellXfs.Xf
	percentFormat, noFormat := styles[percent].NumFmtID, new(-1)
	for i, style := range styles {
		switch {
		case style.NumFmtID != nil && leadingZeros.MatchString(codes[*style.NumFmtID]):
		case style.NumFmtID != nil && strings.HasSuffix(codes[*style.NumFmtID], "%") && !strings.HasSuffix(codes[*style.NumFmtID], `\%`):
			styles[i].NumFmtID = percentFormat
		default:
			styles[i].NumFmtID = noFormat
		}
	}
	return nil
}
