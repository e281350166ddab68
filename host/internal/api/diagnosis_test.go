package api_test

import (
	"bytes"
	"fmt"
	"math"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/api"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/report"
	"cogdiag/host/internal/simulate"
)

// agreesWithCommands reports whether the server's diagnoses are those of its model's file on its exported data.
func (c *testServer) agreesWithCommands(query string, filter model.Filter) bool {
	c.tb.Helper()
	got := c.diagnosis(maths + "/diagnoses?" + query)
	file := c.raw(get, fmt.Sprintf("/v1/models/maths/versions/%d/file", got.Version), "", http.StatusOK)
	var out bytes.Buffer
	writer := report.NewJSON(&out, report.Heading{})
	trained := must(model.Decode([]byte(file)))
	snapshot := must(trained.Open(c.tb.Context(), c.rt))
	must(0, snapshot.Diagnose(c.tb.Context(), c.export(), filter, func(d *model.Diagnoses) error {
		return writer.Write(analysis.Judge(d, dataset.Settings{}))
	}))
	must(0, writer.Close())
	var want report.DiagnosisDocument
	must(0, json.Unmarshal(out.Bytes(), &want))
	return slices.EqualFunc(got.Students, want.Students, func(a, b report.StudentDiagnosis) bool {
		return a.ID == b.ID && slices.EqualFunc(a.Concepts, b.Concepts, func(a, b report.ConceptDiagnosis) bool {
			isClose := math.Abs(*a.ExpectedScore-*b.ExpectedScore) < 1e-4
			return a.Concept == b.Concept && a.Verdict == b.Verdict && a.Evidence == b.Evidence && isClose
		})
	})
}

func TestLiveDiagnosisFollowsAnswersAndNewcomers(t *testing.T) {
	trainings := map[string]string{
		"simplecd": `{"settings": {"steps": 5, "text_components": 0}}`,
		"dina":     `{"model": "dina"}`,
	}
	for kind, request := range trainings {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			c, data := newTestServer(t, kind), term()
			c.uploadDataset(maths+"/files", data)
			c.train(request)
			period := must(dataset.ParsePeriod("2026-09-02", "2026-09-04"))
			filter := model.Filter{Groups: []string{"7b"}, Period: period}
			if !c.agreesWithCommands("group=7b&since=2026-09-02&as_of=2026-09-04", filter) {
				t.Error("a group in a period differs from the commands' diagnosis")
			}

			concept, previous := data.Exercises[0].Concepts[0], 1.0
			isOnAnother := func(e dataset.Exercise) bool { return e.Concepts[0] != concept }
			onConcept := slices.DeleteFunc(slices.Clone(data.Exercises), isOnAnother)
			for i, exercise := range onConcept[:3] {
				c.raw(post, maths+"/responses", batch(answer("new", exercise.ID, 0)), http.StatusOK)
				now := c.diagnosis(maths + "/students/new/diagnosis?concept=" + concept).Students[0].Concepts[0]
				if now.Evidence != float64(i+1) || *now.ExpectedScore >= previous {
					t.Errorf("after %d wrong answers there is %+v", i+1, now)
				}
				previous = *now.ExpectedScore
			}

			c.raw(patch, maths, `{"exercises": [{"id": "fresh", "concepts": ["`+concept+`"]}]}`, http.StatusOK)
			chance := func() float64 {
				const pairs = `{"pairs": [{"student": "new", "exercise": "fresh"}]}`
				predicted := ask[report.PredictionDocument](c.client, post, maths+"/predict", pairs, http.StatusOK)
				return predicted.Predictions[0].Probability
			}
			before, answers := chance(), []string(nil)
			for _, student := range data.Students {
				answers = append(answers, answer(student.ID, "fresh", 1))
			}
			c.raw(post, maths+"/responses", batch(answers...), http.StatusOK)
			looksEasier := func() bool { return chance() > before+0.1 }
			eventually(t, "an exercise that everybody gets right looks easier", looksEasier)
			onlyNew := model.Filter{Students: []string{"new"}}
			if !c.agreesWithCommands("student=new", onlyNew) || !c.agreesWithCommands("", model.Filter{}) {
				t.Error("with a new exercise, the diagnosis differs from the commands'")
			}
		})
	}
}

