package analysis

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"cogdiag/host/internal/dataset"
)

// quizClass has twelve students who sat one quiz. The first eight got Q1 to Q3, on fractions, wrong, and six of them
// chose B in Q1. The last three got Q4 to Q6, on ratio, wrong. Q10 is alone on angles, and only two got it right.
func quizClass(t *testing.T) Class {
	t.Helper()
	var builder dataset.Builder
	for _, concept := range []dataset.Concept{
		{ID: "number"}, {ID: "fractions", Parent: "number"}, {ID: "ratio", Parent: "number"}, {ID: "angles"},
	} {
		must(0, builder.AddConcept(concept))
	}
	quiz := dataset.Quiz{ID: "week1", Name: "Week 1", Sittings: []dataset.Sitting{{ID: "1"}}}
	for _, q := range []int{1, 2, 3, 4, 5, 6, 10} {
		id, concept := fmt.Sprint("Q", q), []string{"fractions", "ratio", "", "angles"}[(q-1)/3]
		must(0, builder.AddExercise(dataset.Exercise{ID: id, Concepts: []string{concept}, Text: "Zoë’s " + concept}))
		quiz.Questions = append(quiz.Questions, dataset.Question{Heading: id, Exercise: id})
		for s := range 12 {
			r := dataset.Response{Student: fmt.Sprintf("s%02d", s), Exercise: id, Score: 1, Sitting: "1"}
			if concept == "fractions" && s < 8 || concept == "ratio" && s >= 9 || concept == "angles" && s%6 != 2 {
				r.Score = 0
			}
			if q == 1 {
				r.Choice = string("BBBBBBCDAAAA"[s])
			}
			must(0, builder.AddResponse(r))
		}
	}
	for s := range 12 {
		must(0, builder.AddStudent(dataset.Student{ID: fmt.Sprintf("s%02d", s), Groups: []string{"7B", "Counselling"}}))
	}
	must(0, builder.AddQuiz(quiz))
	class := classOf(t, must(builder.Build()), "")
	// So few answers move the model little, so these lines leave the marks to decide.
	class.Settings = dataset.Settings{NeedsWorkBelow: 0.9, SecureFrom: 0.95}
	return class
}

func TestAPlanFromOneQuiz(t *testing.T) {
	class := quizClass(t)
	plan := must(PlanFor(must(ResultsOf(t.Context(), class))))
	got := fmt.Sprint(plan.Needs, plan.LowMarks, plan.Groups, plan.NoNeeds, plan.Followed)
	want := "[fractions ratio] [angles] " +
		"[{fractions {8 [s00 s01 s02 s03 s04 s05 s06 s07]}} {ratio {3 [s09 s10 s11]}}] {1 [s08]} 0"
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	first, second := plan.Questions[0], plan.Questions[1]
	if first.Label != "Week 1 · Q10" || first.Wrong != 10 || first.WrongChoice != nil ||
		second.ID != "Q1" || *second.WrongChoice != (ChoiceCount{Text: "B", Students: 6}) {
		t.Errorf("the questions are %+v", plan.Questions)
	}

	t.Run("practice goes back to the mistakes", func(t *testing.T) {
		practice := func(student, focus string) (picked []string) {
			for _, next := range must(PortraitOf(t.Context(), class, student, focus)).Next {
				picked = append(picked, fmt.Sprint(next.For, " ", next.Missed))
			}
			return picked
		}
		if got := practice("s00", ""); !slices.Equal(got, slices.Repeat([]string{"fractions true"}, 3)) {
			t.Errorf("a student who needs fractions gets %q", got)
		}
		if got := practice("s00", "angles"); len(got) != 4 || got[0] != "angles true" {
			t.Errorf("coming from angles, they get %q", got)
		}
		if got := practice("s08", ""); got != nil {
			t.Errorf("a student with no mistake gets %q", got)
		}
	})

	t.Run("a report on a topic has its answers, and no other group", func(t *testing.T) {
		onTopic := class
		onTopic.Filter.Concepts, onTopic.Filter.Groups = []string{"number"}, []string{"7B"}
		report := must(ReportOn(t.Context(), onTopic, onTopic.Filter.Groups))
		portrait := report.Portraits["s00"]
		if len(report.Matrix.Concepts) != 3 || len(report.Answers["s00"].Exercise) != 6 ||
			!slices.Equal(portrait.Groups, []string{"7B"}) ||
			report.Plan.Questions[0].ID != "Q1" || len(report.Plan.LowMarks) > 0 {
			t.Errorf("got %+v, with %+v", report, portrait)
		}
	})

	t.Run("exercises are found and ordered", func(t *testing.T) {
		results := must(FirstAttemptsOf(class))
		for filter, want := range map[ExerciseFilter]string{
			{Order: "label"}:                           "Q1 Q2 Q3 Q4 Q5 Q6 Q10",
			{Search: "RATIO zoes"}:                     "Q4 Q5 Q6",
			{Search: "q10 week"}:                       "Q10",
			{Order: "lowest_marks", Search: "zoe's a"}: "Q10 Q1 Q2 Q3 Q4 Q5 Q6",
		} {
			var ids []string
			for _, difficulty := range must(Difficulties(t.Context(), results, filter)) {
				ids = append(ids, difficulty.ID)
			}
			if got := strings.Join(ids, " "); got != want {
				t.Errorf("%+v gives %s, want %s", filter, got, want)
			}
		}
	})
}

func TestDatesAreTheSchools(t *testing.T) {
	at := func(text string) int64 { return must(time.Parse(time.RFC3339, text)).UnixMilli() }
	class := withAnswers(Class{},
		dataset.Response{Exercise: "bare13", Time: at("2026-09-13T00:00:00Z"), DateOnly: true},
		dataset.Response{Exercise: "bare14", Time: at("2026-09-14T00:00:00Z"), DateOnly: true},
		dataset.Response{Exercise: "bare15", Time: at("2026-09-15T00:00:00Z"), DateOnly: true},
		dataset.Response{Exercise: "early", Time: at("2026-09-13T21:00:00Z")},
		dataset.Response{Exercise: "night", Time: at("2026-09-14T02:00:00Z")},
		dataset.Response{Exercise: "noon", Time: at("2026-09-14T15:00:00Z")},
		dataset.Response{Exercise: "late", Time: at("2026-09-15T02:00:00Z")})
	for hours, want := range map[int]string{0: "bare14 night noon", -7: "bare14 late noon", 12: "bare14 early night"} {
		scope := Scope{Zone: time.FixedZone("school", hours*60*60)}
		scope.Period = must(dataset.ParsePeriodIn("2026-09-14", "2026-09-14", scope.Zone))
		within := must(class.Within(scope))
		data := must(within.Data.During(within.Filter.Period))
		var kept []string
		for i := range data.Responses.Len() {
			kept = append(kept, data.Response(i).Exercise)
		}
		_, days := within.dayEnds(0)
		if strings.Join(kept, " ") != want || !slices.Equal(days, []string{"2026-09-14"}) {
			t.Errorf("%d hours from UTC, the 14th has %v on the days %v, want %s", hours, kept, days, want)
		}
	}
}
