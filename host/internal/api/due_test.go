package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestAnExerciseFallsDueWhileAStudentIsAway(t *testing.T) {
	c, data := trainedServer(t)
	exercise := data.Exercises[0].ID
	for id, daysAgo := range map[string]int{"here": 0, "away": 5} {
		when := time.Now().AddDate(0, 0, -daysAgo).Format(time.RFC3339)
		miss := fmt.Sprintf(`{"student": %q, "exercise": %q, "score": 0, "time": %q}`, id, exercise, when)
		c.raw(post, maths+"/responses", batch(miss), http.StatusOK)
		next := c.raw(get, student(id)+"/next?exercise="+exercise, "", http.StatusOK)
		if isDue := strings.Contains(next, `"again":true`); isDue != (daysAgo > 0) {
			t.Errorf("%d days after a miss, the next exercises are %s", daysAgo, next)
		}
	}
}
