package api

import (
	"context"
	"errors"
	"fmt"
	"io"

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

func (s *server) explain(ctx context.Context, path *ModelPath, request *ExplainRequest) (written[report.ExplanationDocument], error) {
	served, err := s.service.ModelForStrangers(keyOf(ctx), path.Name)
	if err != nil {
		return nil, err
	}
	if request.Exercise == "" {
		return nil, invalid("body.exercise", "it is missing; name the exercise to explain")
	}
	cohort := Cohort{append([]StudentAnswers{}, request.Students...), request.Exercises, request.Concepts}
	data, err := cohort.dataset()
	if err != nil {
		return nil, err
	}
	if _, ok := data.StudentIndex(request.Student); !ok && request.Student != "" {
		return nil, invalid("body.student", fmt.Sprintf("%q is not among students; list them there with their responses", request.Student))
	}
	return func(out io.Writer) error {
		err := served.Explain(ctx, out, data, request.Exercise, request.Student)
		if unknown, ok := errors.AsType[*model.UnknownExerciseError](err); ok && unknown.ID == request.Exercise {
			return invalid("body.exercise", unknown.Error())
		}
		return cohort.locate(err, nil)
	}, nil
}
