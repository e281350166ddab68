package api_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/danielgtaylor/huma/v2"

	"cogdiag/host/internal/report"
	"cogdiag/host/internal/simulate"
	"cogdiag/sdk"
)

func TestExplainGivesThePluginsReport(t *testing.T) {
	const (
		path     = "/v1/models/maths/explain"
		students = `"students": [{"id": "007", "responses": [{"exercise": "e01", "score": 0}]}]`
	)
	data, _ := simulate.Generate(simulate.Config{Students: 60, Exercises: 12, Concepts: 3, Answers: 12, MaxTags: 2})
	c := serve(t, handlerOf(t, "dina", data, "dina"))

	alone := ask[report.ExplanationDocument](c, http.MethodPost, path, `{"exercise": "e02"}`, http.StatusOK)
	if alone.Exercise != "e02" || alone.Student != "" || alone.Concepts[0].Name == "" || len(alone.Report.Tables) == 0 {
		t.Errorf("got %+v", alone)
	}
	request := `{"exercise": "e02", "student": "007", ` + students + `}`
	met := ask[report.ExplanationDocument](c, http.MethodPost, path, request, http.StatusOK)
	predicted := ask[report.PredictionDocument](c, http.MethodPost, predictPath,
		`{"pairs": [{"student": "007", "exercise": "e02"}], `+students+`}`, http.StatusOK).Predictions[0].Probability
	if met.Student != "007" || !slices.ContainsFunc(met.Report.Figures, func(f sdk.Figure) bool {
		return f.Name == "probability" && f.Value > predicted-1e-5 && f.Value < predicted+1e-5
	}) {
		t.Errorf("got %+v, want the probability %v", met, predicted)
	}

	const unknownAnswer = `{"exercise": "e02",
		"students": [{"id": "a", "responses": [{"exercise": "e99", "score": 1}]}]}`
	for body, location := range map[string]string{
		`{}`:                                    "body.exercise",
		`{"exercise": "e99"}`:                   "body.exercise",
		`{"exercise": "e02", "student": "007"}`: "body.student",
		unknownAnswer:                           "body.students[0].responses[0].exercise",
	} {
		problem := ask[huma.ErrorModel](c, http.MethodPost, path, body, http.StatusUnprocessableEntity)
		if got := problem.Errors[0].Location; got != location {
			t.Errorf("%s: got a problem at %s, want %s", body, got, location)
		}
	}
}
