package main

import (
	"math"
	"slices"
	"testing"

	"cogdiag/sdk"
	"cogdiag/sdk/fuzzy"
	"cogdiag/sdk/tensor"
)

func TestLearnedMeasuresRecoverTheTruth(t *testing.T) {
	w := mixedWorld(1500)
	fit := func(options sdk.Options) *scorer {
		_, s := fitAndLoad(t, fitRequest(w.bank, w.cohort, options))
		return s
	}
	etaError := func(s *scorer) float64 {
		const checked = 150
		var squares float64
		for student := range checked {
			p := s.given(responsesOf(&w.cohort, student))
			for i := range s.exercises {
				squares += math.Pow(float64(p.mean(p.eta(i, p.room))-w.eta.At(i, student)), 2)
			}
		}
		return math.Sqrt(squares / float64(checked*len(s.exercises)))
	}
	original := etaError(fit(sdk.Options{measureOption: minMax, sweepsOption: "200"}))
	for method, options := range map[string]sdk.Options{integratedMethod: nil, paperMethod: {sweepsOption: "600"}} {
		t.Run(method, func(t *testing.T) {
			s := fit(options)
			if learned := etaError(s); original < 1.2*learned {
				t.Errorf("eta's error is %.3f with learned measures, and %.3f with FuzzyCDF's", learned, original)
			}
			last := len(s.exercises) - 1
			for i, e := range s.exercises[:last] {
				if orness := fuzzy.Orness(e.measure); (orness > 0.5) != (i%2 == 1) {
					t.Errorf("exercise %d has the orness %.2f", i, orness)
				}
			}
			if indices := fuzzy.Interactions(s.exercises[last].measure); indices[0][1] > -0.15 || indices[1][2] < 0.15 {
				t.Errorf("a or (b and d) should show redundancy and synergy, not %.2f", indices)
			}
			// The prior on sigma lies near 1, and still pulls it up at this size.
			near(t, "sigma", s.sigma, w.truth.sigma, 0.05)
		})
	}
}

func TestManySkillsStayTractable(t *testing.T) {
	all := fuzzy.Full(fuzzy.MaxSkills).Members()
	cohort := sdk.Cohort{Students: 20}
	for student := range cohort.Students {
		answer(&cohort.Responses, student, 0, float32(student%3)/2)
	}
	for _, options := range []sdk.Options{nil, {sweepsOption: "100"}} {
		_, s := fitAndLoad(t, fitRequest(newBank(len(all), all), cohort, options))
		if e := s.exercises[0]; e.learned != 2*len(all) || !e.graded {
			t.Errorf("the exercise has %d learned values, and graded is %t", e.learned, e.graded)
		}
	}
}

func diagnosis(t *testing.T, s *scorer, cohort sdk.Cohort) *sdk.Scores {
	t.Helper()
	query := &sdk.Query{Cohort: cohort, Grid: []int32{0, 1, 2, 3}, Concepts: []int32{0, 1, 2, 3}}
	for _, sample := range [][]int32{{0, 2}, {0, 3}, {1, 2}, {1, 3}} {
		query.Samples.Append(sample...)
	}
	scores := must(s.Score(t.Context(), query))
	for i, expected := range query.ExpectedScores(scores.Grid).Data {
		low, high := scores.Low.Data[i], scores.High.Data[i]
		if !(0 <= low && low < expected && expected < high && high <= 1) {
			t.Fatalf("the expected score %g has the interval %g to %g", expected, low, high)
		}
	}
	return scores
}

func TestDiagnosesOfNewStudents(t *testing.T) {
	w := mixedWorld(30)
	s := w.scorer()
	together := diagnosis(t, s, w.cohort)
	for student := range int32(w.cohort.Students) {
		own := sdk.Cohort{Students: 1, Responses: w.cohort.Responses.OfStudents([]int32{student})}
		before := diagnosis(t, s, own).Mastery.Data
		if !slices.Equal(before, together.Mastery.Row(int(student))) {
			t.Errorf("student %d is diagnosed differently alone", student)
		}
		own.Responses = own.Responses.Where(func(i int) bool { return i < 8 })
		if wrong := slices.Index(own.Responses.Score, 0); wrong >= 0 {
			before = diagnosis(t, s, own).Mastery.Data
			own.Responses.Score[wrong] = 1
			after := diagnosis(t, s, own).Mastery.Data
			for _, skill := range w.bank.Tags.Row(wrong) {
				if after[skill] <= before[skill] {
					t.Errorf("a right answer takes student %d's mastery from %g to %g",
						student, before[skill], after[skill])
				}
			}
		}
	}

	// The first student has no answers. The second has 2,000, and gets wrong only what needs the first skill.
	long := sdk.Cohort{Students: 2}
	for i := range 2000 {
		exercise := i / 250
		answer(&long.Responses, 1, exercise, []float32{0, 1, 0, 1, 0, 1, 1, 1}[exercise])
	}
	scores := diagnosis(t, s, long)
	near(t, "the prior mastery of an average skill", scores.Mastery.At(0, 2), 0.5, 0.02)
	if x := scores.Mastery.Row(1); x[0] > 0.1 || slices.Min(x[1:]) < 0.9 {
		t.Errorf("a long history gives the masteries %v", x)
	}
}

// The model puts no score above 1 - slip, however many answers say otherwise.
func TestAnIntervalReachesWhatALongHistoryShows(t *testing.T) {
	w, flawless := mixedWorld(1), sdk.Cohort{Students: 1}
	for i := range 400 {
		answer(&flawless.Responses, 0, i/100, 1)
	}
	if high := slices.Min(diagnosis(t, w.scorer(), flawless).High.Data); high < 0.97 {
		t.Errorf("400 right answers of 400 give an interval that ends at %.2f", high)
	}
}

func TestWeighingAndSamplingAgree(t *testing.T) {
	w := mixedWorld(6)
	fixed := newPopulation(w.truth)
	for student := range w.cohort.Students {
		// The shortest histories leave some skills untouched.
		own := responsesOf(&w.cohort, student)[:min(student*student, 9)]
		weighed, sampled := fixed.given(own), fixed.sampled(own)
		if weighed.x.Cols == sampled.x.Cols {
			t.Fatal("nine answers were too many to weigh")
		}
		for skill := range w.truth.difficulty {
			near(t, "the sampled mastery", sampled.mean(sampled.x.Row(skill)), weighed.mean(weighed.x.Row(skill)), 0.07)
		}
	}
}

func TestLoadRefusesAStateOfAnotherShape(t *testing.T) {
	state := sdk.State{Arrays: map[string]tensor.Matrix{skillsArray: tensor.New(1, 1)}}
	model := &sdk.EstimatorModel{Bank: newBank(1, []int32{0}), State: state}
	if _, err := (fuzzyCDF{}).Load(t.Context(), model); sdk.CodeOf(err) != sdk.CodeInvalid {
		t.Errorf("got %v", err)
	}
	w := mixedWorld(10)
	request := fitRequest(w.bank, w.cohort, nil)
	fit, _ := fitAndLoad(t, request)
	delete(fit.State.Arrays, axesArray)
	model = &sdk.EstimatorModel{Options: request.Options, Bank: w.bank, State: fit.State}
	if _, err := (fuzzyCDF{}).Load(t.Context(), model); sdk.CodeOf(err) != sdk.CodeInvalid {
		t.Errorf("peaks without axes give %v", err)
	}
}
