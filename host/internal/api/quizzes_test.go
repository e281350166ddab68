package api_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"cogdiag/host/internal/api"
	"cogdiag/host/internal/change"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/service"
	"cogdiag/host/internal/store/postgres/pgtest"
)

var (
	class7a = strings.Split("Sam Lee,Ada Orr,Ben Okafor,Cleo Marsh,Dev Patel,Eve Novak,Finn Doyle,Gia Russo", ",")
	class7b = strings.Split(
		"Sam Lee,Hana Sato,Ivo Brandt,Jo Whitaker,Kofi Mensah,Lena Fischer,Milo Grant,Nia Evans",
		",",
	)
)

// gradebook returns a class's marks out of 4 on six questions. Those of the first pupil start with 3.
func gradebook(seed uint64, class string, pupils []string) string {
	random := rand.New(rand.NewPCG(seed, 0))
	text := "Name,Class,Q1,Q2,Q3,Q4,Q5,Q6\nOut of,,4,4,4,4,4,4\n"
	for i, pupil := range pupils {
		text += pupil + "," + class
		for question := range 6 {
			mark := random.IntN(5)
			if i+question == 0 {
				mark = 3
			}
			text += fmt.Sprint(",", mark)
		}
		text += "\n"
	}
	return text
}

func (c client) upload(query string, files ...string) service.Reading {
	c.tb.Helper()
	sender, body := c.form(files...)
	return ask[service.Reading](sender, post, maths+"/files?untagged=true&"+query, body, http.StatusOK)
}

// asked returns the first question of an upload that is refused.
func (c client) asked(query string, files ...string) change.Question {
	c.tb.Helper()
	sender, body := c.form(files...)
	path := maths + "/files?untagged=true&" + query
	return ask[api.ErrorModel](sender, post, path, body, http.StatusUnprocessableEntity).Questions[0]
}

func (c client) undo(id int) service.Undoing {
	c.tb.Helper()
	return ask[service.Undoing](c, post, fmt.Sprint(maths, "/changes/", id, "/undo"), "", http.StatusOK)
}

func (c client) changes() []service.StoredChange {
	c.tb.Helper()
	return fetch[api.ChangePage](c, maths+"/changes").Changes
}

// exported returns the files of the export, end to end.
func (c client) exported() string {
	c.tb.Helper()
	packed := c.raw(get, maths+"/files", "", http.StatusOK)
	var text strings.Builder
	for _, file := range must(zip.NewReader(strings.NewReader(packed), int64(len(packed)))).File {
		text.WriteString("-- " + file.Name + "\n")
		must(io.Copy(&text, must(file.Open())))
	}
	return text.String()
}

func student(id string) string { return maths + "/students/" + url.PathEscape(id) }

