package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"cogdiag/host/internal/api"
)

func TestWhatWouldCostItsSquareIsRefused(t *testing.T) {
	c, _ := trainedServer(t)
	var tags, sheets []string
	for i := range 30_000 {
		tags = append(tags, fmt.Sprintf(`"t%d"`, i))
	}
	for i := range 400 {
		sheets = append(sheets, fmt.Sprint("quiz", i, ".csv"), "Student,Q1,Q2\nann,1,0\nbob,0,1\n")
	}
	wide := `"exercises": [{"id": "wide", "concepts": [` + strings.Join(tags, ",") + `]}]`
	uploader, gradebooks := c.form(sheets...)
	for _, request := range []struct {
		client                   client
		method, path, body, code string
	}{
		{c.client, post, "/v1/models/maths/diagnose", `{"students": [{"id": "ann"}], ` + wide + `}`, "too_many_tags"},
		{c.client, patch, maths, "{" + wide + "}", "too_many_tags"},
		{uploader, post, maths + "/files?untagged=true", gradebooks, "too_many_gradebooks"},
	} {
		const refused = http.StatusUnprocessableEntity
		got := ask[api.ErrorModel](request.client, request.method, request.path, request.body, refused)
		if got.Code != request.code {
			t.Errorf("%s %s: got %s", request.method, request.path, got.Detail)
		}
	}
}
