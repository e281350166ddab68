package api_test

import (
	"cmp"
	"crypto/sha1"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"cogdiag/host/internal/api"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/service"
	"cogdiag/host/internal/store/postgres/pgtest"
)

const (
	statements = maths + "/xapi/statements"
	verbs      = "http://adlnet.gov/expapi/verbs/"
	adaByMail  = `{"name": "Ada Orr", "mbox": "mailto:ada@example.org"}`
	question   = "https://lms.example.org/q/1"
)

func statementID(number int) string { return fmt.Sprintf("abcdef00-0000-4000-8000-%012d", number) }

// answered is a statement of a mark out of 4, given at a time of its own.
func answered(number int, actor string, mark int) string {
	return fmt.Sprintf(`{"id": %q, "actor": %s, "verb": {"id": %q}, "timestamp": %q,
		"object": {"id": %q, "definition": {
			"name": {"en-GB": "Q1"}, "description": {"de": "Wie viel?", "en": "How many?"}}},
		"result": {"score": {"raw": %d, "max": 4}, "response": "b"}}`,
		statementID(number), actor, verbs+"answered",
		time.Date(2026, time.October, 1, 9, number, 0, 0, time.UTC).Format(time.RFC3339), question, mark)
}

func voiding(number int) string {
	return fmt.Sprintf(`{"actor": {"mbox": "mailto:teacher@example.org"}, "verb": {"id": %q},
		"object": {"objectType": "StatementRef", "id": %q}}`, verbs+"voided", strings.ToUpper(statementID(number)))
}

func account(site, name string) string {
	return fmt.Sprintf(`{"account": {"homePage": %q, "name": %q}}`, site, name)
}

func hashed(address string) string {
	return fmt.Sprintf(`{"mbox_sha1sum": "%x"}`, sha1.Sum([]byte("mailto:"+address)))
}

func newRecordsServer(t testing.TB) *testServer {
	c := newTestServer(t)
	c.raw(put, maths, "", http.StatusOK)
	return c
}

func (c client) speakingXAPI() client { return c.with("X-Experience-API-Version", "1.0.3") }

func (c client) state(list ...string) []string {
	c.tb.Helper()
	return ask[[]string](c.speakingXAPI(), post, statements, "["+strings.Join(list, ",")+"]", http.StatusOK)
}

func (c client) responsesOf(student string) []service.StoredResponse {
	c.tb.Helper()
	path := maths + "/students/" + url.PathEscape(student) + "/responses"
	return ask[struct {
		Responses []service.StoredResponse `json:"responses"`
	}](c, get, path, "", http.StatusOK).Responses
}

// wantMarks compares every student's marks, written as "id:3,4 id:".
func (c client) wantMarks(after, want string) {
	c.tb.Helper()
	var students []string
	for _, student := range fetch[api.StudentPage](c, maths+"/students").Students {
		var marks []string
		for _, response := range c.responsesOf(student.ID) {
			marks = append(marks, fmt.Sprint(response.Mark.Score))
		}
		students = append(students, student.ID+":"+strings.Join(marks, ","))
	}
	if got := strings.Join(students, " "); got != want {
		c.tb.Errorf("after %s, the marks are\n%s\nwant\n%s", after, got, want)
	}
}

