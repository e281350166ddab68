package api_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"cogdiag/host/internal/api"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/report"
)

// twoTerms has students sit a short test in September and another in December. It returns how many of each group had
// the concept c0 each time. They have each of the others as often.
func twoTerms(t *testing.T) (*dataset.Dataset, map[string]*[2]float64) {
	const students, concepts, perTest = 600, 2, 10
	var builder dataset.Builder
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	for exercise := range 2 * perTest {
		tags := []string{fmt.Sprint("c", exercise%concepts)}
		check(builder.AddExercise(dataset.Exercise{ID: fmt.Sprint("e", exercise), Concepts: tags}))
	}
	random, truth := rand.New(rand.NewPCG(1, 2)), map[string]*[2]float64{"7a": {}, "7b": {}}
	for student := range students {
		id, group := fmt.Sprint("s", student), []string{"7a", "7b"}[student%2]
		check(builder.AddStudent(dataset.Student{ID: id, Groups: []string{group}}))
		for sitting, month := range []time.Month{time.September, time.December} {
			share := 0.2 + 0.3*float64(student%2+sitting)
			has := [concepts]bool{random.Float64() < share, random.Float64() < share}
			if has[0] {
				truth[group][sitting] += 2.0 / students
			}
			for exercise := sitting * perTest; exercise < (sitting+1)*perTest; exercise++ {
				response := dataset.Response{Student: id, Exercise: fmt.Sprint("e", exercise)}
				response.Time = time.Date(2026, month, 10, 9, 0, 0, 0, time.UTC).UnixMilli()
				if has[exercise%concepts] == (random.Float64() > 0.25) {
					response.Score = 1
				}
				check(builder.AddResponse(response))
			}
		}
	}
	data, err := builder.Build()
	check(err)
	return data, truth
}

func TestGroupsAndPeriodsAreComparedWithoutShrinking(t *testing.T) {
	c := newTestServer(t, "dina")
	data, truth := twoTerms(t)
	c.uploadDataset(maths+"/files", data)
	known := `exercise,guess,slip`
	for _, exercise := range data.Exercises {
		known += `\n` + exercise.ID + ",0.25,0.25"
	}
	c.train(`{"model": "dina", "settings": {"parameters": "` + known + `"}}`)

	rows := func(query string) report.PrevalenceDocument {
		return fetch[report.PrevalenceDocument](c.client, maths+"/prevalence?concept=c0&"+query)
	}
	for query, want := range map[string]float64{
		"group=7a&period=..2026-10-31&period=2026-11-01..": truth["7a"][1] - truth["7a"][0],
		"group=7a&group=7b&since=2026-12-01":               truth["7b"][1] - truth["7a"][1],
	} {
		got := rows(query).Prevalences[1]
		if math.Abs(*got.Difference-want) > 0.06 || *got.DifferenceLow > want || *got.DifferenceHigh < want {
			t.Errorf("%s: got %v (%v to %v), want %v",
				query, *got.Difference, *got.DifferenceLow, *got.DifferenceHigh, want)
		}
	}
	first := rows("group=7a&as_of=2026-10-31").Prevalences[0]
	summary := fetch[api.Summary](c.client, maths+"/summary?group=7a&as_of=2026-10-31").Concepts[0]
	want := 0.25 + 0.5*truth["7a"][0]
	if *summary.ExpectedScore != *first.ExpectedScore || math.Abs(*first.ExpectedScore-want) > 0.025 {
		t.Errorf("the summary expects %v and the prevalence %v, want %v",
			*summary.ExpectedScore, *first.ExpectedScore, want)
	}
	empty := rows("period=2025-01-01").Prevalences
	if len(empty) != 3 || empty[0].Share != nil || empty[0].Reason == nil {
		t.Errorf("a day with no answers gives %+v", empty)
	}

	// A standing follows the model's own masteries, and is the same whichever concepts are asked about.
	all := c.diagnosis(maths + "/diagnoses?limit=200").Students
	alone := c.diagnosis(maths + "/diagnoses?limit=200&concept=c0").Students
	var standings []string
	for i, student := range all {
		own, other := student.Concepts[0], student.Concepts[1]
		standings = append(standings, own.Standing)
		isWeak, isStrong := own.Standing == "weak", own.Standing == "strong"
		if isWeak && *own.Mastery > *other.Mastery-0.3 || isStrong && *own.Mastery < *other.Mastery+0.3 ||
			alone[i].Concepts[0].Standing != own.Standing {
			t.Errorf("%s is %s with %v beside %v, and %s alone", student.ID, own.Standing, *own.Mastery, *other.Mastery,
				alone[i].Concepts[0].Standing)
		}
	}
	if !slices.Contains(standings, "weak") || !slices.Contains(standings, "strong") {
		t.Error("nobody is weak, or nobody strong")
	}
}
