package model_test

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	. "cogdiag/host/internal/model"
	"cogdiag/host/internal/simulate"
	"cogdiag/host/internal/supervisor"
	"cogdiag/host/internal/text"
	"cogdiag/host/internal/train"
	"cogdiag/internal/plugintest"
	"cogdiag/sdk"
)

func wantWarning(t *testing.T, warnings []message.Message, code string, parts ...string) {
	t.Helper()
	i := slices.IndexFunc(warnings, func(m message.Message) bool { return m.Code == code })
	for _, part := range parts {
		if i < 0 || !strings.Contains(warnings[i].String(), part) {
			t.Errorf("got %q, want %s with %s", warnings, code, part)
		}
	}
}

// withQuiz adds an exercise for each id, which the first students answer with that score.
func withQuiz(data *dataset.Dataset, score float32, concepts []string, ids ...string) *dataset.Dataset {
	return with(data, func(b *dataset.Builder) {
		for _, id := range ids {
			check(b.AddExercise(dataset.Exercise{ID: id, Concepts: concepts}))
			for _, student := range data.Students[:10] {
				check(b.AddResponse(dataset.Response{Student: student.ID, Exercise: id, Score: score}))
			}
		}
	})
}

func TestOnlyTheExercisesThatAModelCannotTakeAreLeftOut(t *testing.T) {
	known := school().Concepts
	fitting := withQuiz(school(), 1, []string{known[0].ID}, "fits")
	for reason, c := range map[string]struct {
		limit    func(*sdk.Description)
		score    float32
		concepts []string
	}{
		`such as "new"`:      {func(d *sdk.Description) { d.Capabilities.NewConcepts = false }, 1, []string{"new"}},
		"at most 3 concepts": {func(d *sdk.Description) { d.Limits.MaxConcepts = 3 }, 1, []string{"new"}},
		`"bad" has 3`: {
			func(d *sdk.Description) { d.Limits.MaxTags = 2 }, 1, []string{known[0].ID, known[1].ID, "new"},
		},
		"partial credit": {func(d *sdk.Description) { d.Capabilities.PartialCredit = false }, 0.5, []string{"new"}},
	} {
		p := newPlain()
		c.limit(&p.Description)
		trained, data := p.open(t, "plain", school()), withQuiz(fitting, c.score, c.concepts, "bad")
		if !maps.Equal(must(diagnose(t, trained, data, Filter{})), must(diagnose(t, trained, fitting, Filter{}))) {
			t.Errorf("%s: the class is not diagnosed as it is without that exercise", reason)
		}
		s := must(trained.Extend(t.Context(), data))
		wantWarning(t, s.Review(data), "exercises_left_out", `count: "bad" (`, reason)
		wantWarning(t, s.Review(data), "concepts_left_out", `"new"`)

		student := data.Students[0].ID
		must(s.Predict(t.Context(), data, []Pair{{Student: student, Exercise: "fits"}}))
		_, err := s.Predict(t.Context(), data, []Pair{{Student: student, Exercise: "bad"}})
		wantError(t, err, `exercise "bad"`, reason, "fits: factors")
		_, err = s.Explain(t.Context(), data, "bad", "")
		wantError(t, err, `exercise "bad"`, reason)
		_, err = diagnose(t, s, data, Filter{Concepts: []string{"new"}})
		wantError(t, err, `concept "new"`, reason)
	}
}

func TestAnAnsweredConceptGetsTheLastPlace(t *testing.T) {
	p := newPlain()
	p.Description.Limits.MaxConcepts = 4
	data := with(withQuiz(school(), 1, []string{"today"}, "z"), func(b *dataset.Builder) {
		check(b.AddExercise(dataset.Exercise{ID: "a", Concepts: []string{"next week"}}))
	})
	extended := must(p.open(t, "plain", school()).Extend(t.Context(), data))
	if !extended.Knows("z") || extended.Knows("a") || !extended.HasMet("a") {
		t.Errorf("the warnings are %q", extended.Review(data))
	}
}

func TestOnlyTheStudentsThatAModelCannotTakeAreLeftOut(t *testing.T) {
	p := newPlain()
	p.Description.Capabilities = sdk.Capabilities{NewExercises: true, NewConcepts: true, HoldsStudents: true}
	s := p.open(t, "plain", school())
	if bytes.Contains(s.Model().Encode(), []byte(`"`+school().Students[1].ID+`"`)) {
		t.Error("the file has a student's id")
	}
	data := with(withNewcomers(school()), func(b *dataset.Builder) {
		check(b.AddResponse(dataset.Response{Student: "!student", Exercise: "!exercise", Score: 1}))
	})
	p.Observe = func(query *sdk.Query) {
		if slices.Contains(query.StudentKeys, s.Model().StudentKey("!student")) {
			t.Error("the plugin was sent a student that it does not take")
		}
	}
	if !maps.Equal(must(diagnose(t, s, data, Filter{})), must(diagnose(t, s, withNewcomers(school()), Filter{}))) {
		t.Error("the others are not diagnosed as they are without that student")
	}
	wantWarning(t, s.Review(data), "students_left_out", `"!student"`)
	_, err := diagnose(t, s, data, Filter{Students: []string{data.Students[1].ID, "!student"}})
	wantError(t, err, `such as "!student"`, "fits: factors")
	_, err = diagnose(t, s, data.OfStudents([]int32{0}), Filter{})
	wantError(t, err, `such as "!student"`)
}

