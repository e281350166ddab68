package api_test

import (
	"net/http"
	"strings"
	"testing"
)

func TestTheFileOfFindingsSaysWhatCouldNotBeChecked(t *testing.T) {
	c := newTestServer(t)
	c.upload("", "week1.csv", gradebook(1, "7a", class7a))
	review := ask[struct {
		Notes []string `json:"notes"`
	}](c.client, get, maths+"/audit", "", http.StatusOK)
	file := c.raw(get, maths+"/audit.csv", "", http.StatusOK)
	if len(review.Notes) == 0 || strings.Count(file, "\n,note,,") != len(review.Notes) {
		t.Errorf("the notes are %q, and the file is\n%s", review.Notes, file)
	}
}
