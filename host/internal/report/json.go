package report

import (
	"io"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/model"
)

// This file writes the long documents by hand, since a request would otherwise take far longer: see docs/speed.md.

// NewJSON returns a writer of a [DiagnosisDocument], with a line for each student.
func NewJSON(out io.Writer, heading Heading) Writer {
	return &writer{out: out, format: &jsonFormat{start: heading.appendTo([]byte("{"), "students")}}
}

// NewJSONPage is [NewJSON] for some of total students. The document also says that total and, unless it is empty,
// where the next page starts.
func NewJSONPage(out io.Writer, heading Heading, total int, next string) Writer {
	start := strconv.AppendInt([]byte(`{"total":`), int64(total), 10)
	if next != "" {
		start = appendString(append(start, `,"next":`...), next)
	}
	return &writer{out: out, format: &jsonFormat{start: heading.appendTo(append(start, ','), "students")}}
}

type jsonFormat struct {
	// start is the document up to its first student.
	start    []byte
	students int
	// concepts holds the start of each concept's object.
	concepts [][]byte
}

var figureKeys = func() (keys [len(figureNames)]string) {
	for i, name := range figureNames {
		keys[i] = `,"` + name + `":`
	}
	return keys
}()

// conceptEnds holds the end of a concept's object, by standing and verdict.
var conceptEnds = func() (ends [analysis.Strong + 1][analysis.Secure + 1]string) {
	for standing := range analysis.Strong + 1 {
		for verdict := range analysis.Secure + 1 {
			ends[standing][verdict] = `,"standing":"` + standing.String() + `","verdict":"` + verdict.String() + `"}`
		}
	}
	return ends
}()

const documentEnd = "]}\n"

func (f *jsonFormat) appendStart(dst []byte) []byte { return append(dst, f.start...) }

func (f *jsonFormat) appendStudent(dst []byte, d *analysis.Diagnoses, student int) []byte {
	if f.concepts == nil {
		f.concepts = conceptStarts(d.Concepts)
	}
	dst = append(appendComma(dst, f.students), '\n')
	f.students++
	dst = appendNamed(dst, `{"id":`, d.Students[student].ID, d.Students[student].Name)
	dst = append(dst, `,"concepts":[`...)
	const usualConceptBytes = 200
	dst = slices.Grow(dst, usualConceptBytes*len(d.Concepts))

	rows, standings, verdicts := figureRows(d, student), d.Standings(student), d.Verdicts(student)
	for concept, start := range f.concepts {
		dst = append(dst, start...)
		for i, row := range &rows {
			dst = appendFigure(append(dst, figureKeys[i]...), row[concept], "null")
		}
		if d.HasOlderAnswers(student, concept) {
			dst = appendFigure(append(dst, `,"recent_score":`...), d.Marks(student, concept), "null")
		}
		dst = append(dst, conceptEnds[standings[concept]][verdicts[concept]]...)
	}
	return append(dst, "]}"...)
}

// conceptStarts returns the start of each concept's object, with any comma before it.
func conceptStarts(concepts []dataset.Concept) [][]byte {
	const usualStartBytes = 64
	starts, all := make([][]byte, len(concepts)), make([]byte, 0, usualStartBytes*len(concepts))
	for i, concept := range concepts {
		from := len(all)
		all = appendNamed(appendComma(all, i), `{"concept":`, concept.ID, concept.Name)
		starts[i] = all[from:]
	}
	return starts
}

func (*jsonFormat) appendEnd(dst []byte) []byte { return append(dst, documentEnd...) }

// PredictionsJSON writes a [PredictionDocument].
func PredictionsJSON(out io.Writer, heading Heading, pairs []model.Pair, probabilities []float32) error {
	return writeParts(out, heading.appendTo([]byte("{"), "predictions"), len(pairs)+1, func(dst []byte, i int) []byte {
		if i == len(pairs) {
			return append(dst, documentEnd...)
		}
		dst = appendString(append(appendComma(dst, i), `{"student":`...), pairs[i].Student)
		dst = appendString(append(dst, `,"exercise":`...), pairs[i].Exercise)
		dst = appendFigure(append(dst, `,"probability":`...), probabilities[i], "null")
		return append(dst, '}')
	})
}

// appendTo continues an object that is open, up to the first element of its list.
func (h Heading) appendTo(dst []byte, list string) []byte {
	options := []json.Options{jsontext.AllowInvalidUTF8(true)}
	if len(h.Warnings) > 0 {
		options = append(options, h.Voice.JSONOptions())
	}
	object, _ := json.Marshal(h, options...) // Any text can be encoded.
	members := object[1 : len(object)-1]
	dst = append(append(dst, members...), ',')
	return append(appendString(dst, list), ":["...)
}

// appendNamed opens an object with an id and, if there is one, a name.
func appendNamed(dst []byte, start, id, name string) []byte {
	dst = appendString(append(dst, start...), id)
	if name == "" {
		return dst
	}
	return appendString(append(dst, `,"name":`...), name)
}

// appendComma separates element i of a list from the one before.
func appendComma(dst []byte, i int) []byte {
	if i == 0 {
		return dst
	}
	return append(dst, ',')
}

func appendString(dst []byte, text string) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // the only error is invalid UTF-8, which it has replaced
	return dst
}
