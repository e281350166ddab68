package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"cogdiag/host/internal/api"
	"cogdiag/host/internal/service"
)

// bankServer has the dataset maths with one exercise, e, and no student.
func bankServer(t *testing.T) *testServer {
	c := newTestServer(t)
	c.raw(put, maths, "", http.StatusOK)
	c.raw(patch, maths, `{"exercises": [{"id": "e", "concepts": ["c"]}]}`, http.StatusOK)
	return c
}

// changedMarks lists the audit trail's marks as old>new.
func (c client) changedMarks() (marks []string) {
	for _, event := range fetch[api.EventPage](c, "/v1/audit").Events {
		for _, mark := range event.Marks {
			now := "gone"
			if mark.New != nil {
				now = fmt.Sprint(mark.New.Score)
			}
			marks = append(marks, fmt.Sprint(mark.Old.Score, ">", now))
		}
	}
	return marks
}

func TestTheAuditTrailHasTheOldAndTheNewMarkUntilAnErasure(t *testing.T) {
	c := bankServer(t)
	marked := func(student string, score int) string {
		const form = `{"student": %q, "exercise": "e", "score": %d, "max_score": 4, "time": "2026-09-01T00:00:00Z"}`
		return fmt.Sprintf(form, student, score)
	}
	c.raw(post, maths+"/responses", batch(marked("leaver", 4), marked("stayer", 0)), http.StatusOK)
	regrade := ask[service.Receipt](c.client, post, maths+"/responses",
		batch(marked("stayer", 3), marked("leaver", 1), marked("joiner", 2)), http.StatusOK)
	if got, want := fmt.Sprint(regrade), "{3 1 2 3 [2 1 5] false 0 []}"; got != want {
		t.Errorf("the regrade's receipt is %s, want %s", got, want)
	}
	c.raw(patch, maths+"/students/leaver/responses/1", `{"score": 2, "max_score": 4}`, http.StatusOK)
	c.raw(remove, maths+"/students/leaver/responses/1", "", http.StatusNoContent)
	if got, want := fmt.Sprint(c.changedMarks()), "[4>1 0>3 1>2 2>gone]"; got != want {
		t.Errorf("the trail has %s, want %s", got, want)
	}
	if trail := c.raw(get, "/v1/audit", "", http.StatusOK); strings.Contains(trail, "leaver") {
		t.Errorf("the trail names a student: %s", trail)
	}
	c.raw(remove, maths+"/students/leaver", "", http.StatusAccepted)
	if got, want := fmt.Sprint(c.changedMarks()), "[0>3]"; got != want {
		t.Errorf("after the erasure the trail has %s, want %s", got, want)
	}
}

func TestARefusedBatchNamesAllItsFaultsAndStoresNothing(t *testing.T) {
	c := bankServer(t)
	c.raw(post, maths+"/responses", batch(`{"student": "a", "exercise": "e", "score": 1, "event": 17}`), http.StatusOK)
	problem := ask[api.ErrorModel](c.client, post, maths+"/responses", batch(
		answer("fine", "e", 1),
		`{"student": "b", "exercise": "nowhere", "score": 2, "time": "soon"}`,
		answer(" padded", "e", 1),
		answer("  ", "e", 1),
		`{"student": "nul\u0000", "exercise": "e", "score": 1}`,
		`{"student": "b", "exercise": "e", "score": 1, "event": "17"}`,
		`{"student": "b", "exercise": "e", "score": 1, "event": "twice"}`,
		`{"student": "c", "exercise": "e", "score": 1, "event": "twice"}`,
		`{"student": "b", "exercise": "e", "order": -1}`,
	), http.StatusUnprocessableEntity)
	var got []string
	for _, fault := range problem.Errors {
		got = append(got, strings.TrimPrefix(fault.Location, "body.responses"))
	}
	want := "[1].score [1].time [1].exercise [2].student [3].student [4].student " +
		"[5].event [7].event [8].score [8].order"
	if strings.Join(got, " ") != want || c.size().Responses != 1 || c.size().Students != 1 {
		t.Errorf("the faults are %v, want %s; and the dataset has %+v", got, want, c.size())
	}
}

func TestAnIDThatAnExportWouldLoseIsRefusedInAnEdit(t *testing.T) {
	c := bankServer(t)
	problem := ask[api.ErrorModel](c.client, patch, maths, `{
		"students": [{"id": "a "}, {"id": "b", "groups": ["\t7a"]}],
		"exercises": [{"id": "\u0000"}, {"id": "e", "concepts": ["x|y"]}],
		"concepts": [{"id": "c", "parent": " "}]}`, http.StatusUnprocessableEntity)
	if len(problem.Errors) != 5 {
		t.Errorf("the faults are %+v", problem.Errors)
	}
}

