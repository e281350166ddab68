package api_test

import (
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"cogdiag/host/internal/model/modeltest"
	"cogdiag/host/internal/report"
	"cogdiag/sdk"
)

// plainServer serves a model whose plugin does not keep newcomers.
func plainServer(t *testing.T, plain *modeltest.Plain) *testServer {
	c := newTestServer(t)
	c.rt = plain.Runtime()
	c.restart()
	c.uploadDataset(maths+"/files", term())
	c.train(`{"model": "plain", "settings": {"text_components": 0}}`)
	return c
}

func TestAnswersThatAreHeldForAPluginEndWithAnErasure(t *testing.T) {
	var sent atomic.Int64
	plain := modeltest.NewPlain()
	plain.Observe = func(query *sdk.Query) { sent.Store(int64(query.Students)) }
	c := plainServer(t, plain)
	c.raw(patch, maths, `{"exercises": [{"id": "new", "concepts": ["c1"]}]}`, http.StatusOK)
	c.raw(post, maths+"/responses", batch(answer("leaver", "new", 1), answer("stayer", "new", 0)), http.StatusOK)
	sentFor := func(student string) int64 {
		c.diagnosis(maths + "/students/" + student + "/diagnosis")
		return sent.Load()
	}
	other := term().Students[0].ID
	eventually(t, "both are sent beside another student", func() bool { return sentFor(other) == 3 })
	if got := sentFor("stayer"); got != 2 {
		t.Errorf("for one of the two, %d students were sent", got)
	}
	c.raw(remove, maths+"/students/leaver", "", http.StatusAccepted)
	if got := sentFor(other); got != 2 {
		t.Errorf("straight after the erasure, %d students were sent", got)
	}
}

func TestAClassIsDiagnosedWithoutTheStudentThatTheModelCannotTake(t *testing.T) {
	plain, data := modeltest.NewPlain(), term()
	plain.Description.Capabilities.NewStudents, plain.Description.Capabilities.HoldsStudents = false, true
	c := plainServer(t, plain)
	c.raw(post, maths+"/responses", batch(answer("joiner", data.Exercises[0].ID, 1)), http.StatusOK)
	for _, path := range []string{"/diagnoses?limit=1000", "/summary", "/matrix"} {
		if got := c.raw(get, maths+path, "", http.StatusOK); !strings.Contains(got, `train again: \"joiner\"`) {
			t.Errorf("%s has no warning: %.300s", path, got)
		}
	}
	c.raw(get, maths+"/concepts/c1/needs", "", http.StatusOK)
	c.raw(get, maths+"/difficulties", "", http.StatusOK)
	if class := c.diagnosis(maths + "/diagnoses?limit=1000"); len(class.Students) != len(data.Students) {
		t.Errorf("%d of %d students are diagnosed", len(class.Students), len(data.Students))
	}
	refusal := c.raw(get, maths+"/students/joiner/diagnosis", "", http.StatusUnprocessableEntity)
	if !strings.Contains(refusal, `such as \"joiner\"`) {
		t.Errorf("the refusal is %s", refusal)
	}
}

func TestARequestWithItsOwnDataFollowsTheSameRule(t *testing.T) {
	plain := modeltest.NewPlain()
	plain.Description.Capabilities.NewConcepts = false
	c := plainServer(t, plain)
	const body = `{"exercises": [{"id": "new", "concepts": ["unmet"]}], %s
		"students": [{"id": "ada", "responses": [%s]}]}`
	known := fmt.Sprintf(`{"exercise": %q, "score": 1}`, term().Exercises[0].ID)
	diagnose := func(responses string) report.DiagnosisDocument {
		request := fmt.Sprintf(body, "", responses)
		return ask[report.DiagnosisDocument](c.client, post, "/v1/models/maths/diagnose", request, http.StatusOK)
	}
	without, with := diagnose(known), diagnose(known+`, {"exercise": "new", "score": 0}`)
	if !reflect.DeepEqual(with.Students, without.Students) || !strings.Contains(fmt.Sprint(with.Warnings), `"new"`) {
		t.Errorf("an answer to an exercise that is left out turned %+v into %+v", without, with)
	}
	pairs := `"pairs": [{"student": "ada", "exercise": "new"}],`
	refusal := c.raw(post, "/v1/models/maths/predict", fmt.Sprintf(body, pairs, known), http.StatusUnprocessableEntity)
	if !strings.Contains(refusal, `exercise \"new\" is left out`) {
		t.Errorf("the refusal is %s", refusal)
	}
}

func TestPartialCreditOnANewExerciseDoesNotStopAClassOnDINA(t *testing.T) {
	c, data := newTestServer(t, "dina"), term()
	c.uploadDataset(maths+"/files", data)
	c.train(`{"model": "dina"}`)
	c.raw(patch, maths, `{"exercises": [{"id": "essay", "concepts": ["c1"]}]}`, http.StatusOK)
	before := c.diagnosis(maths + "/diagnoses")
	c.raw(post, maths+"/responses", batch(answer(data.Students[0].ID, "essay", 0.5)), http.StatusOK)
	after := c.diagnosis(maths + "/diagnoses")
	if !reflect.DeepEqual(after.Students, before.Students) || !strings.Contains(fmt.Sprint(after.Warnings), `"essay"`) {
		t.Errorf("the diagnoses changed, or the warnings lack the exercise: %v", after.Warnings)
	}
}
