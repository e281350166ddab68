package api_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"cogdiag/host/internal/service"
)

// serverWithoutSam has had a class's quiz, and has erased Sam Lee.
func serverWithoutSam(t *testing.T) *testServer {
	c := newTestServer(t)
	c.upload("", "week1.csv", gradebook(1, "7a", class7a))
	c.raw(remove, student("Sam Lee"), "", http.StatusAccepted)
	return c
}

func TestAResentBatchLeavesAnErasedStudentOut(t *testing.T) {
	c := serverWithoutSam(t)
	answers := batch(answer("Sam Lee", "Q1", 1), answer("newcomer", "Q1", 1), answer("Sam Lee", "Q2", 0))
	receipt := ask[service.Receipt](c.client, post, maths+"/responses", answers, http.StatusOK)
	if receipt.Added != 1 || receipt.OfErased != 2 || len(receipt.Warnings) != 1 ||
		!slices.Equal(receipt.IDs, []int64{0, receipt.FirstID + 1, 0}) {
		t.Errorf("the receipt is %+v", receipt)
	}
	c.raw(post, maths+"/responses", batch(answer("Sam Lee", "Q1", 1)), http.StatusOK)
	c.raw(get, student("Sam Lee"), "", http.StatusNotFound)
	trail := c.raw(get, "/v1/audit", "", http.StatusOK)
	if !strings.Contains(trail, "erased students left out: 2") || strings.Contains(trail, "Sam") {
		t.Errorf("the audit trail is %s", trail)
	}
}

func TestAResentClassListLeavesAnErasedStudentOutUntilTheyAreReadmitted(t *testing.T) {
	c := serverWithoutSam(t)
	summary := c.raw(patch, maths, `{"students": [{"id": "Sam Lee"}, {"id": "newcomer"}]}`, http.StatusOK)
	if !strings.Contains(summary, "one who was erased: 1") {
		t.Errorf("the edit gave %s", summary)
	}
	c.raw(get, student("newcomer"), "", http.StatusOK)
	c.raw(get, student("Sam Lee"), "", http.StatusNotFound)

	c.raw(patch, maths, `{"students": [{"id": "Sam Lee", "readmit": true}]}`, http.StatusOK)
	answers := batch(answer("Sam Lee", "Q1", 1))
	if receipt := ask[service.Receipt](c.client, post, maths+"/responses", answers, http.StatusOK); receipt.Added != 1 {
		t.Errorf("after their return, the receipt is %+v", receipt)
	}
}

func TestAnOldFileStillAsksAboutANamesakeOfAnErasedStudent(t *testing.T) {
	for name, file := range map[string]struct {
		text  string
		marks int
	}{
		"week1.csv":     {gradebook(1, "7a", class7a), 6},
		"responses.csv": {"student,exercise,score,time\n4711,Q2,1,2026-09-01T09:00:00Z\n", 1},
	} {
		c := serverWithoutSam(t)
		namesake := `{"students": [{"id": "4711", "name": "Sam Lee", "groups": ["7a"]}]}`
		summary := c.raw(patch, maths, namesake, http.StatusOK)
		if !strings.Contains(summary, "are now stored: 1") {
			t.Errorf("adding a namesake gave %s", summary)
		}
		if question := c.asked("", name, file.text); question.Kind != "erased" {
			t.Errorf("%s asks %+v", name, question)
		}
		if added := c.upload("answer=erased=skip", name, file.text).Added; added != 0 {
			t.Errorf("leaving them out of %s added %d responses", name, added)
		}
		if added := c.upload("answer=erased=add", name, file.text).Added; added != file.marks {
			t.Errorf("agreeing to %s added %d responses, and not %d", name, added, file.marks)
		}
		c.upload("", name, file.text) // The answer is needed once.
	}
}

func TestAnErasureReachesAFileThatIsNamedAfterTheStudent(t *testing.T) {
	c := newTestServer(t)
	week1 := gradebook(1, "7a", class7a)
	c.upload("", "week1.csv", week1)
	for mark, name := range []string{"LEE_sam regraded.csv", "week1-SamLee.csv"} {
		c.upload("", name, strings.Replace(week1, "Sam Lee,7a,3", fmt.Sprint("Sam Lee,7a,", mark), 1))
	}
	c.upload("quizzes=separate", "For Sam.csv", gradebook(2, "7a", class7a))

	reply := c.raw(remove, student("Sam Lee"), "", http.StatusAccepted)
	if strings.Count(reply, "may be named after the student") != 1 {
		t.Errorf("the erasure's reply is %s", reply)
	}
	listed := strings.ToLower(c.raw(get, maths+"/changes", "", http.StatusOK))
	if strings.Contains(listed, "sam") || strings.Contains(listed, "lee") || !strings.Contains(listed, "week1.csv") {
		t.Errorf("the changes are %s", listed)
	}
}
