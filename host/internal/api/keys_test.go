package api_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"cogdiag/host/internal/api"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/service"
)

func (c client) keyPath() string {
	return "/v1/keys/" + fetch[auth.Key](c, "/v1/me").ID
}

func TestAKeyCanBeEditedAndExpire(t *testing.T) {
	c := bankServer(t)
	c.raw(patch, maths, `{"students": [{"id": "a", "groups": ["7a"]}, {"id": "b", "groups": ["7b"]}]}`, http.StatusOK)
	for _, wrong := range []string{
		`"datasets": ["mathz"]`, `"datasets": ["maths"], "groups": ["7A"]`, `"expires": "2020-01-01T00:00:00Z"`,
	} {
		c.raw(post, "/v1/keys", `{"name": "teacher", "role": "read", `+wrong+`}`, http.StatusUnprocessableEntity)
	}
	teacher := c.issue(`{"name": "teacher", "role": "read", "datasets": ["maths"], "groups": ["7a"]}`)
	path := teacher.keyPath()
	for _, wrong := range []string{`{"groups": ["7c"]}`, `{"groups": []}`, `{"role": "admin"}`, `{"expires": "July"}`} {
		c.raw(patch, path, wrong, http.StatusUnprocessableEntity)
	}
	c.raw(patch, path, `{"groups": ["7b"]}`, http.StatusOK)
	c.restart()
	teacher.url = c.url
	teacher.raw(get, maths+"/students/a", "", http.StatusNotFound)
	teacher.raw(get, maths+"/students/b", "", http.StatusOK)

	expires := time.Now().Add(time.Second)
	c.raw(patch, path, fmt.Sprintf(`{"expires": %q}`, expires.Format(time.RFC3339Nano)), http.StatusOK)
	time.Sleep(time.Until(expires) + time.Millisecond)
	if problem := ask[api.ErrorModel](teacher, get, maths, "", http.StatusUnauthorized); problem.Code != "key_expired" {
		t.Errorf("an expired key is refused as %s", problem.Code)
	}
	c.raw(patch, path, `{"expires": ""}`, http.StatusOK)
	teacher.raw(get, maths, "", http.StatusOK)
}

func TestADeletedDatasetsKeyDoesNotReachANewOneOfItsName(t *testing.T) {
	c := bankServer(t)
	c.raw(put, "/v1/datasets/art", "", http.StatusOK)
	school := c.issue(`{"name": "school", "role": "admin", "datasets": ["maths"]}`)
	erasure := ask[service.Erasure](school, remove, maths, "", http.StatusAccepted)
	school.await(erasure.Job)
	school.raw(put, maths, "", http.StatusForbidden)
	c.raw(put, maths, "", http.StatusOK)
	c.restart()
	school.url = c.url
	for _, path := range []string{maths, "/v1/models/maths", "/v1/datasets/art", "/v1/keys"} {
		school.raw(get, path, "", http.StatusForbidden)
	}
	c.raw(patch, school.keyPath(), `{"datasets": ["maths"]}`, http.StatusOK)
	school.raw(get, maths, "", http.StatusOK)
}

func TestAnErasureWaitsForNoTrainingAndALostKeysJobsDoNotRun(t *testing.T) {
	c := newTestServer(t, "simplecd")
	data := term()
	c.uploadDataset(maths+"/files", data)
	queue := func(by client, request string) int {
		return ask[jobs.Job](by, post, maths+"/trainings", request, http.StatusAccepted).ID
	}
	endless := queue(c.client, `{"name": "endless", "settings": {"steps": 1000000}}`)
	const promoting = `{"name": "theirs", "model": "factors", "promote": true}`
	revoked, demoted := c.issue(`{"name": "a", "role": "admin"}`), c.issue(`{"name": "b", "role": "admin"}`)
	first, second := queue(revoked, promoting), queue(demoted, promoting)
	c.raw(remove, revoked.keyPath(), "", http.StatusNoContent)
	c.raw(patch, demoted.keyPath(), `{"role": "write"}`, http.StatusOK)

	erasure := ask[service.Erasure](c.client, remove, maths+"/students/"+data.Students[0].ID, "", http.StatusAccepted)
	if state := c.await(erasure.Job).State; state != jobs.Succeeded || !c.job(endless).Ended.IsZero() {
		t.Errorf("the compaction ended as %s, and the training is %s", state, c.job(endless).State)
	}
	c.raw(post, fmt.Sprintf("/v1/jobs/%d/cancel", endless), "", http.StatusOK)
	if a, b := c.await(first).State, c.await(second).State; a != jobs.Cancelled || b != jobs.Failed {
		t.Errorf("the revoked key's job is %s, and the demoted one's %s", a, b)
	}
	for _, served := range fetch[api.ModelList](c.client, "/v1/models").Models {
		if served.Name == "theirs" {
			t.Error("their model is served")
		}
	}
}