func TestAnAnsweredStatementIsAResponseAndTheRestAreCounted(t *testing.T) {
	c := newRecordsServer(t)
	like := func(number int, old, replacement string) string {
		return strings.Replace(answered(number, `{"mbox": "mailto:ben@example.org"}`, 4), old, replacement, 1)
	}
	ids := c.state(
		answered(1, adaByMail, 3),
		like(2, "answered", "experienced"),
		like(3, `"score": {"raw": 4, "max": 4}, `, ""),
		like(4, `"mbox"`, `"objectType": "Group", "mbox"`),
	)
	if !slices.Equal(ids, []string{statementID(1), statementID(2), statementID(3), statementID(4)}) {
		t.Errorf("got the ids %v", ids)
	}
	c.restart()
	c.state(answered(1, adaByMail, 3))
	c.wantMarks("a restart and a repeat", "ada@example.org:3")
	response := c.responsesOf("ada@example.org")[0]
	got := fmt.Sprintln(response.Exercise, response.Score, response.Event, response.Choice, response.Time)
	if want := fmt.Sprintln(question, 0.75, statementID(1), "b", "2026-10-01 09:01:00 +0000 UTC"); got != want {
		t.Errorf("got %swant %s", got, want)
	}
	summary := fetch[service.DatasetSummary](c.client, maths)
	if exercises := c.raw(get, maths+"/exercises", "", http.StatusOK); summary.Untagged != 1 ||
		!strings.Contains(exercises, `"How many?"`) {
		t.Errorf("the exercises are %s", exercises)
	}
	counts := fetch[service.StatementCounts](c.client, maths+"/xapi/extensions/counts")
	got = fmt.Sprint(counts.Received, counts.Verbs[verbs+"answered"], counts.Verbs[verbs+"experienced"],
		counts.Stored, counts.Repeated, counts.Unmarked, counts.Unattributable)
	if got != "5 4 1 1 1 1 1" {
		t.Errorf("the counts are %+v", counts)
	}
}

func TestAVoidedStatementStaysOutWhateverTheOrder(t *testing.T) {
	c := newRecordsServer(t)
	c.state(answered(1, adaByMail, 1), answered(2, adaByMail, 2), voiding(3), answered(4, adaByMail, 4), voiding(4))
	c.restart()
	voidings := c.state(voiding(1), answered(3, adaByMail, 3))
	c.wantMarks("voidings", "ada@example.org:2")
	c.state(answered(1, adaByMail, 1), answered(4, adaByMail, 4))
	c.state(strings.Replace(voiding(0), strings.ToUpper(statementID(0)), voidings[0], 1), answered(1, adaByMail, 1))
	c.wantMarks("repeats, and a voiding of a voiding", "ada@example.org:2")

	removal := fetch[api.ChangePage](c.client, maths+"/changes").Changes[0].ID
	c.raw(post, fmt.Sprint(maths, "/changes/", removal, "/undo"), "", http.StatusOK)
	c.state(voiding(1))
	if restored := c.responsesOf("ada@example.org"); len(restored) != 2 {
		t.Errorf("an undo leaves %+v", restored)
	}
}

func TestAStatementThatComesAgainChangesNothing(t *testing.T) {
	c := newRecordsServer(t)
	first := []string{answered(1, adaByMail, 1), answered(2, adaByMail, 2)}
	c.state(first...)
	for _, changed := range []string{answered(1, adaByMail, 4), answered(1, account("https://a.example", "5"), 1)} {
		c.speakingXAPI().raw(post, statements, "["+answered(3, adaByMail, 3)+","+changed+"]", http.StatusConflict)
	}
	c.wantMarks("conflicts", "ada@example.org:1,2")

	const responses = maths + "/students/ada@example.org/responses/"
	c.raw(patch, responses+"1", `{"score": 4, "max_score": 4}`, http.StatusOK)
	c.raw(remove, responses+"2", "", http.StatusNoContent)
	c.state(first...)
	c.wantMarks("a teacher's edits", "ada@example.org:4")
}

func withoutID(statement string) string { return strings.Replace(statement, `"id"`, `"version"`, 1) }

