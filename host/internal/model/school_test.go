package model_test

import (
	"slices"
	"testing"
	"time"

	"cogdiag/host/internal/dataset"
	. "cogdiag/host/internal/model"
	"cogdiag/host/internal/simulate"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// year is large enough for concepts to be told apart. Each exercise has one tag.
func year() *dataset.Dataset {
	data, _ := simulate.Generate(simulate.Config{Students: 200, Exercises: 120, Concepts: 4, Answers: 60, MaxTags: 1})
	return data
}

func exercisesOn(data *dataset.Dataset, concept int) (ids []string) {
	for _, exercise := range data.Exercises {
		if slices.Contains(exercise.Concepts, data.Concepts[concept].ID) {
			ids = append(ids, exercise.ID)
		}
	}
	return ids
}

func day(n int) time.Time { return time.Date(2026, time.September, 1+n, 9, 0, 0, 0, time.UTC) }

func build(add func(*dataset.Builder)) *dataset.Dataset {
	var b dataset.Builder
	add(&b)
	return must(b.Build())
}

// oneBatch diagnoses a dataset that is small enough for one batch.
func oneBatch(t *testing.T, s *Snapshot, data *dataset.Dataset, filter Filter) (all *Diagnoses) {
	t.Helper()
	check(s.Diagnose(t.Context(), data, filter, func(d *Diagnoses) error {
		all = d
		return nil
	}))
	return all
}

func TestADepartureIsRelativeToTheStudent(t *testing.T) {
	data := year()
	s := newPlain().open(t, "factors", data)
	d := oneBatch(t, s, build(func(b *dataset.Builder) {
		for concept, answers := range []struct {
			count int
			score float32
		}{{12, 0}, {12, 1}, {2, 0}} {
			for _, id := range exercisesOn(data, concept)[:answers.count] {
				check(b.AddResponse(dataset.Response{Student: "uneven", Exercise: id, Score: answers.score}))
			}
		}
	}), Filter{})
	if wrong, right := d.Departure.At(0, 0), d.Departure.At(0, 1); wrong > -0.35 || right < 0.35 {
		t.Errorf("twelve wrong depart by %v, and twelve right by %v", wrong, right)
	}
}

func TestLaterAnswersCountForMore(t *testing.T) {
	data := year()
	s, ids := newPlain().open(t, "factors", data), exercisesOn(data, 0)[:13]
	history := func(when func(i int) int64) float32 {
		return oneBatch(t, s, build(func(b *dataset.Builder) {
			for i, id := range ids {
				response := dataset.Response{Student: "a", Exercise: id, Score: float32(min(i/5, 1)), Time: when(i)}
				check(b.AddResponse(response))
			}
		}), Filter{}).Expected.At(0, 0)
	}
	rising := history(func(i int) int64 { return day(i).UnixMilli() })
	falling := history(func(i int) int64 { return day(13 - i).UnixMilli() })
	if rising < falling+0.04 {
		t.Errorf("five wrong and then eight right give %v, and the reverse %v", rising, falling)
	}
}

func TestAPeriodPicksAnswers(t *testing.T) {
	data := year()
	s, id := newPlain().open(t, "factors", data), exercisesOn(data, 0)[0]
	retaken := build(func(b *dataset.Builder) {
		check(b.AddResponse(dataset.Response{Student: "a", Exercise: id, Score: 0, Time: day(0).UnixMilli()}))
		check(b.AddResponse(dataset.Response{Student: "a", Exercise: id, Score: 1, Time: day(250).UnixMilli()}))
	})
	for _, c := range []struct {
		since, asOf      string
		evidence, earned float32
	}{{"", "", 2, 1}, {"", "2026-09-01", 1, 0}, {"2026-09-02", "", 1, 1}, {"", "2026-09-01T08:00:00Z", 0, 0}} {
		d := oneBatch(t, s, retaken, Filter{Period: must(dataset.ParsePeriod(c.since, c.asOf))})
		if d.Evidence.At(0, 0) != c.evidence || d.Earned.At(0, 0) != c.earned {
			t.Errorf("%+v: got %v of %v", c, d.Earned.At(0, 0), d.Evidence.At(0, 0))
		}
	}

	_, err := diagnose(t, s, data, Filter{Period: dataset.Period{AsOf: day(0)}})
	wantError(t, err, "add a time column")
}

func TestGroupsPickStudents(t *testing.T) {
	s := newPlain().open(t, "factors", school())
	classes := build(func(b *dataset.Builder) {
		for id, groups := range map[string][]string{"a": {"7A"}, "b": {"7B"}, "c": {"7A", "choir"}, "d": nil} {
			check(b.AddStudent(dataset.Student{ID: id, Groups: groups}))
		}
	})
	got := oneBatch(t, s, classes, Filter{Groups: []string{"7A"}}).Students
	if len(got) != 2 || got[0].ID != "a" || got[1].ID != "c" {
		t.Errorf("7A is %v", got)
	}
	_, err := diagnose(t, s, classes, Filter{Groups: []string{"7a"}})
	wantError(t, err, `"7a"`, `"7A", "7B", "choir"`)
}

func TestAParentIsDiagnosedFromTheExercisesUnderIt(t *testing.T) {
	flat := school()
	tree := *flat
	tree.Concepts = slices.Clone(flat.Concepts)
	tree.Concepts[0].Parent, tree.Concepts[1].Parent, tree.Concepts[2].Parent = "number", "number", "maths"
	data := with(&tree, func(b *dataset.Builder) {
		check(b.AddConcept(dataset.Concept{ID: "number", Parent: "maths"}))
		check(b.AddConcept(dataset.Concept{ID: "maths"}))
	})
	eachKind(t, func(t *testing.T, name string) {
		s := newPlain().open(t, name, data)
		if left := s.Model().Card.UntestedConcepts; len(left) > 0 {
			t.Errorf("%v count as untested", left)
		}
		// The model has the tree, so the data that is diagnosed needs none.
		rows := must(diagnose(t, s, flat, Filter{}))
		for _, student := range flat.Students {
			at := func(concept string) row { return rows[[2]string{student.ID, concept}] }
			first, second, number, maths := at(flat.Concepts[0].ID), at(flat.Concepts[1].ID), at("number"), at("maths")
			if maths[4] != 25 || number[4] < max(first[4], second[4]) || number[4] > first[4]+second[4] {
				t.Fatalf("evidence: children %v and %v, parent %v, root %v", first[4], second[4], number[4], maths[4])
			}
			isAmongItsParts := number[1] >= min(first[1], second[1])-0.05 && number[1] <= max(first[1], second[1])+0.05
			if !(number[2] < number[1] && number[1] < number[3]) || !isAmongItsParts {
				t.Fatalf("children %v and %v, parent %v", first, second, number)
			}
		}
	})
}

// lineage puts the first concept under "number", and that under "maths".
func lineage(flat *dataset.Dataset) *dataset.Dataset {
	tree := *flat
	tree.Concepts = slices.Clone(flat.Concepts)
	tree.Concepts[0].Parent = "number"
	return with(&tree, func(b *dataset.Builder) {
		check(b.AddConcept(dataset.Concept{ID: "number", Name: "Number", Parent: "maths"}))
		check(b.AddConcept(dataset.Concept{ID: "maths"}))
	})
}

func TestAParentKeepsItsPlaceWhenItGetsAnExercise(t *testing.T) {
	flat := school()
	later := with(flat, func(b *dataset.Builder) {
		check(b.AddConcept(dataset.Concept{ID: "number", Name: "Number"}))
		check(b.AddExercise(dataset.Exercise{ID: "review", Concepts: []string{"number"}}))
		check(b.AddResponse(dataset.Response{Student: "newcomer", Exercise: "review", Score: 1}))
		check(b.AddResponse(dataset.Response{Student: "newcomer", Exercise: exercisesOn(flat, 0)[0], Score: 0}))
	})
	eachKind(t, func(t *testing.T, name string) {
		rows := must(diagnose(t, newPlain().open(t, name, lineage(flat)), later, Filter{}))
		number, maths := rows[[2]string{"newcomer", "number"}], rows[[2]string{"newcomer", "maths"}]
		if maths[4] != 2 || !maths.near(number) {
			t.Errorf("maths is %v, and number, which is all that lies under it, %v", maths, number)
		}
	})
}

func TestTheMasteryOfAParentOfOneConceptIsItsExpectedScore(t *testing.T) {
	p, data := newPlain(), lineage(school())
	p.Spoil = func(scores *sdk.Scores) { scores.Mastery = tensor.New(scores.Low.Rows, scores.Low.Cols) }
	d := oneBatch(t, p.open(t, "plain", data), data, Filter{Concepts: []string{data.Concepts[0].ID, "number"}})
	if child, parent := d.Mastery.At(0, 0), d.Mastery.At(0, 1); child != 0 || parent != d.Expected.At(0, 1) {
		t.Errorf("the child has mastery %v, and the parent %v with an expected score of %v",
			child, parent, d.Expected.At(0, 1))
	}
}

func TestOneConceptUnderParentsHasNothingToBeSeparatedFrom(t *testing.T) {
	flat, _ := simulate.Generate(simulate.Config{Students: 30, Exercises: 10, Concepts: 1, Answers: 10, MaxTags: 1})
	concerns := must(newPlain().train(t, "factors", lineage(flat))).Card.Concerns
	if slices.ContainsFunc(concerns, func(c Concern) bool { return c.Kind == ConceptsNotSeparated }) {
		t.Errorf("got %v", concerns)
	}
}
