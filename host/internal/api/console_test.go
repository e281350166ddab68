package api_test

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/api"
	"cogdiag/host/internal/service"
)

func TestAPortraitEndsAtTheDiagnosis(t *testing.T) {
	c, data := trainedServer(t)
	id := data.Students[0].ID
	portrait := fetch[analysis.Portrait](c.client, maths+"/students/"+id+"/portrait")
	matrix := fetch[api.Matrix](c.client, maths+"/matrix?student="+id)
	hasEveryAnswer := len(portrait.Answers) == 18 && len(portrait.Exercises) == 18
	if !hasEveryAnswer || len(portrait.Trends) != len(matrix.Concepts) || len(portrait.Next) == 0 {
		t.Fatalf("got %+v", portrait)
	}
	row := matrix.Students[0]
	for i, trend := range portrait.Trends {
		last := trend.Steps[len(trend.Steps)-1]
		if last.Expected != row.Expected[i] || last.Low != row.Low[i] || !last.Time.Equal(portrait.Answers[0].Time) {
			t.Errorf("the trend of %s ends at %+v, and the diagnosis is %+v", trend.Concept, last, row)
		}
	}
	for _, next := range portrait.Next {
		if _, answered := portrait.Exercises[next.ID]; answered != next.Again {
			t.Errorf("%s is to be practised, and answered is %v but again is %v", next.ID, answered, next.Again)
		}
	}
}

func TestDifficultiesAreSortedFilteredAndFlagged(t *testing.T) {
	c, _ := trainedServer(t)
	list := func(query string) []analysis.Difficulty {
		return fetch[api.DifficultyPage](c.client, maths+"/difficulties?"+query).Exercises
	}
	all := list("order=hardest")
	byScore := func(a, b analysis.Difficulty) int { return cmp.Compare(*a.TypicalScore, *b.TypicalScore) }
	if !slices.IsSortedFunc(all, byScore) || len(all) != 30 || *all[0].MeanScore > 0.4 || *all[29].MeanScore < 0.6 {
		t.Errorf("hardest first gives %+v", all)
	}

	c.raw(patch, maths, `{
		"exercises": [{"id": "miskeyed", "text": "Tricky"}],
		"concepts": [{"id": "top"}, {"id": "c1", "parent": "top"}]}`, http.StatusOK)
	if under := list("concept=top"); len(under) != 10 {
		t.Errorf("%d exercises are under the parent of c1", len(under))
	}
	var answers []string
	for _, row := range fetch[api.Matrix](c.client, maths+"/matrix?concept=c1").Students {
		answers = append(answers, answer(row.ID, "miskeyed", 1-math.Round(float64(row.Expected[0])/100)))
	}
	c.raw(post, maths+"/responses", batch(answers...), http.StatusOK)
	found := list("flagged=true&search=TRICK")
	if len(found) != 1 || fmt.Sprint(found[0].Flags) != "[reversed_key untagged new]" || found[0].Answers != 40 {
		t.Errorf("got %+v", found)
	}
}

func TestAnAnswerDoesNotDecideItsOwnCombination(t *testing.T) {
	c, data := trainedServer(t)
	sizes := func() (sizes []int, earned float64) {
		analysis := fetch[analysis.Analysis](c.client, maths+"/exercises/e01/analysis")
		for _, combination := range analysis.Combinations {
			sizes = append(sizes, combination.Answers)
			earned += float64(combination.Answers) * *combination.MeanScore
		}
		if len(sizes) != 2 || sizes[0]+sizes[1] != analysis.Answers {
			t.Fatalf("got %+v", analysis)
		}
		return sizes, earned
	}
	before, _ := sizes()
	for _, student := range data.Students {
		path := maths + "/students/" + student.ID + "/responses"
		for _, response := range fetch[api.ResponsePage](c.client, path).Responses {
			if response.Exercise == "e01" && response.Score > 0 {
				c.raw(patch, fmt.Sprint(path, "/", response.ID), `{"score": 0}`, http.StatusOK)
			}
		}
	}
	if after, earned := sizes(); !slices.Equal(before, after) || earned != 0 {
		t.Errorf("with every answer made wrong, groups of %v became %v, and earned %v", before, after, earned)
	}
}

func TestAnUploadTakesTheFlagsOfTheCommands(t *testing.T) {
	c := newTestServer(t)
	sender, body := c.form("marks.csv", "Pupil,Q1,Q2,Effort\na,1,0,1\nb,0,1,1\n")
	sender.raw(post, maths+"/files?column=student=Pupil", body, http.StatusUnprocessableEntity)
	refusal := sender.raw(post, maths+"/files?column=Pupil", body, http.StatusUnprocessableEntity)
	if !strings.Contains(refusal, "query.column") {
		t.Errorf("got %s", refusal)
	}
	const options = "?untagged=true&column=student=Pupil&ignore_column=Effort"
	reading := ask[service.Reading](sender, post, maths+"/files"+options, body, http.StatusOK)
	if reading.Read != (service.Counts{Students: 2, Exercises: 2, Responses: 4}) || reading.Untagged != 2 {
		t.Errorf("got %+v", reading)
	}
}