func TestEveryKindOfChangeIsUndoneInTurn(t *testing.T) {
	c := newTestServer(t)
	c.raw(put, maths, "", http.StatusOK)
	week1, week2 := gradebook(1, "7a", class7a), gradebook(2, "7a", class7a)
	steps := []func(){
		func() { c.upload("", "students.csv", "student,groups\nAda Orr,7a\nOli Quinn,7a\n") },
		func() { c.upload("", "week1.csv", week1, "exercises.csv", "exercise,concepts\nQ1,add\nQ2,take\n") },
		func() { c.upload("answer=date=2026-09-21", "week2.csv", week2) },
		func() { c.upload("answer=student=new", "week1 7b.csv", gradebook(3, "7b", class7b)) },
		func() { c.upload("", "again.csv", strings.Replace(week1, "Sam Lee,7a,3", "Sam Lee,7a,1", 1)) },
		func() { c.upload("", "x.csv", strings.Replace(week2, "Sam Lee,7a,3", "Sam Lee,7a,absent", 1)) },
		func() {
			c.upload("answer=older=keep", "x.csv", strings.Replace(week1, "4,4,4,4,4,4", "4,4,4,4,4,5", 1))
		},
		func() {
			c.raw(patch, student("Ada Orr")+"/responses/1", `{"score": 0.5, "max_score": 4}`, http.StatusOK)
		},
		func() { c.raw(remove, student("Ada Orr")+"/responses/2", "", http.StatusNoContent) },
		func() {
			c.raw(patch, maths, `{"students": [{"id": "Ada Orr", "name": "Ada King", "groups": ["7c"]}],
				"exercises": [{"id": "Q1", "concepts": ["ratio"]}],
				"concepts": [{"id": "add", "name": "Adding"}]}`, http.StatusOK)
		},
		func() {
			c.raw(
				patch,
				maths+"/quizzes/week1",
				`{"name": "Sums", "sittings": [{"id": "week1@1", "date": "2026-09-14"}]}`,
				http.StatusOK,
			)
		},
		func() { c.raw(post, student("Sam Lee")+"/merge", `{"student": "Sam Lee (7b)"}`, http.StatusOK) },
		func() { c.raw(remove, maths+"/quizzes/week1?sitting=week1@2", "", http.StatusOK) },
		func() { c.raw(remove, maths+"/quizzes/week1", "", http.StatusOK) },
		func() { c.raw(remove, maths+"/concepts/take", "", http.StatusNoContent) },
	}
	var states []string
	for i, step := range steps {
		states = append(states, c.exported())
		step()
		if c.exported() == states[i] || len(c.changes()) != i+1 {
			t.Fatalf("step %d changed nothing, or is not listed once", i)
		}
	}
	c.restart()
	for i, stored := range c.changes() {
		if left := c.undo(stored.ID).Left; len(left) > 0 {
			t.Errorf("undoing %s left %v", stored.Action, left)
		}
		if got, want := c.exported(), states[len(states)-1-i]; got != want {
			t.Fatalf("undoing step %d, %s, gave\n%s\nand not\n%s", len(states)-1-i, stored.Action, got, want)
		}
	}
	c.raw(post, fmt.Sprint(maths, "/changes/", c.changes()[0].ID, "/undo"), "", http.StatusConflict)
}

func TestUndoLeavesWhatHasChangedSince(t *testing.T) {
	c := newTestServer(t)
	week1 := gradebook(1, "7a", class7a)
	first := c.upload("", "week1.csv", week1)
	c.upload("", "week1.csv", strings.Replace(week1, "Sam Lee,7a,3", "Sam Lee,7a,1", 1))
	before := c.exported()
	preview := ask[service.Undoing](
		c.client,
		post,
		fmt.Sprint(maths, "/changes/", first.Change, "/undo?dry_run=true"),
		"",
		http.StatusOK,
	)
	if c.exported() != before {
		t.Error("a dry run changed the dataset")
	}
	undoing := c.undo(first.Change)
	if undoing.Removed != 47 || preview.Removed != 47 || undoing.Left[0].Student != "Sam Lee" ||
		undoing.Left[0].Exercise != "Q1" {
		t.Errorf("got %+v", undoing)
	}
	const said = `the mark of "Sam Lee" for "Q1" is not undone, as it has been changed since`
	if text := undoing.Left[0].Text.String(); text != said {
		t.Errorf("the corrected mark is listed as: %s", text)
	}
	if size := c.size(); size.Responses != 1 || size.Students != 1 {
		t.Errorf("what is left is %+v", size)
	}
}

func TestOpenQuestionsStoreNothing(t *testing.T) {
	c := newTestServer(t)
	week1 := gradebook(1, "7a", class7a)
	c.upload("", "week1.csv", week1)
	correction := c.upload("", "week1.csv", strings.Replace(week1, "Sam Lee,7a,3", "Sam Lee,7a,1", 1))
	before := c.exported()

	question := c.asked("", "week1.csv", week1)
	preview := c.upload("dry_run=true", "week1.csv", week1)
	if question.ID != "older:week1.csv" || !preview.IsOpen() || c.exported() != before {
		t.Errorf("superseded marks came back unasked: %+v", question)
	}
	if doubt := c.asked(
		"",
		"x.csv",
		"student,date,Q1\ns1,01/02/2026,1\n",
	); doubt.Kind != "reading" ||
		doubt.Choices[0].Options[0].Name != "dates" {
		t.Errorf("a reader's doubt is asked as %+v", doubt)
	}
	c.undo(correction.Change)
	if again := c.upload("", "week1.csv", week1); again.Sheets[0].Decision != change.Repeat || again.Change != 0 {
		t.Errorf("after the undo, the first sheet is %+v", again.Sheets[0])
	}
}

