package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/report"
)

// addScoring adds the routes that are given students in the request, and store nothing.
func (s *server) addScoring() {
	r := s.section("Scoring")
	add(r, auth.Read, "POST /v1/models/{name}/diagnose", "diagnose", "Diagnose students from their answers", s.diagnose)
	add(r, auth.Read, "POST /v1/models/{name}/predict", "predict", "Predict students' scores on exercises", s.predict)
	add(r, auth.Read, "POST /v1/models/{name}/explain", "explain",
		"Explain an exercise, and what holds a student back on it", s.explain)
}

type scoringInput struct {
	ModelPath
	VersionQuery
}

type diagnoseInput struct {
	ModelPath
	VersionQuery
	ConceptQuery
	PeriodQuery
	NeedsWorkBelow float64 `query:"needs_work_below" default:"0.5" doc:"A concept can need work when the expected score is under this line."`
	SecureFrom     float64 `query:"secure_from" default:"0.8" doc:"A concept can be secure when the expected score is at this line or above."`
}

func (s *server) diagnose(
	ctx context.Context, in *diagnoseInput, cohort *Cohort,
) (written[report.DiagnosisDocument], error) {
	served, err := s.service.Scorer(ctx, identityOf(ctx), in.Name, in.Version)
	if err != nil {
		return nil, err
	}
	data, err := cohort.dataset()
	if err != nil {
		return nil, err
	}
	filter := model.Filter{Students: make([]string, len(cohort.Students)), Concepts: in.Concepts}
	for i, student := range cohort.Students {
		filter.Students[i] = student.ID
	}
	if filter.Period, err = in.period(); err != nil {
		return nil, err
	}
	settings := dataset.Settings{NeedsWorkBelow: in.NeedsWorkBelow, SecureFrom: in.SecureFrom}
	if err := settings.CheckGiven(); err != nil {
		return nil, err
	}
	answer, err := served.Diagnose(ctx, data, filter, settings)
	if err != nil {
		return nil, cohort.locate(err, nil)
	}
	return func(out io.Writer) error {
		return report.WriteAll(report.NewJSON(out, headingOf(ctx, answer.Origin)), answer.Value)
	}, nil
}

func (s *server) predict(
	ctx context.Context, in *scoringInput, request *PredictRequest,
) (written[report.PredictionDocument], error) {
	served, err := s.service.Scorer(ctx, identityOf(ctx), in.Name, in.Version)
	if err != nil {
		return nil, err
	}
	data, err := request.dataset()
	if err != nil {
		return nil, err
	}
	pairs, err := readPairs(request.Pairs)
	if err != nil {
		return nil, err
	}
	answer, err := served.Predict(ctx, data, pairs)
	return predictionDocument(ctx, answer, pairs), request.locate(err, pairs)
}

// locate points an unknown exercise out in the request, and returns any other error as it is.
func (c *Cohort) locate(err error, pairs []model.Pair) error {
	unknown, ok := errors.AsType[*model.UnknownExerciseError](err)
	if !ok {
		return err
	}
	for i, student := range c.Students {
		if j := slices.IndexFunc(student.Responses, func(r Response) bool { return r.Exercise == unknown.ID }); j >= 0 {
			return refuseAt(fmt.Sprintf("body.students[%d].responses[%d].exercise", i, j), unknown)
		}
	}
	i := slices.IndexFunc(pairs, func(pair model.Pair) bool { return pair.Exercise == unknown.ID })
	return refuseAt(fmt.Sprintf("body.pairs[%d].exercise", i), unknown)
}

func (s *server) explain(
	ctx context.Context, in *scoringInput, request *ExplainRequest,
) (written[report.ExplanationDocument], error) {
	served, err := s.service.Scorer(ctx, identityOf(ctx), in.Name, in.Version)
	if err != nil {
		return nil, err
	}
	if request.Exercise == "" {
		return nil, invalidAt("body.exercise", "exercise_to_explain_missing",
			"it is missing; name the exercise to explain")
	}
	cohort := Cohort{append([]StudentAnswers{}, request.Students...), request.Exercises, request.Concepts}
	data, err := cohort.dataset()
	if err != nil {
		return nil, err
	}
	if _, ok := data.StudentIndex(request.Student); !ok && request.Student != "" {
		return nil, invalidAt("body.student", "student_not_sent",
			"{student:q} is not among students; list them there with their responses", request.Student)
	}
	answer, err := served.Explain(ctx, data, request.Exercise, request.Student)
	if unknown, ok := errors.AsType[*model.UnknownExerciseError](err); ok && unknown.ID == request.Exercise {
		return nil, refuseAt("body.exercise", unknown)
	}
	return explanationDocument(ctx, answer), cohort.locate(err, nil)
}