func TestTheViewsOfAClassAgree(t *testing.T) {
	c, _ := trainedServer(t)
	// A tag that changes after training is still evidence on the concept that the model knows it by.
	c.raw(patch, maths, `{"exercises": [{"id": "fresh", "concepts": ["unmet"]}, {"id": "e01", "concepts": ["c2"]}],
		"concepts": [{"id": "unmet", "parent": "c3"}], "students": [{"id": "idle", "groups": ["7a"]}]}`, http.StatusOK)
	c.raw(post, maths+"/responses", batch(slices.Repeat([]string{answer("idle", "e02", 0)}, 3)...), http.StatusOK)
	var students []report.StudentDiagnosis
	for after, more := "", true; more; more = after != "" {
		page := c.diagnosis(maths + "/diagnoses?group=7a&limit=8&after=" + after)
		students, after = append(students, page.Students...), page.Next
	}
	matrix := fetch[api.Matrix](c.client, maths+"/matrix?group=7a")
	summary := fetch[api.Summary](c.client, maths+"/summary?group=7a")
	if len(students) != 21 || matrix.Total != 21 || summary.Students != 21 || len(summary.Concepts) != 4 {
		t.Fatalf("got %d diagnoses, %d rows and %+v", len(students), matrix.Total, summary)
	}
	for table, rows := range map[string]int{"diagnoses.csv": 1 + 21*4, "diagnoses-wide.csv": 1 + 21} {
		if got := strings.Count(c.raw(get, maths+"/"+table+"?group=7a", "", http.StatusOK), "\n"); got != rows {
			t.Errorf("%s has %d rows, want %d", table, got, rows)
		}
	}
	var needed int
	for i, concept := range summary.Concepts {
		var (
			standings = map[string]int{}
			verdicts  = map[string]int{}
			mean      float64
			want      []string
		)
		for j, student := range students {
			own, row := student.Concepts[i], matrix.Students[j]
			rounding := math.Abs(float64(row.Expected[i]) - *own.ExpectedScore*100)
			if rounding > 0.51 || row.Standings[i] != own.Standing[0] ||
				row.Verdicts[i] != own.Verdict[0] || float64(row.Evidence[i]) != own.Evidence {
				t.Errorf("the matrix has %+v for %+v", row, own)
			}
			standings[own.Standing]++
			verdicts[own.Verdict]++
			if mean += *own.ExpectedScore / 21; own.Verdict == "needs_work" {
				want = append(want, student.ID)
			}
		}
		miss := math.Abs(*concept.ExpectedScore - mean)
		if concept.Weak != standings["weak"] || concept.Unknown != standings["unknown"] || miss > 1e-4 {
			t.Errorf("the summary has %+v for %v and a mean of %v", concept, standings, mean)
		}
		needs := fetch[api.Needs](c.client, maths+"/concepts/"+concept.ID+"/needs?group=7a")
		counts := analysis.VerdictCounts{
			NeedsWork: verdicts["needs_work"], Developing: verdicts["developing"], Secure: verdicts["secure"],
		}
		if concept.VerdictCounts != counts || needs.VerdictCounts != counts || needs.Total != counts.NeedsWork {
			t.Errorf("the summary has %+v and the needs %+v for %v", concept, needs, verdicts)
		}
		var got []string
		for j, student := range needs.Students {
			if got = append(got, student.ID); j > 0 && student.ExpectedScore < needs.Students[j-1].ExpectedScore {
				t.Error("the neediest does not come first")
			}
		}
		needed += len(got)
		if !slices.Equal(slices.Sorted(slices.Values(got)), want) || needs.TooFew != concept.Unknown {
			t.Errorf("%s is needed by %v with %d not judged, want %v", concept.ID, got, needs.TooFew, want)
		}
	}
	if needed == 0 {
		t.Error("nobody needs anything, so that was not tested")
	}
}

func TestATrendEndsAtTheDiagnosis(t *testing.T) {
	c, data := trainedServer(t)
	student := maths + "/students/" + data.Students[3].ID
	points := fetch[report.TrendDocument](c.client, student+"/trend").Points
	if len(points) != 6 {
		t.Fatalf("six days give %d points", len(points))
	}
	for point, query := range map[int]string{1: "?as_of=2026-09-02", 5: ""} {
		got := points[point].Student.Concepts[0]
		want := c.diagnosis(student + "/diagnosis" + query).Students[0].Concepts[0]
		if *got.ExpectedScore != *want.ExpectedScore {
			t.Errorf("point %d has %+v, want %+v", point, got, want)
		}
	}
}

