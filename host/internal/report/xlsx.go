package report

import (
	"cmp"
	"errors"
	"io"
	"math"
	"strconv"

	"github.com/xuri/excelize/v2"

	"cogdiag/host/internal/model"
	"cogdiag/sdk"
)

const (
	overviewSheet = "Expected score"
	detailSheet   = "Diagnosis"
	// studentColumns counts the id and the name, which lead each row.
	studentColumns = 2
)

// NewXLSX returns a writer of a workbook. Its first sheet has the expected scores, students by concepts, shaded by
// standing. Its second has the rows of [NewCSV], with names. Ids and names are text cells, never formulas or numbers.
// It writes on Close, and refuses more rows than a worksheet holds.
func NewXLSX(out io.Writer) Writer { return &workbook{out: out} }

type workbook struct {
	out     io.Writer
	batches []*model.Diagnoses
	rows    int
}

func (w *workbook) Write(d *model.Diagnoses) error {
	w.batches, w.rows = append(w.batches, d), w.rows+len(d.Students)*len(d.Concepts)
	if w.rows >= excelize.TotalRows || studentColumns+len(d.Concepts) > excelize.MaxColumns {
		return sdk.Invalid("format", "a worksheet holds %d rows and %d columns; pick fewer students or concepts, or use csv",
			excelize.TotalRows, excelize.MaxColumns)
	}
	return nil
}

func (w *workbook) Close() (err error) {
	book := excelize.NewFile()
	defer func() { err = errors.Join(err, book.Close()) }()
	styles, err := newStyles(book)
	if err != nil {
		return err
	}
	if err := book.SetSheetName(book.GetSheetName(0), overviewSheet); err != nil {
		return err
	}
	if _, err := book.NewSheet(detailSheet); err != nil {
		return err
	}
	if err := w.writeOverview(book, styles); err != nil {
		return err
	}
	if err := w.writeDetail(book, styles); err != nil {
		return err
	}
	return book.Write(w.out)
}

type styles struct {
	header     int
	byStanding [model.Strong + 1]int
}

func newStyles(book *excelize.File) (s styles, err error) {
	const percent = 9 // a built-in number format
	shade := func(color string) excelize.Fill {
		return excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{color}}
	}
	for standing, style := range [len(s.byStanding)]*excelize.Style{
		model.Unknown: {NumFmt: percent, Font: &excelize.Font{Italic: true, Color: "767676"}},
		model.Weak:    {NumFmt: percent, Fill: shade("FAD7B5"), Font: &excelize.Font{Bold: true}},
		model.Typical: {NumFmt: percent},
		model.Strong:  {NumFmt: percent, Fill: shade("CFE2F3")},
	} {
		if s.byStanding[standing], err = book.NewStyle(style); err != nil {
			return s, err
		}
	}
	s.header, err = book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}, Alignment: &excelize.Alignment{WrapText: true, Vertical: "top"}})
	return s, err
}

func (w *workbook) writeOverview(book *excelize.File, styles styles) error {
	header := []string{"student", "name"}
	if len(w.batches) > 0 {
		for _, concept := range w.batches[0].Concepts {
			header = append(header, cmp.Or(concept.Name, concept.ID))
		}
	}
	return w.writeSheet(book, overviewSheet, header, styles, func(d *model.Diagnoses, student int, add func(...any)) {
		row := make([]any, len(d.Concepts))
		for concept, expected := range d.Expected.Row(student) {
			row[concept] = excelize.Cell{StyleID: styles.byStanding[d.Standing(student, concept)], Value: figureCell(expected)}
		}
		add(row...)
	})
}

func (w *workbook) writeDetail(book *excelize.File, styles styles) error {
	header := append(append([]string{"student", "name", "concept", "concept_name"}, figureNames[:]...), "standing")
	return w.writeSheet(book, detailSheet, header, styles, func(d *model.Diagnoses, student int, add func(...any)) {
		figures := figureRows(d, student)
		for i, concept := range d.Concepts {
			row := append(make([]any, 0, len(header)), concept.ID, textCell(concept.Name))
			for _, figure := range figures {
				row = append(row, figureCell(figure[i]))
			}
			add(append(row, d.Standing(student, i).String())...)
		}
	})
}

// writeSheet writes a header that stays in view, and the rows that rowsOf adds for each student after their id and name.
func (w *workbook) writeSheet(book *excelize.File, name string, header []string, styles styles,
	rowsOf func(d *model.Diagnoses, student int, add func(cells ...any))) error {
	const columnWidth = 16
	sheet, err := book.NewStreamWriter(name)
	if err != nil {
		return err
	}
	err = cmp.Or(
		sheet.SetColWidth(1, len(header), columnWidth),
		sheet.SetPanes(&excelize.Panes{Freeze: true, XSplit: studentColumns, YSplit: 1, TopLeftCell: "C2", ActivePane: "bottomRight"}),
	)
	var row []any
	line := 0
	addRow := func() {
		if line++; err == nil {
			err = sheet.SetRow("A"+strconv.Itoa(line), row)
		}
	}
	for _, title := range header {
		row = append(row, excelize.Cell{StyleID: styles.header, Value: title})
	}
	addRow()
	for _, d := range w.batches {
		for i, student := range d.Students {
			rowsOf(d, i, func(cells ...any) {
				row = append(append(row[:0], student.ID, textCell(student.Name)), cells...)
				addRow()
			})
		}
	}
	return cmp.Or(err, sheet.Flush())
}

// figureCell and textCell return nil for a cell that stays empty.
func figureCell(value float32) any {
	if math.IsNaN(float64(value)) {
		return nil
	}
	return value
}

func textCell(text string) any {
	if text == "" {
		return nil
	}
	return text
}