func TestAnAnswerWithNoIDIsKnownAgainByItsTime(t *testing.T) {
	c := newRecordsServer(t)
	one, two := withoutID(answered(1, adaByMail, 1)), withoutID(answered(2, adaByMail, 2))
	ids := c.state(one, two, two)
	if again := c.state(one, two, two); !slices.Equal(again, ids) {
		t.Errorf("the ids were %v, and are now %v", ids, again)
	}
	c.state(two)
	c.wantMarks("resends", "ada@example.org:1,2,2")

	c.raw(remove, maths+"/students/ada@example.org/responses/1", "", http.StatusNoContent)
	for _, id := range []string{ids[0], ids[2]} {
		c.state(strings.Replace(voiding(0), strings.ToUpper(statementID(0)), id, 1))
	}
	c.state(one, two, two)
	c.wantMarks("a removal and a voiding", "ada@example.org:2")

	undated := strings.Replace(withoutID(answered(3, adaByMail, 3)), `"timestamp"`, `"unread"`, 1)
	c.state(undated)
	c.state(undated, withoutID(answered(2, account("https://a.example", "5"), 2)))
	c.wantMarks("undated answers, and a classmate's", "5 at a.example:2 ada@example.org:2,3,3")

	c.raw(remove, maths+"/students/ada@example.org", "", http.StatusAccepted)
	c.await(ask[jobs.Job](c.client, post, "/v1/compactions", "", http.StatusAccepted).ID)
	file := string(pgtest.OnDisk(t, c.store))
	for _, id := range ids {
		if strings.Contains(file, id) {
			t.Errorf("the store's file still has %s, which is a hash of an erased student's answer", id)
		}
	}
}

func TestASiteThatMovesToHTTPSKeepsItsStudents(t *testing.T) {
	c := newRecordsServer(t)
	c.state(answered(1, account("http://a.example", "5"), 1), answered(2, account("http://a.example", "6"), 2))
	c.raw(remove, maths+"/students/"+url.PathEscape("6 at a.example"), "", http.StatusAccepted)
	c.state(answered(3, account("https://a.example", "5"), 3), answered(4, account("https://a.example", "6"), 4),
		answered(5, account("https://a.example", "7"), 1), answered(6, account("http://a.example", "7"), 2))
	c.wantMarks("the move", "5 at a.example:1,3 7 at a.example:1,2")
}

func TestAMergeDoesNotTakeAnAccountsIDForAName(t *testing.T) {
	c := newRecordsServer(t)
	c.raw(patch, maths, `{"students": [{"id": "s1"}, {"id": "s2", "name": "Ben Orr"}]}`, http.StatusOK)
	c.state(answered(1, account("https://a.example", "5"), 1), answered(2, account("https://a.example", "6"), 2))
	c.upload("", "quiz.csv", "Name,Q1,Q2\n5 at a.example,1,0\n")
	c.wantMarks("a sheet with such an id", "5 at a.example:1,1,0 6 at a.example:2 s1: s2:")
	for _, test := range []struct{ kept, other, name string }{
		{"s1", "5 at a.example", ""},
		{"6 at a.example", "s2", "Ben Orr"},
	} {
		path := maths + "/students/" + url.PathEscape(test.kept) + "/merge"
		merging := ask[service.Merging](c.client, post, path, `{"student": "`+test.other+`"}`, http.StatusOK)
		if merging.Student.Name != test.name {
			t.Errorf("%s is called %q, want %q", test.kept, merging.Student.Name, test.name)
		}
	}
}

func TestAStatementOfAnAnswerThatCameAnotherWayIsNoFurtherAttempt(t *testing.T) {
	c := newRecordsServer(t)
	c.state(answered(1, adaByMail, 1))
	c.raw(post, maths+"/responses", batch(`{"student": "ada@example.org", "exercise": "`+question+
		`", "score": 2, "max_score": 4, "time": "2026-10-01T09:02:00Z"}`), http.StatusOK)
	c.state(answered(2, adaByMail, 3))
	c.wantMarks("a batch and its statement", "ada@example.org:1,3")
	c.state(voiding(2))
	c.wantMarks("its voiding", "ada@example.org:1")
}