func TestNextExercisesAreUnansweredAndOnTarget(t *testing.T) {
	c, data := trainedServer(t)
	byConcept := map[string][]string{}
	for _, exercise := range data.Exercises {
		byConcept[exercise.Concepts[0]] = append(byConcept[exercise.Concepts[0]], exercise.ID)
	}
	// Two wrong answers are too few to rank c2, however low they put it.
	done := slices.Concat(byConcept["c1"][:3], byConcept["c2"][:2])
	var answers []string
	for i, exercise := range done {
		answers = append(answers, answer("new", exercise, []float64{1, 1, 0, 0, 0}[i]))
	}
	c.raw(post, maths+"/responses", batch(answers...), http.StatusOK)
	next := func(query string) []analysis.NextExercise {
		picks := fetch[api.Advice](c.client, maths+"/students/new/next?"+query).Exercises
		if slices.ContainsFunc(picks, func(p analysis.NextExercise) bool { return slices.Contains(done, p.ID) }) {
			t.Errorf("%s picks an answered exercise", query)
		}
		return picks
	}
	concepts := func(picks []analysis.NextExercise) (tags string) {
		for _, pick := range picks {
			tags += strings.Join(pick.Concepts, "")
		}
		return tags
	}
	for query, want := range map[string]string{
		"count=3": "c1c1c1", "count=4&concept=c3&concept=c2": "c3c2c3c2", "goal=information&concept=c3&count=2": "c3c3",
		"goal=information&exercise=" + done[0] + "&exercise=" + byConcept["c2"][2]: "c2",
	} {
		if got := concepts(next(query)); got != want {
			t.Errorf("%s picks from %s, want %s", query, got, want)
		}
	}
	all := next("concept=c3&count=100&target=0.6")
	if len(all) != len(byConcept["c3"]) || !slices.IsSortedFunc(all, func(a, b analysis.NextExercise) int {
		return int(math.Copysign(1, math.Abs(a.Probability-0.6)-math.Abs(b.Probability-0.6)))
	}) {
		t.Errorf("the nearest to the target do not come first: %+v", all)
	}
	// An exercise that a student is sure to get right or wrong tells little.
	told := next("goal=information&count=100")
	doubt := func(p analysis.NextExercise) float64 { return p.Probability * (1 - p.Probability) }
	if len(told) != len(data.Exercises)-len(done) || doubt(told[0]) <= doubt(told[len(told)-1]) {
		t.Errorf("the most informative is %+v, and the least %+v", told[0], told[len(told)-1])
	}
}

func TestAnExerciseThatTheModelCannotTakeStopsOnlyQuestionsThatNameIt(t *testing.T) {
	c, data := newTestServer(t, "dina"), term()
	c.uploadDataset(maths+"/files", data)
	c.train(`{"model": "dina"}`)
	other := maths + "/students/" + data.Students[0].ID + "/diagnosis"
	before := c.diagnosis(other)
	twentyConcepts := strings.Join(strings.Split("abcdefghijklmnopqrst", ""), `","`)
	c.raw(patch, maths, `{"exercises": [{"id": "wide", "concepts": ["`+twentyConcepts+`"]}]}`, http.StatusOK)
	c.raw(post, maths+"/responses", batch(answer("keen", "wide", 1)), http.StatusOK)
	if after := c.diagnosis(other); !reflect.DeepEqual(after.Students, before.Students) || len(after.Warnings) != 2 {
		t.Errorf("a student who has not answered it went from %+v to %+v", before, after)
	}
	if class := c.diagnosis(maths + "/diagnoses?limit=1000"); len(class.Students) != len(data.Students)+1 {
		t.Errorf("the class has %d students, and should have the one who answered it too", len(class.Students))
	}
	for _, refusal := range []string{
		c.raw(get, maths+"/exercises/wide/explanation", "", http.StatusUnprocessableEntity),
		c.raw(get, other+"?concept=t", "", http.StatusUnprocessableEntity),
		c.raw(get, maths+"/concepts/t/needs", "", http.StatusUnprocessableEntity),
		c.raw(get, maths+"/students/"+data.Students[0].ID+"/next?concept=t", "", http.StatusUnprocessableEntity),
		c.raw(get, maths+"/students/"+data.Students[0].ID+"/next?exercise=wide", "", http.StatusUnprocessableEntity),
		c.raw(post, maths+"/predict", `{"pairs": [{"student": "`+data.Students[0].ID+`", "exercise": "wide"}]}`,
			http.StatusUnprocessableEntity),
	} {
		if !strings.Contains(refusal, "model dina takes at most") {
			t.Errorf("the refusal is %s", refusal)
		}
	}
}

func TestALargeSummarySamplesOnlyItsMeans(t *testing.T) {
	c := newTestServer(t)
	data, _ := simulate.Generate(simulate.Config{Students: 250, Exercises: 30, Concepts: 3, Answers: 12, MaxTags: 1})
	for idle := range 997 {
		data.Concepts = append(data.Concepts, dataset.Concept{ID: fmt.Sprintf("idle%03d", idle)})
	}
	c.uploadDataset(maths+"/files", data)
	c.train(quickly)
	large := fetch[api.Summary](c.client, maths+"/summary")
	exact := fetch[api.Summary](c.client, maths+"/summary?concept=c1")
	got, want := large.Concepts[0], exact.Concepts[0]
	miss := math.Abs(*got.ExpectedScore - *want.ExpectedScore)
	got.ExpectedScore = want.ExpectedScore
	if large.Sampled != 100 || exact.Sampled != 250 || got != want || miss > 0.05 {
		t.Errorf("%d students give %+v, and %d give %+v; the means differ by %v",
			large.Sampled, got, exact.Sampled, want, miss)
	}
}
