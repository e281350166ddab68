package report

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/dataset"
)

// NewClassXLSX returns a writer of a workbook for a teacher. Its sheets have the verdicts and the expected scores, with
// a row for each student by class and name, and a column for each concept that anyone has answered on.
// It writes on Close.
func NewClassXLSX(out io.Writer) Writer { return &classWorkbook{out: out} }

var (
	classColumns = []string{"Name", "Class", "Id"}
	verdictWords = [...]cellText{
		analysis.NoVerdict: "Too few answers", analysis.NeedsWork: "Needs work",
		analysis.Developing: "Developing", analysis.Secure: "Secure",
	}
)

type classWorkbook struct {
	workbookStamp
	out      io.Writer
	concepts []dataset.Concept
	rows     []classRow
}

// classRow has a cell only where the student has answered, so that a whole school in a wide bank stays small.
type classRow struct {
	name, class, id string
	cells           []classCell
}

type classCell struct {
	concept  int32
	expected float32
	verdict  analysis.Verdict
}

func (w *classWorkbook) Write(d *analysis.Diagnoses) error {
	w.concepts = d.Concepts
	for i, student := range d.Students {
		row := classRow{
			name: cmp.Or(student.Name, student.ID), class: strings.Join(student.Groups, ", "), id: student.ID,
		}
		for concept, evidence := range d.Evidence.Row(i) {
			if evidence > 0 {
				cell := classCell{int32(concept), d.Expected.At(i, concept), d.Verdict(i, concept)}
				row.cells = append(row.cells, cell)
			}
		}
		w.rows = append(w.rows, row)
	}
	return checkWorksheet(len(w.rows), len(classColumns)+len(w.concepts))
}

func (w *classWorkbook) Close() error {
	// Class 2 comes before Class 10.
	collator := collate.New(language.Und, collate.Numeric)
	slices.SortStableFunc(w.rows, func(a, b classRow) int {
		if a.class != b.class {
			return cmp.Or(collator.CompareString(a.class, b.class), strings.Compare(a.class, b.class))
		}
		return collator.CompareString(a.name, b.name)
	})
	book := excelize.NewFile()
	defer book.Close()
	if err := w.describe(book); err != nil {
		return err
	}
	styles, err := newStyles(book)
	if err != nil {
		return err
	}
	header, columns := w.layOut()
	sheet := func(name string, write func(rows *rowWriter, cell classCell, style int)) worksheet {
		fill := func(rows *rowWriter) {
			for _, row := range w.rows {
				rows.text(newCellText(row.name), newCellText(row.class), newCellText(row.id))
				for _, cell := range row.cells {
					rows.column = columns[cell.concept]
					write(rows, cell, styles.byVerdict[cell.verdict])
				}
				if !rows.end() {
					return
				}
			}
		}
		return worksheet{name: name, header: header, rows: len(w.rows), frozen: len(classColumns), fill: fill}
	}
	return streamWorkbook(w.out, book, styles.header,
		sheet("Verdicts", func(rows *rowWriter, cell classCell, style int) {
			rows.styledText(verdictWords[cell.verdict], style)
		}),
		sheet(overviewSheet, func(rows *rowWriter, cell classCell, style int) { rows.figure(cell.expected, style) }),
	)
}

// layOut returns the headings, and the column of each concept that has one.
func (w *classWorkbook) layOut() (header []string, columns []int) {
	isAnswered := make([]bool, len(w.concepts))
	for _, row := range w.rows {
		for _, cell := range row.cells {
			isAnswered[cell.concept] = true
		}
	}
	header, columns = slices.Clone(classColumns), make([]int, len(w.concepts))
	for concept, label := range conceptLabels(w.concepts) {
		if isAnswered[concept] {
			columns[concept] = len(header)
			header = append(header, label)
		}
	}
	return header, columns
}
