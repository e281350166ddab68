package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

func TestAStudentAloneGetsTheBitsOfABatch(t *testing.T) {
	eachModel(t, func(t *testing.T, w *world) {
		s := w.train(t, 1, 300)
		cohort, _ := w.draw(2, 100, 0.4)
		batch := must(s.Score(t.Context(), w.everything(cohort)))
		query := w.everything(sdk.Cohort{Students: 1, Responses: cohort.Responses.OfStudents([]int32{70})})
		query.Pairs = sdk.Pairs{Student: []int32{0}, Exercise: []int32{5}}
		alone := must(s.Score(t.Context(), query))
		figures := func(s *sdk.Scores, student int) []float32 {
			return slices.Concat(s.Grid.Row(student), s.Mastery.Row(student), s.Low.Row(student), s.High.Row(student))
		}
		if !slices.Equal(figures(alone, 0), figures(batch, 70)) || alone.Pairs[0] != batch.Grid.At(70, 5) {
			t.Errorf("got %v alone and %v in a batch", figures(alone, 0), figures(batch, 70))
		}
	})
}

func TestNoAnswersGiveThePriorAndThousandsGiveCertainty(t *testing.T) {
	w := newWorld(dina, 3, 10)
	s, truth := w.train(t, 1, 1000), profileOf(0, 2)
	cohort := sdk.Cohort{Students: 2}
	for i := range 2000 {
		answer(&cohort, i/200, float64(i%200) < 200*w.chance(truth, i/200))
	}
	scores := must(s.Score(t.Context(), w.everything(cohort)))
	for concept, want := range []float64{1, 0, 1} {
		wantNear(t, "the prior", float64(scores.Mastery.At(0, concept)), 0.5, 0.06)
		wantNear(t, "its interval", float64(scores.High.At(0, concept)-scores.Low.At(0, concept)), 0.7, 0.15)
		wantNear(t, "mastery", float64(scores.Mastery.At(1, concept)), want, 1e-6)
		wantNear(t, "its interval", float64(scores.High.At(1, concept)-scores.Low.At(1, concept)), 0.04, 0.03)
	}
}

func TestARightAnswerRaisesItsConcepts(t *testing.T) {
	w := newWorld(dina, 4, 18)
	s := w.train(t, 1, 300)
	cohort, _ := w.draw(2, 20, 0.3)
	before := must(s.Score(t.Context(), w.everything(cohort))).Mastery
	for i, score := range cohort.Responses.Score {
		cohort.Responses.Score[i] = 1
		after, student := must(s.Score(t.Context(), w.everything(cohort))).Mastery, int(cohort.Responses.Student[i])
		cohort.Responses.Score[i] = score
		for _, concept := range w.bank.Tags.Row(int(cohort.Responses.Exercise[i])) {
			if was, is := before.Row(student)[concept], after.Row(student)[concept]; score == 0 && is <= was {
				t.Errorf("mastery went from %v to %v", was, is)
			}
		}
	}
}

// The students of one model share its errors in guess and slip, so coverage is taken over many models.
func TestIntervalsCoverTheTruth(t *testing.T) {
	const models, students, concepts, exercises = 25, 50, 4, 20
	w := newWorld(dina, concepts, exercises)
	for _, c := range []struct {
		trainedOn int
		answered  float64
	}{{28, 0.2}, {28, 1}, {500, 1}} {
		var covered float64
		for seed := range uint64(models) {
			cohort, profiles := w.draw(models+seed, students, c.answered)
			query, truth := w.everything(cohort), tensor.New(students, exercises)
			for i := range truth.Data {
				truth.Data[i] = float32(w.chance(profiles[i/exercises], i%exercises))
			}
			scores := must(w.train(t, seed, c.trainedOn).Score(t.Context(), query))
			for i, expected := range query.ExpectedScores(truth).Data {
				if scores.Low.Data[i] <= expected && expected <= scores.High.Data[i] {
					covered += 1.0 / (models * students * concepts)
				}
			}
		}
		wantNear(t, fmt.Sprintf("coverage with %+v", c), covered, 0.9, 0.07)
	}
}

func TestNewExercisesAreFittedFromTheQuery(t *testing.T) {
	w := newWorld(dina, 3, 15)
	s := w.train(t, 1, 1000)
	added := sdk.Bank{Concepts: []string{"new"}, Exercises: []string{"on known concepts", "unanswered"}}
	added.Tags.Append(0, 1)
	added.Tags.Append(3)
	w.add(0.05, 0.4, 0, 1)
	cohort, _ := w.draw(2, 2000, 1)
	extended, _, err := s.admit(t.Context(), &sdk.Query{Cohort: cohort, Added: added})
	if err != nil {
		t.Fatal(err)
	}
	wantNear(t, "guess", extended.fitted.exercises[15].guess, 0.05, 0.03)
	wantNear(t, "slip", extended.fitted.exercises[15].slip, 0.4, 0.05)
	wantNear(t, "the guess of the unanswered one", extended.fitted.exercises[16].guess, 0.16, 0.04)
	if !slices.Equal(extended.fitted.exercises[:15], s.fitted.exercises) {
		t.Error("the known exercises changed")
	}
}

func TestLoadRefusesAStateThatDoesNotFit(t *testing.T) {
	w := newWorld(dina, 2, 6)
	cohort, _ := w.draw(1, 50, 1)
	spoilt := w.fit(t, cohort).State
	spoilt.Arrays[profilesArray].Data[1] = float32(math.NaN())
	for _, state := range []sdk.State{{}, spoilt} {
		if _, err := dina.Load(t.Context(), &sdk.EstimatorModel{Bank: w.bank, State: state}); err == nil {
			t.Error("it was loaded")
		}
	}
}

func TestExplainNamesTheGapAndTheStrategy(t *testing.T) {
	w := newWorld(dina, 3, 18).withStrategies()
	s := w.train(t, 1, 500)
	report := must(s.Explain(t.Context(), 18, &sdk.Query{}))
	for concept, want := range []float64{1.0 / 6, 1.0 / 6, 2.0 / 3} {
		wantNear(t, "a Shapley value", rows(report, "importance")[concept].Values[0], want, 1e-6)
	}
	for pair, want := range []float64{0.5, -0.5, -0.5} {
		wantNear(t, "an interaction", rows(report, "interactions")[pair].Values[0], want, 1e-6)
	}
	for p, want := range map[profile]string{
		profileOf(0, 1):    "most likely use is long",
		profileOf(2):       "most likely use is short",
		profileOf(0, 1, 2): "about equally: long, short",
		profileOf():        "holding them back is c2",
	} {
		query := &sdk.Query{Cohort: w.typical(p), Pairs: sdk.Pairs{Student: []int32{0}, Exercise: []int32{18}}}
		report := must(s.Explain(t.Context(), 18, query))
		if findings := strings.Join(report.Findings, " "); !strings.Contains(findings, want) {
			t.Errorf("got %q, want %q in it", findings, want)
		}
		wantNear(t, "the probability", figure(report, "probability"), float64(must(s.Score(t.Context(), query)).Pairs[0]), 1e-6)
	}
}