func TestActorsAreOneStudentOnlyWithinTheirSource(t *testing.T) {
	c := newRecordsServer(t)
	c.raw(patch, maths, `{"students": [{"id": "5"}, {"id": "5 at b.example"},
		{"id": "cy", "aliases": [{"source": "email", "id": "cy@example.org"}]}]}`, http.StatusOK)
	c.state(
		answered(1, account("https://a.example", "5"), 1), answered(2, account("https://A.example:443/", "5"), 2),
		answered(3, account("https://b.example", "5"), 3), answered(4, `{"openid": "https://c.example/5"}`, 4),
		answered(5, hashed("Ada@example.org"), 0), answered(6, `{"mbox": "mailto:Ada@Example.org"}`, 1),
		answered(7, hashed("cy@example.org"), 2),
	)
	c.raw(patch, maths, `{"students": [{"id": "di", "aliases": [{"source": "https://a.example", "id": "6"}]}]}`,
		http.StatusOK)
	c.state(answered(8, adaByMail, 2), answered(9, account("https://a.example", "6"), 3))
	c.wantMarks("the first statements", "5: 5 at a.example:1,2 5 at b.example: 5 at b.example (b.example):3 "+
		"Ada@Example.org:0,1,2 cy:2 di:3 https://c.example/5 at c.example:4")

	c.raw(post, maths+"/students/5/merge", `{"student": "5 at a.example"}`, http.StatusOK)
	c.state(answered(1, account("https://a.example", "5"), 1), answered(10, account("https://a.example", "5"), 4))
	if merged := c.responsesOf("5"); len(merged) != 3 {
		t.Errorf("after a merge, the student has %+v", merged)
	}
}

func TestChildrenWhoShareAMailboxAreToldApartByName(t *testing.T) {
	c := newRecordsServer(t)
	addChild := func(id, name string) {
		c.raw(patch, maths, fmt.Sprintf(`{"students": [{"id": %q, "name": %q,
			"aliases": [{"source": "email", "id": "home@example.org"}]}]}`, id, name), http.StatusOK)
	}
	named := func(name string) string { return `{"name": "` + name + `", "mbox": "mailto:home@example.org"}` }
	addChild("1", "Ada Orr")
	c.state(answered(1, named("Ada Orr"), 1))
	addChild("2", "Ben Orr")
	c.state(answered(2, named("Ben Orr"), 2))
	c.state(answered(3, named("Orr, Ada"), 3), answered(4, named("B"), 4), answered(5, named("B"), 0))
	c.wantMarks("their statements", "1:1,3 2:2 B home@example.org at shared:4,0")
	c.raw(remove, maths+"/students/1", "", http.StatusAccepted)
	c.state(answered(6, named("Ada Orr"), 1), answered(7, named("Ben Orr"), 3))
	c.wantMarks("an erasure", "2:2,3 B home@example.org at shared:4,0")
}

func TestNoStatementBringsAnErasedStudentBack(t *testing.T) {
	c := newRecordsServer(t)
	first := []string{
		answered(1, adaByMail, 1), answered(2, account("https://a.example", "5"), 2),
		answered(3, hashed("cy@example.org"), 3),
	}
	c.state(first...)
	for _, student := range fetch[api.StudentPage](c.client, maths+"/students").Students {
		c.raw(remove, maths+"/students/"+url.PathEscape(student.ID), "", http.StatusAccepted)
	}
	c.state(first...)
	c.state(answered(4, hashed("ada@example.org"), 1), answered(5, `{"mbox": "mailto:cy@example.org"}`, 1),
		answered(6, account("https://b.example", "5"), 4))
	c.wantMarks("erasures", "5 at b.example:4")
	c.await(ask[jobs.Job](c.client, post, "/v1/compactions", "", http.StatusAccepted).ID)
	file := string(pgtest.OnDisk(t, c.store))
	for _, trace := range []string{"ada@", "Ada Orr", "a.example", hashed("ada@example.org")[18:58]} {
		if strings.Contains(file, trace) {
			t.Errorf("the store's file still has %s", trace)
		}
	}
}

