package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"cogdiag/host/internal/api"
	"cogdiag/host/internal/service"
)

func TestARegradeThatCouldBeOutOfOneOrOutOfFourIsRefused(t *testing.T) {
	c := newTestServer(t)
	c.upload("", "week1.csv", gradebook(1, "7a", class7a))
	graded := func(event, mark string) string {
		return fmt.Sprintf(`{"student": "kim", "exercise": "Q1", "event": %q, %s}`, event, mark)
	}
	const twoOfFour, bareOne = `"score": 2, "max_score": 4`, `"score": 1`
	first := batch(graded("e1", twoOfFour))
	id := ask[service.Receipt](c.client, post, maths+"/responses", first, http.StatusOK).FirstID
	expectScore := func(want float64) {
		t.Helper()
		listed := ask[api.ResponsePage](c.client, get, student("kim")+"/responses", "", http.StatusOK).Responses
		if len(listed) != 1 || listed[0].Score != want || listed[0].Mark.MaxScore != 4 {
			t.Errorf("the responses are %+v, and not one with the score %v", listed, want)
		}
	}

	const refused = http.StatusUnprocessableEntity
	const marked = "student,exercise,score,max_score,event\nkim,Q1,2,4,e2\n"
	const bare = "student,exercise,score,event\nkim,Q1,1,"
	uploadOf := func(files ...string) string {
		sender, body := c.form(files...)
		return sender.raw(post, maths+"/files", body, refused)
	}
	for way, reply := range map[string]string{
		"a batch":      c.raw(post, maths+"/responses", batch(graded("e1", bareOne)), refused),
		"in one batch": c.raw(post, maths+"/responses", batch(graded("e2", twoOfFour), graded("e2", bareOne)), refused),
		"by its id":    c.raw(patch, fmt.Sprint(student("kim"), "/responses/", id), "{"+bareOne+"}", refused),
		"a file":       uploadOf("a.csv", bare+"e1\n"),
		"two files":    uploadOf("a.csv", marked, "b.csv", bare+"e2\n"),
	} {
		if !strings.Contains(reply, "correction_needs_max_score") {
			t.Errorf("%s: the reply is %s", way, reply)
		}
	}
	expectScore(0.5)

	for _, plain := range []struct {
		mark  string
		score float64
	}{{`"score": 0.5`, 0.5}, {`"score": 1, "max_score": 4`, 0.25}, {`"score": 0`, 0}} {
		c.raw(post, maths+"/responses", batch(graded("e1", plain.mark)), http.StatusOK)
		expectScore(plain.score)
	}
}
