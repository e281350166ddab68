package api_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/api"
)

func TestKeptResultsFollowEveryChange(t *testing.T) {
	c, data := trainedServer(t)
	random := rand.New(rand.NewPCG(1, 2))
	student := func() string { return data.Students[1+random.IntN(39)].ID }
	firstResponse := func() string {
		path := maths + "/students/" + student() + "/responses"
		return fmt.Sprint(path, "/", fetch[api.ResponsePage](c.client, path).Responses[0].ID)
	}
	read := func() (all string) {
		for _, route := range []string{
			"plan", "plan?group=7b&since=2026-09-03", "summary", "concepts/c1/needs", "concepts/c2/needs?group=7a",
			"difficulties", "exercises/e01/analysis",
		} {
			all += route + c.raw(get, maths+"/"+route, "", http.StatusOK) + "\n"
		}
		return all
	}
	for _, change := range []struct {
		name string
		make func()
	}{
		{"new answers", func() {
			answers := batch(answer(student(), "e01", 0), answer("newcomer", "e02", 1))
			c.raw(post, maths+"/responses", answers, http.StatusOK)
		}},
		{"a correction", func() { c.raw(patch, firstResponse(), `{"score": 0.25}`, http.StatusOK) }},
		{"a removal", func() { c.raw(remove, firstResponse(), "", http.StatusNoContent) }},
		{"another group", func() {
			c.raw(patch, maths, `{"students": [{"id": "s03", "groups": ["7b"]}]}`, http.StatusOK)
		}},
		{"other lines", func() { c.raw(patch, maths, `{"settings": {"needs_work_below": 0.7}}`, http.StatusOK) }},
		{"an erasure", func() { c.raw(remove, maths+"/students/"+data.Students[0].ID, "", http.StatusAccepted) }},
		{"an exercise that comes first", func() {
			c.raw(patch, maths, `{"exercises": [{"id": "a", "concepts": ["c1"]}]}`, http.StatusOK)
		}},
	} {
		before := read()
		change.make()
		kept := read()
		c.restart()
		if afresh := read(); kept != afresh || kept == before {
			t.Fatalf("after %s, the kept results give\n%s\nwant\n%s", change.name, kept, afresh)
		}
	}
}

func TestAnExercisesFlagsFollowItsMarks(t *testing.T) {
	c, data := newTestServer(t), term()
	index, _ := data.ExerciseIndex("e01")
	var student string
	for i, exercise := range data.Responses.Exercise {
		if int(exercise) == index {
			data.Responses.Score[i], student = 0, data.Response(i).Student
		}
	}
	c.uploadDataset(maths+"/files", data)
	c.train(quickly)
	look := func() string {
		found := fetch[analysis.Analysis](c.client, maths+"/exercises/e01/analysis")
		return fmt.Sprint(found.Flags, found.Assessment == analysis.AllWrong, found.Answers-found.MissedBy.Total)
	}
	if got := look(); got != "[all_wrong] true 0" {
		t.Errorf("got %s", got)
	}
	portrait := fetch[analysis.Portrait](c.client, maths+"/students/"+student+"/portrait")
	isOnIt := func(answer analysis.Attempt) bool { return answer.Exercise == "e01" }
	wrong := portrait.Answers[slices.IndexFunc(portrait.Answers, isOnIt)]
	c.raw(patch, fmt.Sprint(maths, "/students/", student, "/responses/", wrong.ID), `{"score": 1}`, http.StatusOK)
	if got := look(); got != "[] false 1" {
		t.Errorf("after a correction, got %s", got)
	}
}

func TestDownloadsHaveWhoTheyAreForAndNobodyElse(t *testing.T) {
	c, _ := trainedServer(t)
	c.raw(patch, maths, `{"students": [
		{"id": "s01", "name": "=Zoë", "groups": ["Class 10", "Counselling"]},
		{"id": "s02", "name": "Ben", "groups": ["Class 10"]},
		{"id": "s03", "name": "Cy", "groups": ["Class 2"]}]}`, http.StatusOK)
	for route, texts := range map[string]struct{ has, lacks []string }{
		"students/s01/sheet.html":    {[]string{"=Zoë"}, []string{"Counselling", "Class 10", `"s02"`, `"plan"`}},
		"report.html?group=Class+10": {[]string{"=Zoë", "Ben", "Class 10", `"plan"`}, []string{"Counselling", `"s03"`}},
	} {
		_, held, _ := strings.Cut(c.raw(get, maths+"/"+route, "", http.StatusOK), `id="report">`)
		held, _, _ = strings.Cut(held, "</script>")
		isHeld := func(text string) bool { return strings.Contains(held, text) }
		if slices.ContainsFunc(texts.lacks, isHeld) || len(slices.DeleteFunc(texts.has, isHeld)) > 0 {
			t.Errorf("%s holds %.600s", route, held)
		}
	}

	saved := c.raw(get, maths+"/class.xlsx?group=Class+2&group=Class+10", "", http.StatusOK)
	rows := must(must(excelize.OpenReader(bytes.NewBufferString(saved))).GetRows("Verdicts"))
	var who []string
	for _, row := range rows {
		who = append(who, strings.Join(row[:3], "/"))
	}
	want := []string{"Name/Class/Id", "Cy/Class 2/s03", "Ben/Class 10/s02", "=Zoë/Class 10, Counselling/s01"}
	if !slices.Equal(who, want) {
		t.Errorf("the rows are %q, want %q", who, want)
	}
	words := map[byte]string{'n': "Needs work", 'd': "Developing", 's': "Secure", 'u': "Too few answers"}
	verdicts := fetch[api.Matrix](c.client, maths+"/matrix?student=s03").Students[0].Verdicts
	for i, cell := range rows[1][3:] {
		if cell != words[verdicts[i]] {
			t.Errorf("the row is %q, and the verdicts are %s", rows[1], verdicts)
		}
	}
}
