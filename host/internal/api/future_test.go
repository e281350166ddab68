package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"cogdiag/host/internal/service"
)

func TestAnAnswerFarInTheFutureIsNotStoredUnasked(t *testing.T) {
	c := newTestServer(t)
	sheet := c.upload("", "week1.csv", gradebook(1, "7a", class7a)).Sheets[0]
	inDays := func(days int) string { return time.Now().AddDate(0, 0, days).Format(time.DateOnly) }
	dated := func(date string) string {
		return batch(fmt.Sprintf(`{"student": "kim", "exercise": "Q1", "score": 1, "time": %q}`, date))
	}
	// A clock that is a little out, or a zone far to the east, is no fault.
	id := ask[service.Receipt](c.client, post, maths+"/responses", dated(inDays(2)), http.StatusOK).FirstID

	const refused = http.StatusUnprocessableEntity
	far := inDays(365)
	log := "student,exercise,score,time\nlou,Q1,1," + far + "\n"
	uploadOf := func(query, name, text string) string {
		sender, body := c.form(name, text)
		return sender.raw(post, maths+"/files?"+query, body, refused)
	}
	correction := fmt.Sprintf(`{"score": 1, "time": %q}`, far)
	redating := fmt.Sprintf(`{"sittings": [{"id": %q, "date": %q}]}`, sheet.Sitting, far)
	for way, reply := range map[string]string{
		"a batch":      c.raw(post, maths+"/responses", dated(far), refused),
		"a correction": c.raw(patch, fmt.Sprint(student("kim"), "/responses/", id), correction, refused),
		"a sitting":    c.raw(patch, maths+"/quizzes/week1", redating, refused),
		"a file":       uploadOf("", "responses.csv", log),
		"an answer":    uploadOf("answer=date="+far, "week2.csv", gradebook(2, "7a", class7a)),
	} {
		if !strings.Contains(reply, far+" is over six months in the future") {
			t.Errorf("%s: the reply is %s", way, reply)
		}
	}
	if added := c.upload("future_times=read", "responses.csv", log).Added; added != 1 {
		t.Errorf("a date that is meant added %d responses", added)
	}
}
