package api_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/api"
	"cogdiag/host/internal/evaluate"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/report"
	"cogdiag/host/internal/service"
	"cogdiag/host/internal/store"
	"cogdiag/host/internal/store/postgres/pgtest"
)

func TestVersionsArePromotedAndRolledBack(t *testing.T) {
	const versions = "/v1/models/maths/versions"
	c, _ := trainedServer(t)
	first := c.diagnosis(maths + "/diagnoses")
	worse := c.train(`{"model": "factors", "settings": {"text_components": 0, "rank": 1, "offsets": false}}`)
	if worse.Version != 2 || worse.Current {
		t.Fatalf("the second training gave %+v", worse)
	}
	if again := c.train(quickly); again.Version != 1 {
		t.Errorf("the same training again gave %+v", again)
	}
	c.raw(post, "/v1/models/maths/rollback", "", http.StatusConflict)
	impact := fetch[api.Impact](c.client, maths+"/impact?version=2")

	c.raw(post, versions+"/2/promote", "", http.StatusOK)
	c.restart()
	second := c.diagnosis(maths + "/diagnoses")
	want := api.Impact{Model: "maths", From: 1, To: 2, Impact: differences(first.Students, second.Students)}
	if second.Version != 2 || impact != want || impact.StandingsChanged == 0 || impact.VerdictsChanged == 0 {
		t.Errorf("version %d is served, and the impact was %+v for %+v", second.Version, impact, want)
	}
	c.raw(remove, versions+"/2", "", http.StatusConflict)
	c.raw(post, "/v1/models/maths/rollback", "", http.StatusOK)
	file := c.raw(get, versions+"/2/file", "", http.StatusOK)
	c.raw(remove, versions+"/2", "", http.StatusNoContent)

	c.raw(post, versions, file[:len(file)-1], http.StatusUnprocessableEntity)
	uploaded := ask[store.Version](c.client, post, versions, file, http.StatusCreated)
	if uploaded.Number != 3 || uploaded.Current {
		t.Errorf("the upload is %+v", uploaded)
	}
	c.raw(post, "/v1/models/copy/versions", file, http.StatusCreated)
	if got := c.diagnosis(maths + "/diagnoses").Version; got != 1 {
		t.Errorf("after a rollback and an upload, version %d is served", got)
	}
	c.raw(remove, "/v1/models/maths", "", http.StatusNoContent)
	c.restart()
	c.raw(get, maths+"/diagnoses", "", http.StatusNotFound)
	copied := c.diagnosis(maths + "/diagnoses?model=copy")
	if *copied.Students[0].Concepts[0].Mastery != *second.Students[0].Concepts[0].Mastery {
		t.Error("the copy differs from the version that it was downloaded as")
	}
}