func TestATeacherLearnsNothingOfAnotherClass(t *testing.T) {
	c := newTestServer(t)
	c.upload("", "week1.csv", gradebook(1, "7a", class7a))
	other := gradebook(2, "7b", class7b)
	if question := c.asked("", "week1 7b.csv", other); question.Kind != "student" {
		t.Fatalf("the second Sam Lee is not asked about: %+v", question)
	}
	c.upload("answer=student=new", "week1 7b.csv", other)
	c.upload("", "Hana's booster.csv", "Name,Class,A1\nHana Sato,7b,1\n")
	c.raw(
		patch,
		maths,
		`{"students": [{"id": "Ada Orr", "aliases": [{"source": "name", "id": "Hana Sato"}]}]}`,
		http.StatusOK,
	)

	teacher := c.issue(`{"name": "7a", "role": "read", "datasets": ["maths"], "groups": ["7a"]}`)
	quizzes := fetch[api.QuizList](teacher, maths+"/quizzes").Quizzes
	if len(quizzes) != 1 || len(quizzes[0].Sittings) != 1 || quizzes[0].Sittings[0].Students != 8 ||
		teacher.size().Responses != 48 {
		t.Errorf("the teacher sees %+v", quizzes)
	}
	seen := teacher.exported() + teacher.raw(
		get,
		maths+"/students",
		"",
		http.StatusOK,
	) + teacher.raw(
		get,
		maths+"/quizzes",
		"",
		http.StatusOK,
	)
	if strings.Contains(seen, "Hana") || strings.Contains(seen, "7b") {
		t.Errorf("the teacher reads of the other class:\n%s", seen)
	}
	teacher.raw(get, maths+"/changes", "", http.StatusForbidden)
}

func TestErasureReachesTheRecordOfChanges(t *testing.T) {
	c := newTestServer(t)
	week1 := gradebook(1, "7a", class7a)
	c.upload("", "week1.csv", week1)
	c.upload(
		"answer=student=new",
		"week2.csv",
		strings.Replace(gradebook(2, "7a", class7a), "Sam Lee", "Samuel Lee", 1),
	)
	c.upload("", "week1.csv", strings.Replace(week1, "Sam Lee,7a,3", "Sam Lee,7a,1", 1))
	c.raw(post, student("Samuel Lee")+"/merge", `{"student": "Sam Lee"}`, http.StatusOK)
	c.raw(
		post,
		maths+"/responses",
		`{"responses": [{"student": "Sam Lee", "exercise": "Q1", "score": 1}]}`,
		http.StatusOK,
	)
	if size := c.size(); size.Students != 8 {
		t.Fatalf("a batch under the former id made a student: %+v", size)
	}
	c.raw(remove, maths+"/quizzes/week2", "", http.StatusOK)
	c.await(ask[service.Erasure](c.client, remove, student("Samuel Lee"), "", http.StatusAccepted).Job)

	content := bytes.ToLower(pgtest.OnDisk(t, c.store))
	if bytes.Contains(content, []byte(" lee")) || bytes.Contains(content, []byte("samlee")) {
		t.Error("the store still has the name")
	}
	for _, stored := range c.changes()[:3] {
		c.undo(stored.ID)
	}
	if text := c.exported(); strings.Contains(text, "Lee") || c.size().Responses != 2*7*6 {
		t.Errorf("undoing gave\n%s", text)
	}
	for _, query := range []string{"", "replace=true"} {
		if question := c.asked(
			query,
			"week1.csv",
			strings.Replace(week1, "Sam Lee", "sam lee", 1),
		); question.Kind != "erased" {
			t.Errorf("the student's return is asked as %+v", question)
		}
	}
	if question := c.asked("", "responses.csv", "student,exercise,score\nSam Lee,Q1,1\n"); question.Kind != "erased" {
		t.Errorf("their return in a log is asked as %+v", question)
	}
	if reading := c.upload("answer=erased=skip", "week1.csv", week1); reading.Added != 0 {
		t.Errorf("skipping them added %d", reading.Added)
	}
	if reading := c.upload("answer=erased=add", "week1.csv", week1); reading.Added != 6 {
		t.Errorf("storing them again added %d", reading.Added)
	}
}