// TestStatementsComeAsClientsSendThem has the requests of standard clients, and of a record store that forwards.
func TestStatementsComeAsClientsSendThem(t *testing.T) {
	c := newRecordsServer(t)
	const withID = statements + "?statementId="
	one := answered(1, adaByMail, 1)
	unnamed := func(number int) string { return withoutID(answered(number, adaByMail, 2)) }
	attached := "--a=b\r\nContent-Type: application/json\r\n\r\n" + answered(5, adaByMail, 3) +
		"\r\n--a=b\r\nContent-Transfer-Encoding: binary\r\n\r\nan essay\r\n--a=b--\r\n"
	for _, test := range []struct {
		name, method, path, body             string
		version, contentType, user, password string
		status                               int
		says                                 string
	}{
		{name: "one statement", body: one, version: "1.0", status: 200, says: `["` + statementID(1)},
		{name: "a key as the user's name", body: one, user: key, status: 200},
		{name: "no id", body: unnamed(2), version: "1.0.0", status: 200},
		{name: "a put", method: put, path: withID + statementID(3), body: unnamed(3), version: "1.0.3", status: 204},
		{name: "a forwarded put", method: put, body: answered(4, adaByMail, 4), status: 204},
		{name: "attachments", body: attached, contentType: `multipart/mixed; boundary="a=b"`, status: 200},
		{name: "an unquoted boundary", body: attached, contentType: "multipart/mixed; boundary=a=b", status: 200},
		{name: "a lost boundary", body: attached, contentType: "application/octet-stream", version: "1.0.3",
			status: 200},
		{name: "a doubled slash", path: maths + "/xapi//statements", body: one, status: 200},
		{name: "an empty list", body: "[]", status: 200, says: "[]"},
		{name: "about", method: get, path: maths + "/xapi/about", user: "nobody", version: "9",
			status: 200, says: "1.0.3"},

		{name: "a wrong key", body: one, user: key, password: "wrong", status: 401},
		{name: "a key elsewhere", method: get, path: maths + "/xapi/extensions/counts", status: 401},
		{name: "a form", body: one, contentType: "text/plain", status: 400, says: "statement_type_unknown"},
		{name: "an old version", body: one, version: "0.95", status: 400, says: "xapi_version_unknown"},
		{name: "a later version", body: one, version: "1.1.0", status: 400},
		{name: "another id", method: put, path: withID + statementID(9), body: one, status: 400, says: "id_differs"},
		{name: "a malformed id", method: put, path: withID + "9", body: one, status: 400, says: "query.statementId"},
		{name: "a list to put", method: put, body: "[" + one + "]", status: 400},
		{name: "nothing", status: 400, says: "statements_missing"},
		{name: "half a list", body: "[" + answered(6, adaByMail, 1) + ",", status: 400, says: "json_malformed"},
		{name: "half a part", body: attached[:99], contentType: "multipart/mixed; boundary=a=b", status: 400},
		{name: "a fault", body: "[" + answered(6, adaByMail, 1) + "," + answered(7, adaByMail, 5) + "]", status: 400,
			says: `"body[1].result.score.raw"`},
		{name: "a wrong type", body: `[{"result": {"success": "true"}}]`, status: 400,
			says: `"body[0].result.success"`},
		{name: "no dataset", path: "/v1/datasets/art/xapi/statements", body: one, status: 404},
		{name: "a query", method: get, status: 405, says: "not a full record store"},
		{name: "a document", method: put, path: maths + "/xapi/activities/state", status: 404,
			says: "not_a_record_store"},
	} {
		method, address := cmp.Or(test.method, post), c.url+cmp.Or(test.path, statements)
		request := must(http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(test.body)))
		request.Header.Set("Content-Type", cmp.Or(test.contentType, "application/json; charset=utf-8"))
		if request.SetBasicAuth("anyone", key); test.user != "" {
			request.SetBasicAuth(test.user, test.password)
		}
		if test.version != "" {
			request.Header.Set("X-Experience-API-Version", test.version)
		}
		response, err := http.DefaultClient.Do(request)
		must(0, err)
		body := string(must(io.ReadAll(response.Body)))
		must(0, response.Body.Close())
		version := response.Header.Get("X-Experience-API-Version")
		if response.StatusCode != test.status || !strings.Contains(body, test.says) || version != "1.0.3" {
			t.Errorf("%s: got %d in version %q: %s", test.name, response.StatusCode, version, body)
		}
	}
	c.wantMarks("all these", "ada@example.org:1,2,2,4,3")
}