func TestJobsShowProgressStopAndFailWithACause(t *testing.T) {
	const endless = `{"settings": {"steps": 1000000, "text_components": 0}}`
	c, _ := trainedServer(t, "simplecd")
	start := func(request string) int {
		return ask[jobs.Job](c.client, post, maths+"/trainings", request, http.StatusAccepted).ID
	}
	running, cancelled, interrupted, waiting := start(endless), start(quickly), start(endless), start(quickly)
	eventually(t, "the training shows progress", func() bool { return c.job(running).Total == 1_000_000 })
	student := c.diagnosis(maths + "/diagnoses").Students[0].ID
	erasure := ask[service.Erasure](c.client, remove, maths+"/students/"+student, "", http.StatusAccepted)
	if len(erasure.Warnings) != 1 {
		t.Errorf("an erasure does not mention the training that has the student: %+v", erasure)
	}
	for _, id := range []int{cancelled, running} {
		c.raw(post, fmt.Sprintf("/v1/jobs/%d/cancel", id), "", http.StatusOK)
		if job := c.await(id); job.State != jobs.Cancelled {
			t.Errorf("a cancelled job is %+v", job)
		}
	}
	c.restart()
	for _, id := range []int{waiting, interrupted} {
		if pgtest.IsSet() { // There a job outlives its server.
			c.raw(post, fmt.Sprintf("/v1/jobs/%d/cancel", id), "", http.StatusOK)
			if job := c.await(id); job.State != jobs.Cancelled {
				t.Errorf("after a restart and a cancellation a job is %+v", job)
			}
			continue
		}
		if job := c.job(id); job.State != jobs.Failed || !strings.Contains(job.Error.String(), "start it again") {
			t.Errorf("after a restart a job is %+v", job)
		}
	}
	if list := fetch[api.VersionList](c.client, "/v1/models/maths/versions"); len(list.Versions) != 1 {
		t.Errorf("jobs that did not succeed left %+v", list)
	}

	c.raw(put, "/v1/datasets/empty", "", http.StatusOK)
	onNothing := ask[jobs.Job](c.client, post, "/v1/datasets/empty/trainings", quickly, http.StatusAccepted)
	if job := c.await(onNothing.ID); !strings.Contains(job.Error.String(), "none to train on") {
		t.Errorf("training on nothing gave %+v", job)
	}
	evaluation := `{"models": [` + quickly + `], "scenarios": ["student", "next"], "seeds": 1}`
	job := c.await(ask[jobs.Job](c.client, post, maths+"/evaluations", evaluation, http.StatusAccepted).ID)
	var comparison evaluate.Comparison
	must(0, json.Unmarshal(job.Result, &comparison))
	if *comparison.Scenarios[0].Outcomes[0].Figures[evaluate.AUC].Mean < 0.5 {
		t.Errorf("the evaluation gave %s", job.Result)
	}
	if next := comparison.Scenarios[1]; next.Absent != nil || next.Outcomes[0].Figures[evaluate.AUC].Mean == nil {
		t.Errorf("the scenario of next answers gave %+v", next)
	}
}

func TestASettingIsNeverReadAsAPath(t *testing.T) {
	c := newTestServer(t, "sigam")
	c.uploadDataset(maths+"/files", term())
	const content = "what only the server's disk has"
	path := filepath.Join(t.TempDir(), "measures.csv")
	must(0, os.WriteFile(path, []byte(content), 0o600))
	var tried int
	for _, kind := range fetch[api.KindList](c.client, "/v1/kinds").Kinds {
		for _, setting := range kind.Settings {
			if setting.Kind != "file" {
				continue
			}
			tried++
			request := fmt.Sprintf(`{"model": %q, "settings": {%q: %q}}`, kind.Name, setting.Name, path)
			job := c.await(ask[jobs.Job](c.client, post, maths+"/trainings", request, http.StatusAccepted).ID)
			if job.State != jobs.Failed || strings.Contains(job.Error.String(), "disk has") {
				t.Errorf("a path as %s of %s gave %+v", setting.Name, kind.Name, job)
			}
		}
	}
	if tried == 0 {
		t.Error("no setting takes a file, so that was not tested")
	}
}

// differences counts what changed between two diagnoses of the same students on the same concepts.
func differences(before, after []report.StudentDiagnosis) analysis.Impact {
	impact := analysis.Impact{Students: len(after)}
	for i, student := range after {
		earlier := impact
		for j, is := range student.Concepts {
			was := before[i].Concepts[j]
			if is.Verdict != "unknown" {
				impact.Verdicts++
				impact.Standings++
			}
			if was.Standing != is.Standing {
				impact.StandingsChanged++
				impact.NoLongerWeak += strings.Count(was.Standing, "weak")
				impact.NewlyWeak += strings.Count(is.Standing, "weak")
			}
			if was.Verdict != is.Verdict {
				impact.VerdictsChanged++
				impact.NoLongerNeedsWork += strings.Count(was.Verdict, "needs_work")
				impact.NewlyNeedsWork += strings.Count(is.Verdict, "needs_work")
			}
		}
		impact.StudentsWithNewStanding += min(1, impact.StandingsChanged-earlier.StandingsChanged)
		impact.StudentsWithNewVerdict += min(1, impact.VerdictsChanged-earlier.VerdictsChanged)
	}
	return impact
}