func TestAnExportReadsBackWithItsQuizzes(t *testing.T) {
	c := newTestServer(t)
	week1 := gradebook(1, "7a", class7a)
	c.upload("answer=date=2026-09-14&answer=name==Sums,+part+1", "week1.csv", week1)
	c.upload(
		"answer=student=same",
		"week2.csv",
		strings.Replace(gradebook(2, "7a", class7a), "Sam Lee", "Samuel Lee", 1),
	)
	before, archive := c.exported(), c.raw(get, maths+"/files", "", http.StatusOK)
	if again := c.upload("", "export.zip", archive); again.Change != 0 {
		t.Errorf("the dataset's own export changed it: %+v", again)
	}
	c.upload("replace=true", "export.zip", archive)
	if after := c.exported(); after != before || !strings.Contains(after, "Sam Lee,name,Samuel Lee") {
		t.Errorf("got\n%s\nwant\n%s", after, before)
	}
	corrected := c.upload("", "x.csv", strings.Replace(week1, "Sam Lee,7a,3", "samuel lee,7a,1", 1))
	if corrected.Changed != 1 || corrected.Added != 0 {
		t.Errorf("a correction of what was read back gave %+v", corrected.Sheets)
	}
}

func TestASittingsDateOrdersAHistory(t *testing.T) {
	c := newTestServer(t)
	c.upload("answer=date=2026-09-21", "week2.csv", gradebook(2, "7a", class7a))
	late := c.upload("", "week1.csv", gradebook(1, "7a", class7a))
	if len(late.Questions) != 1 || late.Questions[0].Kind != "date" || late.Questions[0].Required {
		t.Errorf("the date is asked as %+v", late.Questions)
	}
	c.raw(
		patch,
		maths+"/quizzes/week1",
		`{"sittings": [{"id": "week1@1", "date": "14 Sept"}]}`,
		http.StatusUnprocessableEntity,
	)
	c.raw(patch, maths+"/quizzes/week1", `{"sittings": [{"id": "week1@1", "date": "2026-09-14"}]}`, http.StatusOK)
	early := ask[api.ResponsePage](
		c.client,
		get,
		student("Sam Lee")+"/responses?as_of=2026-09-15",
		"",
		http.StatusOK,
	).Responses
	if len(early) != 6 || early[0].Sitting != "week1@1" || !early[0].DateOnly {
		t.Errorf("the first week has %+v", early)
	}
}

func TestMergingTwoWhoSatTogetherNeedsAChoice(t *testing.T) {
	c := newTestServer(t)
	c.upload("", "week1.csv", gradebook(1, "7a", class7a))
	c.raw(post, student("Sam Lee")+"/merge", `{"student": "Ada Orr"}`, http.StatusConflict)
	before := c.exported()
	merging := ask[service.Merging](
		c.client,
		post,
		student("Sam Lee")+"/merge",
		`{"student": "Ada Orr", "prefer": "other"}`,
		http.StatusOK,
	)
	if !slices.Contains(merging.Student.Aliases, dataset.Alias{Source: dataset.OwnSource, ID: "Ada Orr"}) ||
		c.size().Responses != 42 {
		t.Errorf("got %+v, and %+v", merging, c.size())
	}
	if c.undo(merging.Change); c.exported() != before {
		t.Errorf("undoing the merge gave\n%s", c.exported())
	}
}
