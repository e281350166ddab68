package api_test

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"

	"cogdiag/host/internal/api"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/report"
	"cogdiag/host/internal/service"
	"cogdiag/host/internal/simulate"
)

const (
	diagnosePath = "/v1/models/maths/diagnose"
	predictPath  = "/v1/models/maths/predict"
)

// school serves a model that knows the exercises e01 to e40 and the concepts c1 to c3.
func school(t *testing.T) (client, *dataset.Dataset) {
	t.Helper()
	data, _ := simulate.Generate(simulate.Config{Students: 60, Exercises: 40, Concepts: 3, Answers: 20, MaxTags: 1})
	return serve(t, handlerOf(t, "factors", data)), data
}

func TestDiagnoseKeepsTheOrderAndIDsOfTheRequest(t *testing.T) {
	c, data := school(t)
	path := diagnosePath + "?concept=1%2F2,3&concept=" + data.Exercises[0].Concepts[0]
	got := ask[report.DiagnosisDocument](c, http.MethodPost, path, `{
		"students": [
			{"id": "z", "responses": [
				{"exercise": "e01", "score": 0},
				{"exercise": "new", "score": 1, "max_score": 4}]},
			{"id": "007", "responses": [
				{"exercise": "e01", "score": 1, "time": "2026-01-01T09:00:00Z"},
				{"exercise": "e01", "score": 0, "time": "2026-01-01T09:05:00Z"},
				{"exercise": "e01", "score": 1, "time": "2026-05-01T09:00:00+02:00"}]},
			{"id": "absent"}],
		"exercises": [{"id": "new", "concepts": ["1/2,3"]}],
		"concepts": [{"id": "1/2,3", "name": "分数"}]}`, http.StatusOK)

	summary := fmt.Sprint(got.Model, got.Version, len(got.Warnings))
	for _, student := range got.Students {
		first, second := student.Concepts[0], student.Concepts[1]
		summary += fmt.Sprintf("; %s %s %v/%v %v/%v",
			student.ID, first.Name, first.Earned, first.Evidence, second.Earned, second.Evidence)
	}
	if want := "maths1 0; z 分数 0.25/1 0/1; 007 分数 0/0 2/3; absent 分数 0/0 0/0"; summary != want {
		t.Errorf("got %s, want %s", summary, want)
	}
	wrong, right := got.Students[0].Concepts[1], got.Students[1].Concepts[1]
	if *wrong.ExpectedScore >= *right.ExpectedScore {
		t.Errorf("wrong answers give %v, and right ones %v", *wrong.ExpectedScore, *right.ExpectedScore)
	}
}

func TestPredictGivesAnUnknownStudentThePrior(t *testing.T) {
	c, _ := school(t)
	got := ask[report.PredictionDocument](c, http.MethodPost, predictPath, "\uFEFF"+`{
		"students": [{"id": "a", "responses": [{"exercise": "e01", "score": 1}]}, {"id": "b"}],
		"pairs": [
			{"student": "a", "exercise": "e01"},
			{"student": "b", "exercise": "e01"},
			{"student": "c", "exercise": "e01"}]}`,
		http.StatusOK).Predictions
	if len(got) != 3 || got[2].Student != "c" {
		t.Fatalf("got %+v", got)
	}
	if got[0].Probability <= got[1].Probability || got[1].Probability != got[2].Probability {
		t.Errorf("got %+v", got)
	}
}

