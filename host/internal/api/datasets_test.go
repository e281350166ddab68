package api_test

import (
	"archive/zip"
	"bufio"
	"bytes"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"cogdiag/host/internal/api"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/service"
	"cogdiag/host/internal/store/postgres/pgtest"
	"cogdiag/host/internal/store/stores"
)

func (c client) export() *dataset.Dataset {
	c.tb.Helper()
	archive := c.raw(get, maths+"/files", "", http.StatusOK)
	data, _, err := ingest.Read(must(zip.NewReader(strings.NewReader(archive), int64(len(archive)))), ingest.Options{})
	return must(data, err)
}

func TestAnUploadComesBackAndAddsOnlyWhatIsNew(t *testing.T) {
	c, data := newTestServer(t), term()
	if dry := c.uploadDataset(maths+"/files?dry_run=true", data); dry.Added != data.Responses.Len() {
		t.Errorf("a dry run read %+v", dry)
	}
	c.raw(get, maths, "", http.StatusNotFound)
	c.uploadDataset(maths+"/files", data)
	if again := c.uploadDataset(maths+"/files", data); again.Added != 0 || len(again.Notes) == 0 {
		t.Errorf("the same files again gave %+v", again)
	}
	c.restart()
	if !reflect.DeepEqual(c.export(), data) {
		t.Error("the export differs from the upload")
	}

	twoMore := "student,exercise,score\n" + data.Students[0].ID + ",e01,0.5\nlate,e02,1\n"
	sender, body := c.form(`C:\marks\responses.csv`, twoMore)
	if more := ask[service.Reading](sender, post, maths+"/files", body, http.StatusOK); more.Added != 2 {
		t.Errorf("responses alone gave %+v", more)
	}
	after := c.export()
	isAsBefore := func(s dataset.Student) bool { return reflect.DeepEqual(s, data.Students[0]) }
	if !reflect.DeepEqual(after.Exercises, data.Exercises) || !slices.ContainsFunc(after.Students, isAsBefore) {
		t.Error("a file of responses changed what it did not mention")
	}
	c.uploadDataset(maths+"/files?replace=true", data)
	if !reflect.DeepEqual(c.export(), data) {
		t.Error("a replacement kept something")
	}
}

func TestABankMayComeBeforeAnyAnswer(t *testing.T) {
	c := newTestServer(t)
	sender, body := c.form("exercises.csv", "exercise,concepts\nq,sums\n")
	sender.raw(post, maths+"/files", body, http.StatusOK)
	c.raw(post, maths+"/responses", batch(answer("s", "q", 1)), http.StatusOK)
	sender.raw(post, maths+"/files?replace=true", body, http.StatusUnprocessableEntity)
	sender, body = c.form("notes.pdf", "nothing")
	sender.raw(post, maths+"/files", body, http.StatusUnprocessableEntity)
}

func TestABadUploadChangesNothing(t *testing.T) {
	c := newTestServer(t)
	c.uploadDataset(maths+"/files", term())
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	must(archive.CreateRaw(&zip.FileHeader{Name: "responses.csv", Method: zip.Deflate, UncompressedSize64: 1 << 40}))
	must(0, archive.Close())
	before := c.size()
	for _, bad := range []struct {
		files  []string
		status int
		says   string
	}{
		{[]string{"responses.csv", "student,exercise,score\na,e01,1\nb,e01,many\n"}, 422, "responses.csv"},
		{
			[]string{"responses.csv", "student,exercise,score,time\na,e01,1," + pastYear9999 + "\n"},
			422, "after the year",
		},
		{[]string{"a/responses.csv", "", "b/responses.csv", ""}, 422, "two are named"},
		{[]string{"..", ""}, 422, "file name"},
		{[]string{"term.zip", "no archive"}, 422, "term.zip"},
		{[]string{"term.zip", bomb.String()}, 413, "unpacked"},
		{nil, 422, "none"},
	} {
		sender, body := c.form(bad.files...)
		problem := ask[huma.ErrorModel](sender, post, maths+"/files", body, bad.status)
		if !strings.Contains(problem.Detail, bad.says) {
			t.Errorf("got %q, want it to say %q", problem.Detail, bad.says)
		}
	}
	c.raw(post, maths+"/files", "{}", http.StatusUnsupportedMediaType)
	if after := c.size(); after != before {
		t.Errorf("the dataset went from %+v to %+v", before, after)
	}
}

