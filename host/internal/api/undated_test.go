package api_test

import (
	"net/http"
	"testing"

	"cogdiag/host/internal/api"
	"cogdiag/host/internal/report"
)

func TestAPeriodCutsAStudentWithNoDatesAloneAsItDoesInTheirClass(t *testing.T) {
	c, data := trainedServer(t)
	exercise := data.Exercises[0].ID
	c.raw(post, maths+"/responses", batch(answer("0", exercise, 1), answer("0", exercise, 1)), http.StatusOK)
	for period, want := range map[string]float64{"as_of=2026-09-03": 2, "since=2026-09-03": 0} {
		query := "?concept=" + data.Exercises[0].Concepts[0] + "&" + period
		routes := []string{"/students/0/diagnosis" + query, "/diagnoses" + query, "/diagnoses" + query + "&limit=1"}
		for _, route := range routes {
			first := fetch[report.DiagnosisDocument](c.client, maths+route).Students[0]
			if first.ID != "0" || first.Concepts[0].Evidence != want {
				t.Errorf("%s gives %+v, want %v answers", route, first, want)
			}
		}
		for _, route := range []string{"/students/0/portrait?", "/students/0/trend?", "/matrix?limit=1&"} {
			c.raw(get, maths+route+period, "", http.StatusOK)
		}
	}
}

func TestWhereNoAnswerHasATimeOnlyTheNextExercisesTakeADate(t *testing.T) {
	c, data := newTestServer(t), term().WithTimes(nil)
	c.uploadDataset(maths+"/files", data)
	c.train(quickly)
	student := maths + "/students/" + data.Students[0].ID
	for _, route := range []string{student + "/diagnosis", maths + "/summary", maths + "/matrix"} {
		problem := ask[api.ErrorModel](c.client, get, route+"?as_of=2026-09-03", "", http.StatusUnprocessableEntity)
		if problem.Code != "no_times" {
			t.Errorf("%s gives %+v", route, problem)
		}
	}
	dated := c.raw(get, student+"/next?as_of=2026-09-03", "", http.StatusOK)
	if plain := c.raw(get, student+"/next", "", http.StatusOK); dated != plain {
		t.Errorf("with a date the next exercises are %s, and without one %s", dated, plain)
	}
	problem := ask[api.ErrorModel](c.client, get, student+"/next?count=0", "", http.StatusUnprocessableEntity)
	if problem.Detail != "query.count: expected number >= 1" {
		t.Errorf("the detail is %q", problem.Detail)
	}
}
