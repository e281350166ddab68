package report

import (
	"io"
	"strings"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/formula"
	"cogdiag/host/internal/model"
)

// NewCSV returns a writer of one row per student and concept.
func NewCSV(out io.Writer) Writer { return &writer{out: out, format: &csvFormat{}} }

type csvFormat struct {
	// concepts holds each concept's cell.
	concepts [][]byte
	// prefix starts each row. suffix ends it, with the cells of moreColumns.
	prefix, suffix, moreColumns string
}

func (f *csvFormat) appendStart(dst []byte) []byte {
	return append(dst, "student,concept,"+strings.Join(figureNames[:], ",")+",standing,verdict"+f.moreColumns+"\n"...)
}

func (f *csvFormat) appendStudent(dst []byte, d *analysis.Diagnoses, student int) []byte {
	for _, concept := range d.Concepts[len(f.concepts):] {
		f.concepts = append(f.concepts, appendCell(nil, concept.ID))
	}
	id := appendCells([]byte(f.prefix), d.Students[student].ID)
	rows, standings, verdicts := figureRows(d, student), d.Standings(student), d.Verdicts(student)
	for concept, cell := range f.concepts {
		dst = append(append(dst, id...), cell...)
		for _, row := range &rows {
			dst = appendFigure(append(dst, ','), row[concept], "")
		}
		dst = append(append(dst, ','), standings[concept].String()...)
		dst = append(append(dst, ','), verdicts[concept].String()...)
		dst = append(append(dst, f.suffix...), '\n')
	}
	return dst
}

func (*csvFormat) appendEnd(dst []byte) []byte { return dst }

// PredictionsCSV writes one row per pair.
func PredictionsCSV(out io.Writer, pairs []model.Pair, probabilities []float32) error {
	return writeParts(out, []byte("student,exercise,probability\n"), len(pairs), func(dst []byte, i int) []byte {
		dst = appendCells(dst, pairs[i].Student, pairs[i].Exercise)
		return append(appendFigure(dst, probabilities[i], ""), '\n')
	})
}

// appendRow appends cells of text, and ends their row.
func appendRow(dst []byte, cells ...string) []byte {
	dst = appendCells(dst, cells...)
	dst[len(dst)-1] = '\n'
	return dst
}

// appendCells appends cells of text, each with a comma after it.
func appendCells(dst []byte, cells ...string) []byte {
	for _, cell := range cells {
		dst = append(appendCell(dst, cell), ',')
	}
	return dst
}

// appendCell appends text as one cell. Semicolons and tabs are quoted too, because some spreadsheets split on them,
// and could then find a formula in the rest. encoding/csv cannot be told to do that.
func appendCell(dst []byte, text string) []byte {
	text = formula.Escape(text)
	if !strings.ContainsAny(text, "\",;\t\r\n") {
		return append(dst, text...)
	}
	return append(dst, `"`+strings.ReplaceAll(text, `"`, `""`)+`"`...)
}