func TestAnUploadThatIsTooLongDoesNotWaitItsTurnToBeRefused(t *testing.T) {
	c := newTestServer(t)
	announce := func(length int) (status string) {
		conn := must(new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(c.url, "http://")))
		t.Cleanup(func() { _ = conn.Close() })
		must(0, conn.SetDeadline(time.Now().Add(time.Minute)))
		must(fmt.Fprintf(conn, "POST %s/files HTTP/1.1\r\nHost: school\r\nAuthorization: Bearer %s\r\n"+
			"Content-Type: application/zip\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", maths, key, length))
		return must(bufio.NewReader(conn).ReadString('\n'))
	}
	for range 3 {
		if status := announce(1); !strings.Contains(status, "100") {
			t.Fatalf("an upload that takes a turn got %s", status)
		}
	}
	if status := announce(1 << 30); !strings.Contains(status, "413") {
		t.Errorf("an upload that is too long got %s", status)
	}
}

func TestAChangeIsTakenWholeOrRefusedByRowAndField(t *testing.T) {
	c := newTestServer(t)
	c.uploadDataset(maths+"/files", term())
	good, before := answer("new", "e01", 1), c.export()
	var chain []string
	for depth := range dataset.MaxDepth + 1 {
		chain = append(chain, fmt.Sprintf(`{"id": "d%d", "parent": "d%d"}`, depth, depth+1))
	}
	for _, bad := range [][4]string{
		{post, "/responses", batch(good, answer("a", "other", 1)), "body.responses[1].exercise"},
		{post, "/responses", batch(good, answer("", "e01", 1)), "body.responses[1].student"},
		{post, "/responses", batch(good, answer("a", "e01", 2)), "body.responses[1].score"},
		{post, "/responses", batch(good, answerAt(`"soon"`)), "body.responses[1].time"},
		{post, "/responses", batch(good, answerAt(`[]`)), "body.responses[1].time"},
		{post, "/responses", batch(good, answerAt(`"`+pastYear9999+`"`)), "body.responses[1].time"},
		{
			patch, "/students/" + before.Students[0].ID + "/responses/1",
			`{"score": 1, "time": "` + pastYear9999 + `"}`, "body.time",
		},
		{get, "/students/a/next?target=NaN", "", "query.target"},
		{get, "/concepts/c1/needs?below=NaN", "", "query.below"},
		{post, "/responses", batch(), "body.responses"},
		{patch, "", `{"students": [{"id": "new"}, {"id": "b", "groups": ["7a|7b"]}]}`, "body.students[1].groups"},
		{
			patch, "", `{"students": [{"id": "new"}], "exercises": [{"id": "e01", "kind": "essay"}]}`,
			"body.exercises[0].kind",
		},
		{
			patch, "",
			`{"students": [{"id": "new"}], "concepts": [{"id": "c1", "parent": "c2"}, {"id": "c2", "parent": "c1"}]}`,
			"body.concepts",
		},
		{patch, "", `{"concepts": [` + strings.Join(chain, ",") + `]}`, "body.concepts"},
		{post, "/trainings", `{"model": "factors", "settings": {"rank": 0}}`, "body.settings.rank"},
		{post, "/trainings", `{"model": "other"}`, "body.model"},
		{post, "/evaluations", `{"models": [{"model": "factors"}], "scenarios": ["other"]}`, "body.scenarios"},
		{get, "/students?groups=7a", "", "query.groups"},
		{get, "/students?group=7c", "", "query.group"},
		{get, "/diagnoses?student=", "", "query.student"},
		{get, "/diagnoses?student", "", "query.student"},
		{get, "/diagnoses.csv?group=&group=7a", "", "query.group"},
		{get, "/summary?since=", "", "query.since"},
		{get, "/summary?model=maths&model=art", "", "query.model"},
		{post, "/files?dry_run=", "", "query.dry_run"},
		{get, "/exercises?concept=other", "", "query.concept"},
		{get, "/difficulties?concept=other", "", "query.concept"},
		{get, "/students/" + before.Students[0].ID + "/responses?concept=other", "", "query.concept"},
	} {
		problem := ask[huma.ErrorModel](c.client, bad[0], maths+bad[1], bad[2], http.StatusUnprocessableEntity)
		if len(problem.Errors) != 1 || problem.Errors[0].Location != bad[3] {
			t.Errorf("%s %s: got %q, want a problem at %s", bad[1], bad[2], problem.Detail, bad[3])
		}
	}
	for _, undecodable := range []string{"group=100%", "group=7a;7b"} {
		c.raw(get, maths+"/students?"+undecodable, "", http.StatusBadRequest)
	}
	for _, blankID := range []string{"/students/", "/exercises/", "/concepts/", "/"} {
		c.raw(remove, maths+blankID, "", http.StatusNotFound)
	}
	c.with("Idempotency-Key", "").raw(post, maths+"/responses", batch(good), http.StatusUnprocessableEntity)
	if !reflect.DeepEqual(c.export(), before) {
		t.Error("a refused change left something")
	}
}

