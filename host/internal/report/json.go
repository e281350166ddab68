package report

import (
	"io"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"cogdiag/host/internal/model"
)

// Heading is what a JSON document says before its results.
type Heading struct {
	Model    string   `json:"model" doc:"The model's name."`
	Version  int      `json:"version,omitzero" required:"false" doc:"The version that the server used."`
	Warnings []string `json:"warnings,omitempty" doc:"What the caller should know about the data, a sentence each."`
}

// DiagnosisDocument is the shape of what [NewJSON] writes, for schemas and for readers.
type DiagnosisDocument struct {
	Heading
	Students []StudentDiagnosis `json:"students" nullable:"false"`
}

// StudentDiagnosis is one student on every concept that was asked for.
type StudentDiagnosis struct {
	ID       string             `json:"id"`
	Name     string             `json:"name,omitempty"`
	Concepts []ConceptDiagnosis `json:"concepts" nullable:"false"`
}

// ConceptDiagnosis is one student on one concept.
type ConceptDiagnosis struct {
	Concept       string   `json:"concept"`
	Name          string   `json:"name,omitempty"`
	Mastery       *float64 `json:"mastery" doc:"The model's own level in [0, 1]. Null, like the next three, if the concept has no exercise."`
	ExpectedScore *float64 `json:"expected_score" doc:"The mean predicted score on up to 16 of the concept's exercises."`
	Low           *float64 `json:"low" doc:"The lower end of a 90% interval for expected_score, if the model gives one."`
	High          *float64 `json:"high" doc:"The upper end of that interval."`
	Evidence      float64  `json:"evidence" doc:"How many counted answers touch the concept. With 0, the figures are inferred from other concepts."`
	Earned        float64  `json:"earned" doc:"The sum of those answers' scores."`
	Standing      string   `json:"standing" enum:"weak,typical,strong,unknown" doc:"Against the student's own overall level; unknown under three answers."`
}

// PredictionDocument is the shape of what [PredictionsJSON] writes.
type PredictionDocument struct {
	Heading
	Predictions []Prediction `json:"predictions" nullable:"false"`
}

// Prediction is the expected score of one student on one exercise.
type Prediction struct {
	Student     string  `json:"student"`
	Exercise    string  `json:"exercise"`
	Probability float64 `json:"probability"`
}

// NewJSON returns a writer of a [DiagnosisDocument], with a line for each student.
func NewJSON(out io.Writer, heading Heading) Writer {
	return &writer{out: out, format: &jsonFormat{heading: heading}}
}

type jsonFormat struct {
	heading  Heading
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

const documentEnd = "]}\n"

func (f *jsonFormat) appendStart(dst []byte) []byte { return f.heading.appendTo(dst, "students") }

func (f *jsonFormat) appendStudent(dst []byte, d *model.Diagnoses, student int) []byte {
	for i := len(f.concepts); i < len(d.Concepts); i++ {
		f.concepts = append(f.concepts, appendNamed(appendComma(nil, i), `{"concept":`, d.Concepts[i].ID, d.Concepts[i].Name))
	}
	dst = append(appendComma(dst, f.students), '\n')
	f.students++
	dst = append(appendNamed(dst, `{"id":`, d.Students[student].ID, d.Students[student].Name), `,"concepts":[`...)
	rows, departures, evidence := figureRows(d, student), d.Departure.Row(student), d.Evidence.Row(student)
	for concept, start := range f.concepts {
		dst = append(dst, start...)
		for i, row := range &rows {
			dst = appendFigure(append(dst, figureKeys[i]...), row[concept], "null")
		}
		dst = append(append(append(dst, `,"standing":"`...), model.StandingOf(departures[concept], evidence[concept]).String()...), `"}`...)
	}
	return append(dst, "]}"...)
}

func (*jsonFormat) appendEnd(dst []byte) []byte { return append(dst, documentEnd...) }

// PredictionsJSON writes a [PredictionDocument].
func PredictionsJSON(out io.Writer, heading Heading, pairs []model.Pair, probabilities []float32) error {
	return writeParts(out, heading.appendTo(nil, "predictions"), len(pairs)+1, func(dst []byte, i int) []byte {
		if i == len(pairs) {
			return append(dst, documentEnd...)
		}
		dst = appendString(append(appendComma(dst, i), `{"student":`...), pairs[i].Student)
		dst = appendString(append(dst, `,"exercise":`...), pairs[i].Exercise)
		return append(appendFigure(append(dst, `,"probability":`...), probabilities[i], "null"), '}')
	})
}

// appendTo opens a document, up to the first element of its list.
func (h Heading) appendTo(dst []byte, list string) []byte {
	dst = appendString(append(dst, `{"model":`...), h.Model)
	if h.Version > 0 {
		dst = strconv.AppendInt(append(dst, `,"version":`...), int64(h.Version), 10)
	}
	if len(h.Warnings) > 0 {
		dst = append(dst, `,"warnings":[`...)
		for i, warning := range h.Warnings {
			dst = appendString(appendComma(dst, i), warning)
		}
		dst = append(dst, ']')
	}
	return append(appendString(append(dst, ','), list), ":["...)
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
