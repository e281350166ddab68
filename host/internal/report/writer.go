package report

import (
	"io"

	"cogdiag/host/internal/analysis"
)

// Writer writes diagnoses in one format. It writes nothing before the first batch, so a refusal leaves no output.
type Writer interface {
	Write(*analysis.Diagnoses) error
	// Close ends the document. It does not close what is written to.
	Close() error
}

// WriteAll writes every batch, and ends the document unless one fails.
func WriteAll(w Writer, batches analysis.Batches) error {
	for batch, err := range batches {
		if err != nil {
			return err
		}
		if err := w.Write(batch); err != nil {
			return err
		}
	}
	return w.Close()
}

// format appends the parts of a document.
type format interface {
	appendStart(dst []byte) []byte
	// appendStudent is called with diagnoses whose concepts never change.
	appendStudent(dst []byte, d *analysis.Diagnoses, student int) []byte
	appendEnd(dst []byte) []byte
}

// chunkSize is how much is gathered before a write.
const chunkSize = 64 << 10

type writer struct {
	out     io.Writer
	format  format
	started bool
}

func (w *writer) Write(d *analysis.Diagnoses) error {
	return w.write(len(d.Students), func(dst []byte, student int) []byte {
		return w.format.appendStudent(dst, d, student)
	})
}

func (w *writer) Close() error {
	return w.write(1, func(dst []byte, _ int) []byte { return w.format.appendEnd(dst) })
}

func (w *writer) write(parts int, appendPart func(dst []byte, part int) []byte) error {
	var start []byte
	if !w.started {
		start, w.started = w.format.appendStart(nil), true
	}
	return writeParts(w.out, start, parts, appendPart)
}

// writeParts writes start, whose memory it takes over, and then the parts, in chunks.
func writeParts(out io.Writer, start []byte, parts int, appendPart func(dst []byte, part int) []byte) error {
	chunk := start
	for part := range parts {
		if len(chunk) >= chunkSize {
			if _, err := out.Write(chunk); err != nil {
				return err
			}
			chunk = chunk[:0]
		}
		chunk = appendPart(chunk, part)
	}
	_, err := out.Write(chunk)
	return err
}
