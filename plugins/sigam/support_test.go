package main

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"cogdiag/sdk"
	"cogdiag/sdk/fuzzy"
	"cogdiag/sdk/tensor"
)

// newBank names the concepts a, b, ... and the exercises e0, e1, ...
func newBank(concepts int, tags ...[]int32) sdk.Bank {
	bank := sdk.Bank{KnownConcepts: concepts, KnownExercises: len(tags), Subjective: make([]bool, len(tags))}
	for concept := range concepts {
		bank.Concepts = append(bank.Concepts, string(rune('a'+concept)))
	}
	for exercise, row := range tags {
		bank.Exercises = append(bank.Exercises, fmt.Sprint("e", exercise))
		bank.Tags.Append(row...)
	}
	return bank
}

// world is a known model, and students drawn from it who answered everything.
type world struct {
	bank   sdk.Bank
	truth  *parameters
	cohort sdk.Cohort
	// eta has a row per exercise.
	eta tensor.Matrix
}

// mixedWorld has conjunctive and disjunctive exercises in turn, of which the last third are graded, and then one
// that needs its first skill or both the others.
func mixedWorld(students int) world {
	tags := [][]int32{
		{0, 1}, {2, 3}, {0, 2}, {1, 3}, {0, 3}, {1, 2}, {1, 2, 3}, {0, 1, 2},
		{2, 3}, {0, 1}, {1, 2}, {0, 3},
		{0, 1, 3},
	}
	w := world{bank: newBank(4, tags...), truth: &parameters{difficulty: []float32{0.3, -0.2, 0, 0.1}, sigma: 0.1}}
	for i, row := range tags {
		e := exercise{tags: row, graded: i >= 8, slip: 0.15, guess: 0.2, measure: fuzzy.Conjunctive(len(row))}
		if i == len(tags)-1 {
			e.measure = fuzzy.AnyOf(3, 0b001, 0b110)
		} else if i%2 == 1 {
			e.measure = fuzzy.Disjunctive(len(row))
		}
		w.truth.exercises, w.bank.Subjective[i] = append(w.truth.exercises, e), e.graded
	}
	random := newNoise(7, 7)
	drawn := drawPopulation(w.truth, students, random)
	w.eta, w.cohort.Students = tensor.New(len(tags), students), students
	for i, e := range w.truth.exercises {
		e.measure.Integrate(w.eta.Row(i), drawn.x, e.tags)
	}
	for student := range students {
		for i, e := range w.truth.exercises {
			p, score := e.success(w.eta.At(i, student)), float32(0)
			if e.graded {
				score = min(max(p+w.truth.sigma*float32(random.NormFloat64()), 0), 1)
			} else if random.Float32() < p {
				score = 1
			}
			answer(&w.cohort.Responses, student, i, score)
		}
	}
	return w
}

// scorer diagnoses by the true model.
func (w world) scorer() *scorer {
	return newScorer(&w.bank, &fitted{parameters: w.truth, scoreVariances: make([]float32, len(w.truth.exercises))})
}

func answer(r *sdk.Responses, student, exercise int, score float32) {
	r.Student = append(r.Student, int32(student))
	r.Exercise = append(r.Exercise, int32(exercise))
	r.Score = append(r.Score, score)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fitRequest(bank sdk.Bank, cohort sdk.Cohort, given sdk.Options) *sdk.FitRequest {
	options := must(sdk.ResolveOptions(fuzzyCDF{}.Describe().Options, given))
	return &sdk.FitRequest{Options: options, Bank: bank, Cohort: cohort, Threads: 2, Progress: func(sdk.Progress) {}}
}

func fitAndLoad(t *testing.T, request *sdk.FitRequest) (*sdk.Fit, *scorer) {
	t.Helper()
	fit := must(fuzzyCDF{}.Fit(t.Context(), request))
	model := &sdk.EstimatorModel{Options: request.Options, Bank: request.Bank, State: fit.State}
	return fit, must(fuzzyCDF{}.Load(t.Context(), model)).(*scorer)
}

// cells returns the numbers in a report's table.
func cells(t *testing.T, report *sdk.Report, table, label string) []float64 {
	t.Helper()
	for _, found := range report.Tables {
		i := slices.IndexFunc(found.Rows, func(r sdk.Row) bool { return r.Label == label })
		if found.Name == table && i >= 0 {
			return found.Rows[i].Values
		}
	}
	t.Fatalf("the report has no row %q in %q: %+v", label, table, report)
	return nil
}

func near[T float32 | float64](t *testing.T, what string, got, want, tolerance T) {
	t.Helper()
	if !(math.Abs(float64(got-want)) <= float64(tolerance)) {
		t.Errorf("%s is %g, want %g within %g", what, got, want, tolerance)
	}
}