func TestAProblemNamesTheField(t *testing.T) {
	c, _ := school(t)
	response := func(fields string) string {
		return `{"students": [{"id": "a"}, {"id": "b", "responses": [{` + fields + `}]}]}`
	}
	var crowd strings.Builder
	for student := range service.MaxRows/3 + 1 {
		fmt.Fprintf(&crowd, `{"id":"%d"},`, student)
	}
	const at = "body.students[1].responses[0]"
	for _, bad := range []struct {
		path, body string
		status     int
		location   string
	}{
		{diagnosePath, response(`"exercise": "other", "score": 1`), 422, at + ".exercise"},
		{diagnosePath, response(`"exercise": 12, "score": 1`), 422, at + ".exercise"},
		{diagnosePath, response(`"score": 1`), 422, at + ".exercise"},
		{diagnosePath, response(`"exercise": "e01"`), 422, at + ".score"},
		{diagnosePath, response(`"exercise": "e01", "score": null`), 422, at + ".score"},
		{diagnosePath, response(`"exercise": "e01", "score": 1.5`), 422, at + ".score"},
		{diagnosePath, response(`"exercise": "e01", "score": "1"`), 422, at + ".score"},
		{diagnosePath, response(`"exercise": "e01", "score": 1e999`), 422, at + ".score"},
		{diagnosePath, response(`"exercise": "e01", "score": 1, "score": 0`), 400, at + ".score"},
		{diagnosePath, response(`"exercise": "e01", "score": 0, "max_score": 0`), 422, at + ".max_score"},
		{diagnosePath, response(`"exercise": "e01", "score": 1, "time": "May"`), 422, at + ".time"},
		{diagnosePath, `{"students": [{"id": "a", "answers": []}]}`, 422, "body.students[0].answers"},
		{diagnosePath, `{"students": [{"id": "a"}, {"id": "a"}]}`, 422, "body.students[1].id"},
		{diagnosePath, `{"students": [{}]}`, 422, "body.students[0].id"},
		{diagnosePath, `{"students": [` + crowd.String() + `{"id": "a"}]}`, 422, "body.students"},
		{diagnosePath, `{"students": [], "exercises": [{"id": "x", "kind": "essay"}]}`, 422, "body.exercises[0].kind"},
		{diagnosePath, `{"students": [], "concepts": [{"id": "x", "parent": "x"}]}`, 422, "body.concepts"},
		{diagnosePath, `{"students": [` + strings.Split(crowd.String(), `{"id":"70"`)[0] + `{"id": "a"}],
			"concepts": [{"id": "x", "name": "` + strings.Repeat("x", 1<<20) + `"}]}`, 422, "body.students"},
		{diagnosePath, `{}`, 422, "body.students"},
		{diagnosePath, `[]`, 422, "body"},
		{diagnosePath, `{"students": [`, 400, "body.students"},
		{diagnosePath + "?concept=other", `{"students": []}`, 422, "query.concept"},
		{predictPath, `{"students": []}`, 422, "body.pairs"},
		{
			predictPath, `{"students": [], "pairs": [{"student": "a", "exercise": "other"}]}`,
			422, "body.pairs[0].exercise",
		},
	} {
		problem := ask[huma.ErrorModel](c, http.MethodPost, bad.path, bad.body, bad.status)
		if len(problem.Errors) != 1 || problem.Errors[0].Location != bad.location {
			t.Errorf("%.100s: got %q, want a problem at %s", bad.body, problem.Detail, bad.location)
		}
	}
	ask[huma.ErrorModel](c, http.MethodPost, diagnosePath, "", http.StatusBadRequest)
	tooLong := strings.Repeat(" ", 8<<20+1)
	ask[huma.ErrorModel](c, http.MethodPost, diagnosePath, tooLong, http.StatusRequestEntityTooLarge)
	ask[huma.ErrorModel](c, http.MethodGet, diagnosePath, "", http.StatusMethodNotAllowed)
	ask[huma.ErrorModel](c, http.MethodPost, "/v1/models/other/diagnose", `{"students": []}`, http.StatusNotFound)
	ask[huma.ErrorModel](c, http.MethodGet, "/v2", "", http.StatusNotFound)
}

func TestModelsAreListedWithTheirCards(t *testing.T) {
	c, _ := school(t)
	list := fetch[api.ModelList](c, "/v1/models")
	details := fetch[api.ModelDetails](c, "/v1/models/maths")
	if len(list.Models) != 1 || list.Models[0] != details.ModelSummary || details.Card.Responses != 1200 {
		t.Errorf("got %+v and %+v", list, details)
	}
}

func TestShutdownLetsARequestFinish(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	listener := must(new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"))
	closed := make(chan struct{})
	slow := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		stop()
		<-closed
		fmt.Fprint(w, r.Context().Err() == nil)
	})
	served := make(chan error)
	go func() {
		served <- api.Serve(ctx, watchedListener{listener, closed}, slow, slog.New(slog.DiscardHandler))
	}()
	if !ask[bool](client{tb: t, url: "http://" + listener.Addr().String()}, http.MethodGet, "/", "", http.StatusOK) {
		t.Error("the request was cancelled")
	}
	if err := <-served; err != nil {
		t.Error(err)
	}
}

type watchedListener struct {
	net.Listener
	closed chan struct{}
}

func (l watchedListener) Close() error {
	close(l.closed)
	return l.Listener.Close()
}
