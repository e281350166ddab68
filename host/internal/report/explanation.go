package report

import (
	"io"

	"cogdiag/host/internal/model"
	"cogdiag/sdk"
)

// ExplanationDocument is a model's report on an exercise or, if there is none, on its own fit.
type ExplanationDocument struct {
	Heading
	Exercise string         `json:"exercise,omitempty"`
	Concepts []NamedConcept `json:"concepts,omitempty" doc:"The exercise's concepts. The report knows them by id."`
	Student  string         `json:"student,omitempty"`
	Report   sdk.Report     `json:"report" doc:"Its figures and tables differ from model to model."`
}

// NamedConcept is a concept's id, with its name if it has one.
type NamedConcept struct {
	Concept string `json:"concept"`
	Name    string `json:"name,omitempty"`
}

// ExplanationJSON writes an [ExplanationDocument].
func ExplanationJSON(out io.Writer, heading Heading, x *model.Explanation) error {
	document := ExplanationDocument{Heading: heading, Exercise: x.Exercise.ID}
	document.Report = rounded(inNaturalOrder(x.Report))
	for _, concept := range x.Concepts {
		document.Concepts = append(document.Concepts, NamedConcept{concept.ID, concept.Name})
	}
	if x.Student != nil {
		document.Student = x.Student.ID
	}
	return writeDocument(out, document, heading.Voice.JSONOptions())
}

// ExplanationText writes what an explanation is about, and then its report as [AppendReport] does.
func ExplanationText(out io.Writer, x *model.Explanation) error {
	var text []byte
	subject := func(kind, id, detail string) {
		if detail != "" {
			id += ": " + detail
		}
		text = append(text, kind+Printable(id)+"\n"...)
	}
	if x.Exercise.ID != "" {
		subject("Exercise ", x.Exercise.ID, x.Exercise.Text)
	}
	for _, concept := range x.Concepts {
		subject("  Concept ", concept.ID, concept.Name)
	}
	if x.Student != nil {
		subject("Student ", x.Student.ID, x.Student.Name)
	}
	_, err := out.Write(AppendReport(text, inNaturalOrder(x.Report)))
	return err
}
