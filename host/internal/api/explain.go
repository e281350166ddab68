package api

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/danielgtaylor/huma/v2"

	"cogdiag/host/internal/model"
	"cogdiag/host/internal/report"
)

// ExplainRequest asks how an exercise works. The rest of it is as in a [Cohort], but may all be left out.
type ExplainRequest struct {
	Exercise  string                `json:"exercise" minLength:"1"`
	Student   string                `json:"student,omitempty" doc:"Also explain how this one of students meets the exercise."`
	Students  []StudentAnswers      `json:"students,omitempty"`
	Exercises []ExerciseDescription `json:"exercises,omitempty" maxItems:"10000" doc:"Exercises that are new to the model."`
	Concepts  []ConceptDescription  `json:"concepts,omitempty" maxItems:"10000" doc:"Names for concepts that are new to the model."`
}

type explainInput struct {
	ModelPath
	RawBody []byte `contentType:"application/json"`
}

func (s *server) registerExplain(api huma.API) {
	registerLean[ExplainRequest, report.ExplanationDocument](s, api, huma.Operation{
		OperationID: "explain", Path: "/models/{name}/explain", Summary: "Explain an exercise, and what holds a student back on it",
	}, s.explain)
}

func (s *server) explain(ctx context.Context, out io.Writer, input *explainInput) error {
	served, err := s.service.Model(input.Name)
	if err != nil {
		return err
	}
	var request ExplainRequest
	if err := decode(input.RawBody, &request); err != nil {
		return err
	}
	if request.Exercise == "" {
		return invalid("body.exercise", "it is missing; name the exercise to explain")
	}
	cohort := Cohort{append([]StudentAnswers{}, request.Students...), request.Exercises, request.Concepts}
	data, err := cohort.dataset()
	if err != nil {
		return err
	}
	if _, ok := data.StudentIndex(request.Student); !ok && request.Student != "" {
		return invalid("body.student", fmt.Sprintf("%q is not among students; list them there with their responses", request.Student))
	}
	err = served.Explain(ctx, out, data, request.Exercise, request.Student)
	if unknown, ok := errors.AsType[*model.UnknownExerciseError](err); ok && unknown.ID == request.Exercise {
		return invalid("body.exercise", unknown.Error())
	}
	return cohort.locate(err, nil)
}