// alone returns one student's answers, with exercises that are only named.
func alone(data *dataset.Dataset, student int) *dataset.Dataset {
	return build(func(b *dataset.Builder) {
		lo, hi := data.Span(student)
		for i := lo; i < hi; i++ {
			check(b.AddResponse(data.Response(i)))
		}
	})
}

func TestAnExtendedSnapshotNeedsOnlyAStudentsOwnAnswers(t *testing.T) {
	eachKind(t, func(t *testing.T, name string) {
		p, data := newPlain(), withNewcomers(school())
		s := must(p.open(t, name, school()).Extend(t.Context(), data))
		all := must(diagnose(t, s, data, Filter{}))
		// Student 0 is among the 20 who have answered the new exercise, and student 1 is not.
		for student, sent := range []int{20, 21} {
			p.Observe = func(query *sdk.Query) {
				if query.Students != sent {
					t.Errorf("for student %d the plugin was sent %d students, want %d", student, query.Students, sent)
				}
			}
			for key, figures := range must(diagnose(t, s, alone(data, student), Filter{})) {
				if !figures.near(all[key]) {
					t.Errorf("%v: %v alone, %v in the class", key, figures, all[key])
				}
			}
		}
	})
}

func TestAnUnansweredExerciseIsKnownAndLearnsFromLaterAnswers(t *testing.T) {
	eachKind(t, func(t *testing.T, name string) {
		p, later := newPlain(), withNewcomers(school())
		newcomer, _ := later.ExerciseIndex("!exercise")
		given := later.Where(func(i int) bool { return int(later.Responses.Exercise[i]) != newcomer })
		s := p.open(t, name, given)
		if !s.Knows("!exercise") || s.Fitted("!exercise") || len(s.Concepts()) != 4 {
			t.Fatalf("the model has the concepts %v", s.Concepts())
		}
		named := build(func(b *dataset.Builder) {
			for i := range later.Responses.Len() {
				check(b.AddResponse(later.Response(i)))
			}
		})
		if warnings := must(s.Extend(t.Context(), named)).Review(named); len(warnings) > 0 {
			t.Errorf("the warnings are %q", warnings)
		}
		asNewcomer := must(diagnose(t, p.open(t, name, school()), later, Filter{}))
		if !maps.Equal(must(diagnose(t, s, named, Filter{})), asNewcomer) {
			t.Error("its answers do not count as they do for a newcomer")
		}

		// Once extended, it no longer follows the answers of whoever is asked about.
		ofNewStudent := []Pair{{Student: "new student", Exercise: "!exercise"}}
		frozen := must(s.Extend(t.Context(), given))
		got := fmt.Sprint(must(frozen.Predict(t.Context(), named, ofNewStudent)))
		if before := fmt.Sprint(must(s.Predict(t.Context(), given, ofNewStudent))); got != before {
			t.Errorf("a prediction went from %s to %s", before, got)
		}
	})
}

func TestAnUnansweredExerciseNeedsNoTextProvider(t *testing.T) {
	plugins := supervisor.New(supervisor.Config{Dirs: []string{plugintest.Dir(t, "embedder")}})
	t.Cleanup(plugins.Close)
	rt := Runtime{Plugins: plugins, Text: text.NewSource(plugins)}
	config := simulate.Config{Students: 20, Exercises: text.MinWorded, Concepts: 3, Answers: text.MinWorded}
	bank, _ := simulate.Generate(config)
	given := with(bank, func(b *dataset.Builder) {
		check(b.AddConcept(dataset.Concept{ID: "decimals", Name: "Rounding decimals", Parent: "number"}))
		check(b.AddConcept(dataset.Concept{ID: "number", Name: "Number"}))
		check(b.AddExercise(dataset.Exercise{ID: "planned", Concepts: []string{"decimals"}, Text: "Round 2.46."}))
	})
	spec := train.Spec{Model: "factors", Settings: sdk.Options{TextSetting: "8", "rank": "3"}}
	knowing := must(train.Run(t.Context(), rt, given, spec))
	if knowing.Card.Embedder == "" {
		t.Fatal("the model reads no text")
	}
	unknowing := must(must(train.Run(t.Context(), rt, bank, spec)).Open(t.Context(), rt))

	offline := must(knowing.Open(t.Context(), Runtime{Text: text.NewSource(nil)}))
	if !maps.Equal(must(diagnose(t, offline, bank, Filter{})), must(diagnose(t, unknowing, given, Filter{}))) {
		t.Error("with no provider and no description, it is not diagnosed as a described newcomer is")
	}
	// A newcomer whose ids sort first moves the stored rows.
	later := withNewcomers(given)
	online := must(knowing.Open(t.Context(), rt))
	if !maps.Equal(must(diagnose(t, online, later, Filter{})), must(diagnose(t, unknowing, later, Filter{}))) {
		t.Error("beside a newcomer, it is not diagnosed as a second newcomer is")
	}
}
