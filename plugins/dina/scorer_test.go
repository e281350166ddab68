package main

import (
	"fmt"
	"math"
	"math/rand/v2"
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
		wantNear(t, "its interval", float64(scores.High.At(0, concept)-scores.Low.At(0, concept)), 0.85, 0.1)
		wantNear(t, "mastery", float64(scores.Mastery.At(1, concept)), want, 1e-6)
		wantNear(t, "its interval", float64(scores.High.At(1, concept)-scores.Low.At(1, concept)), 0.05, 0.03)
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

// drawContinuous makes up students who have a level on each concept, and gives their true chances.
func (w *world) drawContinuous(seed uint64, students int, share float64) (cohort sdk.Cohort, truth tensor.Matrix) {
	random, truth := rand.New(rand.NewPCG(seed, 0)), tensor.New(students, len(w.guess))
	for student := range students {
		cohort.Students++
		general, levels := random.NormFloat64(), make([]float64, len(w.bank.Concepts))
		for concept := range levels {
			levels[concept] = general + 0.7*random.NormFloat64()
		}
		for exercise, guess := range w.guess {
			tags, level := w.bank.Tags.Row(exercise), 15*(guess-0.18)
			for _, concept := range tags {
				level += levels[concept] / float64(len(tags))
			}
			truth.Row(student)[exercise] = float32(tensor.Logistic(level))
			if random.Float64() < share {
				answer(&cohort, exercise, random.Float64() < tensor.Logistic(level))
			}
		}
	}
	return cohort, truth
}

func TestIntervalsCoverStudentsWhoAreInNoClass(t *testing.T) {
	for _, e := range []estimator{dina, dino, gdina} {
		w := newWorld(e, 4, 60)
		trainedOn, _ := w.drawContinuous(1, 500, 1)
		s := w.load(t, trainedOn, nil)
		for _, answered := range []float64{0.05, 0.25, 1} {
			cohort, truth := w.drawContinuous(2, 500, answered)
			query := w.everything(cohort)
			scores := must(s.Score(t.Context(), query))
			var covered float64
			for i, expected := range query.ExpectedScores(truth).Data {
				if scores.Low.Data[i] <= expected && expected <= scores.High.Data[i] {
					covered += 1 / float64(len(scores.Low.Data))
				}
			}
			t.Logf("%s with a share of %v answered covers %.1f%%", e.name, answered, 100*covered)
			wantNear(t, fmt.Sprintf("the coverage of %s with %v answered", e.name, answered), covered, 0.9, 0.05)
		}
	}
}

func TestOwnPriorsKeepTheDifferenceBetweenGroups(t *testing.T) {
	w := newWorld(dina, 4, 18)
	s := w.train(t, 1, 2000)
	cohort, profiles := w.draw(2, 6000, 0.4)
	for _, hasFirst := range []bool{false, true} {
		// One student in five of each group is unlike the rest.
		var members []int32
		var truth float64
		for student, p := range profiles {
			if p.Has(0) == hasFirst || student%4 == 0 {
				members, truth = append(members, int32(student)), truth+float64(p&1)
			}
		}
		truth /= float64(len(members))
		query := w.everything(sdk.Cohort{Students: len(members), Responses: cohort.Responses.OfStudents(members)})
		prevalence := func() (mean float64) {
			for row := range slices.Chunk(must(s.Score(t.Context(), query)).Mastery.Data, 4) {
				mean += float64(row[0]) / float64(len(members))
			}
			return mean
		}
		if shrunk := prevalence(); math.Abs(shrunk-truth) < 0.08 {
			t.Errorf("the trained prior gives %v for %v, which leaves nothing to test", shrunk, truth)
		}
		query.OwnPrior = true
		wantNear(t, "the prevalence", prevalence(), truth, 0.035)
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
	extended, _, err := s.withNewcomers(t.Context(), &sdk.Query{Cohort: cohort, Added: added})
	if err != nil {
		t.Fatal(err)
	}
	wantNear(t, "guess", extended.fitted.chances[30], 0.05, 0.03)
	wantNear(t, "slip", 1-extended.fitted.chances[31], 0.4, 0.05)
	wantNear(t, "the guess of the unanswered one", extended.fitted.chances[32], 0.16, 0.04)
	if !slices.Equal(extended.fitted.chances[:30], s.fitted.chances) {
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
		scored := must(s.Score(t.Context(), query)).Pairs[0]
		wantNear(t, "the probability", figure(report, "probability"), float64(scored), 1e-6)
	}
}
