package api_test

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"cogdiag/host/internal/api"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/report"
	"cogdiag/host/internal/service"
	"cogdiag/host/internal/store/postgres/pgtest"
)

const (
	teacherOf7a = `{"name": "teacher of 7a", "role": "read", "datasets": ["maths"], "groups": ["7a"]}`
	newExercise = `{"exercises": [{"id": "new", "concepts": [%q]}]}`
)

var timesAndDigests = regexp.MustCompile(`"20\d\d-[^"]*Z"|"[0-9a-f]{64}"`)

// allThatATeacherSees asks every route whose figures could depend on the exercise "new".
func allThatATeacherSees(teacher client, data *dataset.Dataset) string {
	own := data.Students[0].ID
	pairs := fmt.Sprintf(`"pairs": [{"student": %q, "exercise": "new"}]`, own)
	seen := teacher.raw(post, maths+"/predict", "{"+pairs+"}", http.StatusOK)
	for _, route := range []string{
		"/difficulties", "/exercises/new/analysis", "/diagnoses", "/summary", "/model",
		"/students/" + own + "/next?count=100",
	} {
		seen += teacher.raw(get, maths+route, "", http.StatusOK)
	}
	seen += teacher.raw(get, mathsModel, "", http.StatusOK)
	seen += teacher.raw(get, mathsModel+"/versions", "", http.StatusOK)
	return timesAndDigests.ReplaceAllString(seen, "")
}

func TestNothingThatATeacherSeesDependsOnAHiddenStudentsAnswerToANewExercise(t *testing.T) {
	for _, trainsItself := range []bool{false, true} {
		var seen [2]string
		for score := range seen {
			c, data := newTestServer(t), term()
			c.uploadDataset(maths+"/files", data)
			c.train(quickly)
			c.raw(patch, maths, fmt.Sprintf(newExercise, data.Concepts[0].ID), http.StatusOK)
			answers := batch(answer(data.Students[0].ID, "new", 1), answer(data.Students[1].ID, "new", float64(score)))
			c.raw(post, maths+"/responses", answers, http.StatusOK)
			if trainsItself {
				c.upkeep = &service.Upkeep{Train: true}
				c.restart()
				if status := c.settled(); status.Version != 2 {
					t.Fatalf("the status is %+v", status)
				}
			}
			seen[score] = allThatATeacherSees(c.issue(teacherOf7a), data)
		}
		if seen[0] != seen[1] {
			t.Errorf("with automatic training %v, the teacher sees the hidden answer", trainsItself)
		}
	}
}

func TestToATeacherAnExerciseThatFewOthersAnsweredIsLikeOneThatNobodyDid(t *testing.T) {
	c, data := newTestServer(t), term()
	c.uploadDataset(maths+"/files", data)
	c.tag(data.Concepts[0].ID, dataset.Exercise{ID: "new"}, dataset.Exercise{ID: "new twin"})
	c.raw(post, maths+"/responses", batch(answer(data.Students[1].ID, "new", 1)), http.StatusOK)
	c.train(quickly)
	gaps := func(asker client) (stored, unstored float64) {
		listed := fetch[api.DifficultyPage](asker, maths+"/difficulties?search=new").Exercises
		const request = `{"students": [],
			"pairs": [{"student": "a", "exercise": "new"}, {"student": "a", "exercise": "new twin"}]}`
		document := ask[report.PredictionDocument](asker, post, mathsModel+"/predict", request, http.StatusOK)
		predicted := document.Predictions
		return *listed[0].TypicalScore - *listed[1].TypicalScore, predicted[0].Probability - predicted[1].Probability
	}
	if stored, unstored := gaps(c.client); stored < 0.01 || unstored < 0.01 {
		t.Errorf("the answer moves an administrator's figures by only %v and %v, so nothing is tested",
			stored, unstored)
	}
	if stored, unstored := gaps(c.issue(teacherOf7a)); stored != 0 || unstored != 0 {
		t.Errorf("the answer moves a teacher's figures by %v and %v", stored, unstored)
	}
}

func TestAnAdministratorCanAskWhoHasReadAStudentUntilTheyAreErased(t *testing.T) {
	const student = "a-student-to-find"
	c, data := trainedServer(t)
	c.raw(patch, maths, `{"students": [{"id": "`+student+`", "groups": ["7a"]}]}`, http.StatusOK)
	teacher := c.issue(teacherOf7a)
	readers := func(id string) []service.StudentReader {
		return fetch[api.ReaderList](c.client, maths+"/students/"+id+"/readers").Readers
	}
	stored := func() []byte {
		if pgtest.IsSet() { // PostgreSQL's own reads change its files.
			return pgtest.Value[[]byte](t, c.store, `SELECT string_agg(value, '' ORDER BY id) FROM audit`)
		}
		return pgtest.OnDisk(t, c.store)
	}

	before := stored()
	teacher.raw(get, maths+"/summary", "", http.StatusOK)
	own := "/students/" + student
	routes := []string{own + "/diagnosis", own + "/responses", "/matrix", "/students"}
	for _, route := range routes {
		teacher.raw(get, maths+route, "", http.StatusOK)
	}
	if !bytes.Equal(before, stored()) {
		t.Error("a read wrote to the disk")
	}
	teacher.raw(get, maths+"/students/"+student+"/readers", "", http.StatusForbidden)
	c.restart()
	if got := readers(student); len(got) != 1 || got[0].Name != "teacher of 7a" || got[0].Reads != len(routes) {
		t.Errorf("the readers are %+v", got)
	}
	if got := readers(data.Students[1].ID); len(got) != 0 {
		t.Errorf("a student of another group was read by %+v", got)
	}
	trail := c.raw(get, "/v1/audit", "", http.StatusOK)
	if !strings.Contains(trail, "read-students") || strings.Contains(trail, student) {
		t.Errorf("the audit trail is %s", trail)
	}

	c.raw(get, maths+"/students/"+student+"/diagnosis", "", http.StatusOK)
	c.await(ask[service.Erasure](c.client, remove, maths+"/students/"+student, "", http.StatusAccepted).Job)
	c.restart()
	if bytes.Contains(stored(), []byte(student)) {
		t.Error("the store still names the erased student")
	}
}
