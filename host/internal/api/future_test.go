package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestAnAnswerFarInTheFutureIsStoredAndPointedOut(t *testing.T) {
	c := newTestServer(t)
	c.upload("", "week1.csv", gradebook(1, "7a", class7a))
	// A clock that is a little out, or a zone far to the east, is no fault.
	for days, isPointedOut := range map[int]bool{2: false, 60: true} {
		date := time.Now().AddDate(0, 0, days).Format(time.DateOnly)
		answer := fmt.Sprintf(`{"student": "kim", "exercise": "Q1", "score": 1, "time": %q}`, date)
		sender, body := c.form("responses.csv", fmt.Sprintf("student,exercise,score,time\nlou%d,Q1,1,%s\n", days, date))
		for _, reply := range []string{
			c.raw(post, maths+"/responses", batch(answer), http.StatusOK),
			sender.raw(post, maths+"/files", body, http.StatusOK),
		} {
			if strings.Contains(reply, "in the future") != isPointedOut {
				t.Errorf("%d days ahead: the reply is %s", days, reply)
			}
		}
	}
}