// pastYear9999 is in the year 10000 in UTC.
const pastYear9999 = "9999-12-31T23:59:59-23:00"

// answerAt returns a response whose time is this JSON value.
func answerAt(time string) string {
	return `{"student": "a", "exercise": "e01", "score": 1, "time": ` + time + `}`
}

func TestAnEditKeepsWhatItLeavesOut(t *testing.T) {
	c := newTestServer(t)
	c.raw(put, maths, "", http.StatusOK)
	c.raw(patch, maths, `{
		"exercises": [{"id": "q", "text": "Add.", "concepts": ["a", "b"]}, {"id": "spare"}],
		"concepts": [{"id": "a", "name": "Sums"}],
		"students": [{"id": "s", "name": "Sam", "groups": ["7a"]}]}`, http.StatusOK)
	c.raw(patch, maths, `{
		"exercises": [{"id": "q", "concepts": ["a"]}],
		"concepts": [{"id": "a", "parent": "number"}],
		"students": [{"id": "s", "groups": ["7b"]}]}`, http.StatusOK)
	c.raw(put, maths, "", http.StatusOK)
	c.raw(post, maths+"/responses", batch(answer("s", "q", 1)), http.StatusOK)
	if untagged := fetch[api.ExercisePage](c.client, maths+"/exercises?untagged=true"); untagged.Total != 1 {
		t.Errorf("the untagged are %+v", untagged)
	}
	deletions := map[string]int{
		"/concepts/a": 409, "/concepts/number": 409, "/concepts/b": 204, "/exercises/q": 409, "/exercises/spare": 204,
	}
	for path, status := range deletions {
		c.raw(remove, maths+path, "", status)
	}
	data := c.export()
	groups := fetch[service.DatasetSummary](c.client, maths).Groups
	exercise := data.Exercises[0]
	got := fmt.Sprintln(data.Students, exercise.Text, exercise.Concepts, len(data.Exercises), data.Concepts, groups)
	if want := "[{s Sam [7b] []}] Add. [a] 1 [{a Sums number} {number  }] [{7b 1}]\n"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestResponsesAreStoredOnceAndCanBeCorrected(t *testing.T) {
	c := newTestServer(t)
	c.uploadDataset(maths+"/files", term())
	const id = "a/b 100%+é?"
	path := maths + "/students/" + url.PathEscape(id) + "/responses"
	var answers []string
	spellings := []string{`"2026-05-04T11:30:00+02:00"`, `"2026-05-04 09:30"`, `1777887000`, `"1777887000000"`}
	for _, when := range spellings {
		const form = `{"student": %q, "exercise": "e01", "score": 1, "max_score": 4, "time": %s}`
		answers = append(answers, fmt.Sprintf(form, id, when))
	}
	send := func() service.Receipt {
		sender := c.with("Idempotency-Key", "monday")
		return ask[service.Receipt](sender, post, maths+"/responses", batch(answers...), http.StatusOK)
	}
	first := send()
	c.restart()
	again := send()
	if first.Repeated || !again.Repeated || again.FirstID != first.FirstID {
		t.Errorf("got %+v and then %+v", first, again)
	}
	c.with("Idempotency-Key", "monday").raw(post, maths+"/responses", batch(answers[0]), http.StatusConflict)

	c.raw(patch, fmt.Sprint(path, "/", first.FirstID+1), `{"score": 4, "max_score": 4}`, http.StatusOK)
	c.raw(remove, fmt.Sprint(path, "/", first.FirstID+2), "", http.StatusNoContent)
	c.raw(remove, path+"/1", "", http.StatusNotFound) // It is another student's.
	var got string
	for after, more := "", true; more; more = after != "" {
		page := fetch[api.ResponsePage](c.client, path+"?limit=2&after="+after)
		for _, response := range page.Responses {
			got += fmt.Sprint(response.ID-first.FirstID, response.Score, response.Time.Format(" Jan 2 15:04; "))
		}
		after = page.Next
	}
	const want = "0 0.25 May 4 09:30; 1 1 May 4 09:30; 3 0.25 May 4 09:30; "
	if got != want || c.size().Responses != term().Responses.Len()+3 {
		t.Errorf("got %s and %+v, want %s", got, c.size(), want)
	}
}

func TestAnErasedStudentIsGoneFromEveryByte(t *testing.T) {
	const id, name, group = "erase-me-4711", "Pupil Forgotten", "only-this-pupil"
	c, data := newTestServer(t), term()
	data.Students[0] = dataset.Student{ID: id, Name: name, Groups: []string{group}}
	c.uploadDataset(maths+"/files", data)
	c.train(quickly)
	student := maths + "/students/" + id
	c.with("Idempotency-Key", "for "+id).raw(post, maths+"/responses", batch(answer(id, "e01", 1)), http.StatusOK)
	c.raw(get, student+"/diagnosis", "", http.StatusOK)
	c.raw(get, maths+"/diagnoses?student="+id+"&concept=other", "", http.StatusUnprocessableEntity)
	c.raw(get, "/v1/"+id, "", http.StatusNotFound)
	onDisk := func(location string) string { return string(pgtest.OnDisk(t, location)) }
	if !strings.Contains(onDisk(c.store), id) {
		t.Fatal("the search does not find a student who is there")
	}

	erasure := ask[service.Erasure](c.client, remove, student, "", http.StatusAccepted)
	c.raw(get, student, "", http.StatusNotFound)
	restored := pgtest.Location(t)
	must(0, stores.Restore(t.Context(), restored, strings.NewReader(c.raw(get, "/v1/backup", "", http.StatusOK))))
	if job := c.await(erasure.Job); job.State != jobs.Succeeded {
		t.Fatalf("the compaction ended as %+v", job)
	}
	for place, content := range map[string]string{
		"store":   onDisk(c.store),
		"backup":  onDisk(restored),
		"log":     string(must(os.ReadFile(c.log))),
		"metrics": c.raw(get, "/metrics", "", http.StatusOK),
	} {
		for _, secret := range []string{id, name, group, key} {
			if strings.Contains(content, secret) {
				t.Errorf("the %s has %q", place, secret)
			}
		}
	}

	c.raw(post, maths+"/responses", batch(answer("after", "e01", 1)), http.StatusOK)
	c.restart()
	if size := c.size(); size.Students != 40 || size.Responses != 39*18+1 {
		t.Errorf("after the compaction there are %+v", size)
	}
	var actions []string
	for _, event := range fetch[api.EventPage](c.client, "/v1/audit").Events {
		actions = append(actions, event.Action)
	}
	want := "upload-files start-job add-version promote-version append-responses " +
		"erase-student start-job back-up append-responses"
	if got := strings.Join(actions, " "); got != want {
		t.Errorf("the audit trail is %s", got)
	}
	c.restartOn(restored)
	if page := c.diagnosis(maths + "/diagnoses"); page.Total != 39 {
		t.Errorf("the restored store diagnoses %d students", page.Total)
	}
}