func faultsOf(problem api.ErrorModel) string {
	var faults []string
	for _, fault := range problem.Errors {
		faults = append(faults, strings.TrimPrefix(fault.Location, "body.")+" "+fault.Code)
	}
	return strings.Join(faults, ", ")
}

func TestAValueOfTheWrongTypeHidesNoOtherFaultOfABatch(t *testing.T) {
	c := bankServer(t)
	problem := ask[api.ErrorModel](c.client, post, maths+"/responses", batch(
		`{"student": 7, "exercise": "nowhere", "score": "1"}`,
		answer("fine", "e", 1),
		`{"student": "b", "exercise": "e", "score": 1, "order": 1.5, "tine": 5}`,
		`{"student": "b", "exercise": "e", "score": 1, "time": "0001-01-01"}`,
	), http.StatusUnprocessableEntity)
	want := "responses[0].score field_wrong_type, responses[0].student field_wrong_type, " +
		"responses[0].exercise exercise_not_in_dataset, responses[2].order field_wrong_type, " +
		"responses[2].tine field_unknown, responses[3].time lone_time_unreadable"
	if got := faultsOf(problem); got != want || c.size().Responses != 0 {
		t.Fatalf("the faults are %s, want %s; and the dataset has %+v", got, want, c.size())
	}
	if got := problem.Errors[3].Message; got != "it must be a whole number, 0 or more" {
		t.Errorf("of an order with a fraction it says %q", got)
	}
}

func TestAnEventSentWithAnotherExerciseOverwritesNothing(t *testing.T) {
	c := bankServer(t)
	c.raw(patch, maths, `{"exercises": [{"id": "f", "concepts": ["c"]}]}`, http.StatusOK)
	first := batch(`{"student": "a", "exercise": "e", "score": 1, "event": "a1"}`)
	c.raw(post, maths+"/responses", first, http.StatusOK)

	sender, file := c.form("responses.csv", "student,exercise,score,event\na,f,0,a1\n")
	again := batch(`{"student": "a", "exercise": "f", "score": 0, "event": "a1"}`)
	for _, problem := range []api.ErrorModel{
		ask[api.ErrorModel](c.client, post, maths+"/responses", again, http.StatusUnprocessableEntity),
		ask[api.ErrorModel](sender, post, maths+"/files", file, http.StatusUnprocessableEntity),
	} {
		if problem.Code != "event_reused" {
			t.Errorf("the problem is %+v", problem)
		}
	}
	if stored := c.export().Response(0); stored.Exercise != "e" || stored.Score != 1 {
		t.Errorf("the stored response is %+v", stored)
	}
}

func TestIDsThatDifferOnlyInHowAnAccentIsEncodedAreNeverTwo(t *testing.T) {
	const inOne, inTwo = "Zo\u00eb", "Zoe\u0308"
	c := bankServer(t)
	refuses := func(method, path, body, want string) {
		t.Helper()
		got := faultsOf(ask[api.ErrorModel](c.client, method, path, body, http.StatusUnprocessableEntity))
		if got != want {
			t.Errorf("%s has the faults %s, want %s", body, got, want)
		}
	}
	by := func(student string) string { return `{"student": "` + student + `", "exercise": "e", "score": 1}` }
	refuses(post, maths+"/responses", batch(by(inTwo), by(inOne)), "responses[1].student id_respelt")
	c.raw(post, maths+"/responses", batch(by(inTwo), by(inTwo)), http.StatusOK)
	refuses(post, maths+"/responses", batch(by(inOne), by(inTwo)), "responses[0].student id_respelt")
	refuses(patch, maths, `{"students": [{"id": "`+inOne+`"}]}`, "students[0].id id_respelt")
	c.raw(patch, maths, `{"concepts": [{"id": "`+inOne+`"}]}`, http.StatusOK)
	refuses(patch, maths, `{"concepts": [{"id": "`+inTwo+`"}]}`, "concepts[0].id id_respelt")

	sender, file := c.form("responses.csv", "student,exercise,score,time\n"+inOne+",e,0,2026-09-14T08:30:00Z\n")
	sender.raw(post, maths+"/files", file, http.StatusOK)
	if size := c.size(); size.Students != 1 || size.Responses != 3 {
		t.Errorf("after an upload with the other spelling the dataset has %+v", size)
	}
}
