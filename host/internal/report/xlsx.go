package report

import (
	"cmp"
	"io"
	"slices"

	"github.com/xuri/excelize/v2"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/message"
)

const (
	overviewSheet = "Expected score"
	detailSheet   = "Diagnosis"
	// studentColumns counts the id and the name, which lead each row.
	studentColumns = 2
)

// NewXLSX returns a writer of a workbook. Its first sheet has the expected scores, students by concepts, shaded by
// verdict. Its second has the rows of [NewCSV], with names. Ids and names are text cells, never formulas or numbers.
// It writes on Close, and refuses more rows than a worksheet holds.
func NewXLSX(out io.Writer) Writer { return &workbook{out: out} }

type workbook struct {
	workbookStamp
	out     io.Writer
	batches []*analysis.Diagnoses
	// students and rows count those of the two sheets.
	students, rows int
}

func (w *workbook) Write(d *analysis.Diagnoses) error {
	w.batches = append(w.batches, d)
	w.students += len(d.Students)
	w.rows += len(d.Students) * len(d.Concepts)
	return checkWorksheet(max(w.students, w.rows), studentColumns+len(d.Concepts))
}

// checkWorksheet refuses more rows under a header, or more columns, than a worksheet holds.
func checkWorksheet(rows, columns int) error {
	if rows >= excelize.TotalRows || columns > excelize.MaxColumns {
		return message.Invalid("format", "worksheet_too_large",
			"a worksheet holds {rows} rows and {columns} columns; pick fewer students or concepts, or use csv",
			excelize.TotalRows, excelize.MaxColumns)
	}
	return nil
}

func (w *workbook) Close() error {
	overview := worksheet{
		name: overviewSheet, rows: w.students, frozen: studentColumns, header: []string{"student", "name"},
	}
	detail := worksheet{
		name: detailSheet, rows: w.rows, frozen: studentColumns, fill: w.fillDetail,
		header: slices.Concat(
			overview.header, []string{"concept", "concept_name"}, figureNames[:], []string{"standing", "verdict"},
		),
	}
	if len(w.batches) > 0 {
		for _, concept := range w.batches[0].Concepts {
			overview.header = append(overview.header, cmp.Or(concept.Name, concept.ID))
		}
	}
	book := excelize.NewFile()
	defer book.Close()
	if err := w.describe(book); err != nil {
		return err
	}
	styles, err := newStyles(book)
	if err != nil {
		return err
	}
	overview.fill = func(rows *rowWriter) { w.fillOverview(rows, styles) }
	return streamWorkbook(w.out, book, styles.header, overview, detail)
}

type styles struct {
	header    int
	byVerdict [analysis.Secure + 1]int
}

func newStyles(book *excelize.File) (s styles, err error) {
	const percent = 9 // a built-in number format
	shade := func(color string) excelize.Fill {
		return excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{color}}
	}
	for verdict, style := range [len(s.byVerdict)]*excelize.Style{
		analysis.NoVerdict:  {NumFmt: percent, Font: &excelize.Font{Italic: true, Color: "767676"}},
		analysis.NeedsWork:  {NumFmt: percent, Fill: shade("FAD7B5"), Font: &excelize.Font{Bold: true}},
		analysis.Developing: {NumFmt: percent},
		analysis.Secure:     {NumFmt: percent, Fill: shade("CFE2F3")},
	} {
		if s.byVerdict[verdict], err = book.NewStyle(style); err != nil {
			return s, err
		}
	}
	s.header, err = book.NewStyle(&excelize.Style{
		Font:      &excelize.Font{Bold: true},
		Alignment: &excelize.Alignment{WrapText: true, Vertical: "top"},
	})
	return s, err
}

func (w *workbook) fillOverview(rows *rowWriter, styles styles) {
	for _, d := range w.batches {
		for i, student := range d.Students {
			rows.text(newCellText(student.ID), newCellText(student.Name))
			for concept, expected := range d.Expected.Row(i) {
				rows.figure(expected, styles.byVerdict[d.Verdict(i, concept)])
			}
			if !rows.end() {
				return
			}
		}
	}
}

func (w *workbook) fillDetail(rows *rowWriter) {
	var concepts [][]cellText
	for _, d := range w.batches {
		for _, concept := range d.Concepts[len(concepts):] {
			concepts = append(concepts, []cellText{newCellText(concept.ID), newCellText(concept.Name)})
		}
		for i, student := range d.Students {
			id, name, figures := newCellText(student.ID), newCellText(student.Name), figureRows(d, i)
			for concept, named := range concepts {
				rows.text(id, name)
				rows.text(named...)
				for _, figure := range figures {
					rows.figure(figure[concept], 0)
				}
				rows.text(cellText(d.Standing(i, concept).String()), cellText(d.Verdict(i, concept).String()))
				if !rows.end() {
					return
				}
			}
		}
	}
}
