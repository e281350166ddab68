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
	id, rows := append(appendCell([]byte(f.prefix), d.Students[student].ID), ','), figureRows(d, student)
	standings, verdicts := d.Standings(student), d.Verdicts(student)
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
		dst = append(appendCell(dst, pairs[i].Student), ',')
		dst = append(appendCell(dst, pairs[i].Exercise), ',')
		return append(appendFigure(dst, probabilities[i], ""), '\n')
	})
}

// appendCell appends text as one cell. Semicolons and tabs are quoted too, because some spreadsheets split on them.
func appendCell(dst []byte, text string) []byte {
	text = formula.Escape(text)
	if !strings.ContainsAny(text, "\",;\t\r\n") {
		return append(dst, text...)
	}
	return append(append(append(dst, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}
