package report

import (
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cogdiag/host/internal/message"
)

// Heading is what a JSON document says before its results.
type Heading struct {
	Model        string            `json:"model" doc:"The model's name."`
	Version      int               `json:"version,omitzero" required:"false" doc:"The version that the server used."`
	ModelChanged time.Time         `json:"model_changed,omitzero" required:"false" doc:"When that version began to be served. Verdicts near a line may have moved then."`
	Warnings     []message.Message `json:"warnings,omitempty" doc:"What the caller should know about the data, a sentence each."`
	// Voice words the warnings, in the documents that this package writes.
	Voice message.Voice `json:"-"`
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
	RecentScore   *float64 `json:"recent_score,omitempty" doc:"The share earned on about the last ten of them. It is left out if there are no more than ten."`
	Standing      string   `json:"standing" enum:"weak,typical,strong,unknown" doc:"Against the student's own overall level, unless that would contradict the verdict or the marks; unknown under three answers."`
	Verdict       string   `json:"verdict" enum:"needs_work,developing,secure,unknown" doc:"What the model and the latest marks agree on; unknown under three answers."`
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

// writeDocument writes a small document as one line of JSON.
func writeDocument(out io.Writer, document any, options ...json.Options) error {
	encoder := jsontext.NewEncoder(out, jsontext.AllowInvalidUTF8(true))
	return json.MarshalEncode(encoder, document, json.Deterministic(true), json.JoinOptions(options...))
}
