package report

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"compress/flate"
	"encoding/xml"
	"fmt"
	"io"
	"io/fs"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// worksheet is a header that stays in view, and as many rows as fill writes.
type worksheet struct {
	name   string
	header []string
	rows   int
	// frozen counts the columns that stay in view, which say whom a row is about.
	frozen int
	fill   func(*rowWriter)
}

// streamWorkbook has excelize make all of a workbook but the rows, and puts those in as it packs the parts for out.
// excelize's own stream keeps a large sheet in the system's temporary folder, where a kill would leave students' data.
func streamWorkbook(out io.Writer, book *excelize.File, headerStyle int, sheets ...worksheet) error {
	err := book.SetSheetName(book.GetSheetName(0), sheets[0].name)
	byPart := map[string]worksheet{}
	for i, sheet := range sheets {
		err = cmp.Or(err, sheet.layOut(book, headerStyle))
		byPart[fmt.Sprintf("xl/worksheets/sheet%d.xml", i+1)] = sheet
	}
	var packed bytes.Buffer
	if err = cmp.Or(err, book.Write(&packed)); err != nil {
		return err
	}
	parts, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	if err != nil {
		return err
	}
	archive := zip.NewWriter(out)
	archive.RegisterCompressor(zip.Deflate, func(to io.Writer) (io.WriteCloser, error) {
		return flate.NewWriter(to, flate.BestSpeed)
	})
	for _, part := range parts.File {
		if sheet, ok := byPart[part.Name]; ok {
			err = sheet.pack(archive, parts, part.Name)
		} else {
			err = archive.Copy(part)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

// columns returns the letters of the sheet's columns.
func (s worksheet) columns() []string {
	letters := make([]string, len(s.header))
	for i := range letters {
		letters[i], _ = excelize.ColumnNumberToName(i + 1) // A writer has refused too many.
	}
	return letters
}

func (s worksheet) layOut(book *excelize.File, headerStyle int) error {
	const columnWidth = 16
	last := s.columns()[len(s.header)-1]
	firstFree, _ := excelize.CoordinatesToCellName(s.frozen+1, 2)
	_, err := book.NewSheet(s.name)
	return cmp.Or(err,
		book.SetColWidth(s.name, "A", last, columnWidth),
		book.SetPanes(s.name, &excelize.Panes{
			Freeze: true, XSplit: s.frozen, YSplit: 1, TopLeftCell: firstFree, ActivePane: "bottomRight",
		}),
		book.SetSheetRow(s.name, "A1", &s.header),
		book.SetCellStyle(s.name, "A1", last+"1", headerStyle),
		book.SetSheetDimension(s.name, "A1:"+last+strconv.Itoa(1+s.rows)),
	)
}

// pack copies the sheet's part to the archive, with the rows below its header.
func (s worksheet) pack(archive *zip.Writer, parts fs.FS, name string) error {
	frame, err := fs.ReadFile(parts, name)
	if err != nil {
		return err
	}
	part, err := archive.Create(name)
	if err != nil {
		return err
	}
	end := bytes.Index(frame, []byte("</sheetData>"))
	rows := &rowWriter{out: bufio.NewWriterSize(part, 64<<10), columns: s.columns(), line: 2}
	_, _ = rows.out.Write(frame[:end]) // Flush reports the first failure.
	s.fill(rows)
	_, _ = rows.out.Write(frame[end:])
	return rows.out.Flush()
}

// cellText is text as a worksheet's XML holds it.
type cellText string

// characterCode matches what a spreadsheet would read as the number of a character.
var characterCode = regexp.MustCompile(`_(x[[:xdigit:]]{4})`)

func newCellText(text string) cellText {
	// A cell's limit is in UTF-16, where a character may count twice.
	text = fmt.Sprintf("%.*s", excelize.TotalCellChars/2, text)
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(characterCode.ReplaceAllString(text, "_x005F_$1"))) // A builder never fails.
	return cellText(escaped.String())
}

// rowWriter takes a row's cells from left to right.
type rowWriter struct {
	out     *bufio.Writer
	columns []string
	// line and column place the next cell, and number is the line in digits.
	line, column int
	number       string
	// row holds the cells before it.
	row []byte
}

// add appends some XML to the row.
func (w *rowWriter) add(parts ...string) {
	for _, part := range parts {
		w.row = append(w.row, part...)
	}
}

// open appends a cell's tag as far as its place.
func (w *rowWriter) open() {
	if len(w.row) == 0 {
		w.number = strconv.Itoa(w.line)
		w.add(`<row r="`, w.number, `">`)
	}
	w.add(`<c r="`, w.columns[w.column], w.number)
}

// text leaves a cell empty if it has none.
func (w *rowWriter) text(cells ...cellText) {
	for _, cell := range cells {
		if cell != "" {
			w.open()
			w.add(`" t="inlineStr"><is><t xml:space="preserve">`, string(cell), "</t></is></c>")
		}
		w.column++
	}
}

// styledText is text for one cell with a style.
func (w *rowWriter) styledText(cell cellText, style int) {
	w.open()
	w.add(`" s="`, strconv.Itoa(style), `" t="inlineStr"><is><t>`, string(cell), "</t></is></c>")
	w.column++
}

// figure leaves the cell empty if the value is NaN.
func (w *rowWriter) figure(value float32, style int) {
	if !math.IsNaN(float64(value)) {
		w.open()
		if style != 0 {
			w.add(`" s="`, strconv.Itoa(style))
		}
		w.add(`"><v>`)
		w.row = appendFigure(w.row, value, "")
		w.add("</v></c>")
	}
	w.column++
}

// end writes the row, and reports whether more can be written.
func (w *rowWriter) end() bool {
	var err error
	if len(w.row) > 0 {
		_, err = w.out.Write(append(w.row, "</row>"...))
	}
	w.row, w.line, w.column = w.row[:0], w.line+1, 0
	return err == nil
}
