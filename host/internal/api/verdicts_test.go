package api_test

import (
	"net/http"
	"testing"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/api"
)

func TestBelowMovesTheLineForOneRequest(t *testing.T) {
	c, _ := trainedServer(t)
	needs := func(query string) api.Needs {
		return fetch[api.Needs](c.client, maths+"/concepts/c1/needs"+query)
	}
	usual, none, all := needs(""), needs("?below=0"), needs("?below=1")
	if usual.Total != needs("?below=0.5").Total || none.Total >= usual.Total || all.Total <= usual.Total {
		t.Errorf("%d need it, %d under 0 and %d under 1", usual.Total, none.Total, all.Total)
	}
	for _, student := range none.Students {
		if student.Standing != "weak" {
			t.Errorf("under 0, %+v is listed", student)
		}
	}
	if all.Secure != usual.Secure {
		t.Errorf("the line moved who is secure, from %d to %d", usual.Secure, all.Secure)
	}
	for _, below := range []string{"-1", "2", "NaN", "half"} {
		c.raw(get, maths+"/concepts/c1/needs?below="+below, "", http.StatusUnprocessableEntity)
	}
}

func TestARequestMayBringItsOwnLines(t *testing.T) {
	c, data := trainedServer(t)
	const route = "/v1/models/maths/diagnose"
	body := `{"students": [{"id": "a", "responses": [`
	for _, exercise := range data.Exercises {
		body += `{"exercise": "` + exercise.ID + `", "score": 0.7},`
	}
	body = body[:len(body)-1] + "]}]}"
	verdicts := map[string]string{"?secure_from=0.99": "developing", "?needs_work_below=0.1&secure_from=0.2": "secure"}
	for query, want := range verdicts {
		got := ask[api.DiagnosisPage](c.client, post, route+query, body, http.StatusOK).Students[0].Concepts[0]
		if got.Verdict != want {
			t.Errorf("%s gives %+v, want %s", query, got, want)
		}
	}
	for _, query := range []string{"secure_from=80", "secure_from=0", "secure_from=NaN", "needs_work_below=0.9"} {
		c.raw(post, route+"?"+query, body, http.StatusUnprocessableEntity)
	}
}

func TestADatasetsLinesReachItsVerdicts(t *testing.T) {
	c, _ := trainedServer(t)
	counts := func() analysis.VerdictCounts {
		return fetch[api.Summary](c.client, maths+"/summary").Concepts[0].VerdictCounts
	}
	usual := counts()
	c.raw(http.MethodPatch, maths, `{"settings": {"needs_work_below": 0.3, "secure_from": 0.55}}`, http.StatusOK)
	lenient := counts()
	needs := fetch[api.Needs](c.client, maths+"/concepts/c1/needs")
	if lenient.NeedsWork >= usual.NeedsWork || lenient.Secure <= usual.Secure || needs.VerdictCounts != lenient {
		t.Errorf("lower lines turn %+v into %+v, and the needs have %+v", usual, lenient, needs.VerdictCounts)
	}
}
