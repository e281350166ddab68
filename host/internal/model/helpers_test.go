package model_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"cogdiag/host/internal/dataset"
	. "cogdiag/host/internal/model"
	"cogdiag/host/internal/model/modeltest"
	"cogdiag/host/internal/simulate"
	"cogdiag/host/internal/train"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(err error) { must(0, err) }

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got %v, want an error with %q", err, part)
		}
	}
}

// plain adds short ways to train and open a model.
type plain struct{ *modeltest.Plain }

func newPlain() *plain { return &plain{modeltest.NewPlain()} }

func (p *plain) train(t *testing.T, name string, data *dataset.Dataset) (*Model, error) {
	t.Helper()
	spec := train.Spec{Model: name, Settings: sdk.Options{TextSetting: "0", "rank": "3"}}
	return train.Run(t.Context(), p.Runtime(), data, spec)
}

func (p *plain) open(t *testing.T, name string, data *dataset.Dataset) *Snapshot {
	t.Helper()
	return must(must(p.train(t, name, data)).Open(t.Context(), p.Runtime()))
}

// eachKind runs a test on an estimator that keeps newcomers, and on one that is sent them with each query.
func eachKind(t *testing.T, test func(t *testing.T, name string)) {
	t.Helper()
	for _, name := range []string{"factors", "plain"} {
		t.Run(name, func(t *testing.T) { test(t, name) })
	}
}

func school() *dataset.Dataset {
	data, _ := simulate.Generate(simulate.Config{Students: 60, Exercises: 60, Concepts: 3, Answers: 25, MaxTags: 2})
	return data
}

// with returns data and whatever add gives to its builder.
func with(data *dataset.Dataset, add func(*dataset.Builder)) *dataset.Dataset {
	var b dataset.Builder
	for _, concept := range data.Concepts {
		check(b.AddConcept(concept))
	}
	for _, exercise := range data.Exercises {
		check(b.AddExercise(exercise))
	}
	r := data.Responses
	for i := r.Len() - 1; i >= 0; i-- {
		student, exercise := data.Students[r.Student[i]].ID, data.Exercises[r.Exercise[i]].ID
		check(b.AddResponse(dataset.Response{Student: student, Exercise: exercise, Score: r.Score[i]}))
	}
	add(&b)
	return must(b.Build())
}

// withNewcomers adds an exercise on a new concept, whose ids sort first. Every third student has answered it.
func withNewcomers(data *dataset.Dataset) *dataset.Dataset {
	return with(data, func(b *dataset.Builder) {
		check(b.AddExercise(dataset.Exercise{ID: "!exercise", Concepts: []string{"!concept"}}))
		for i := 0; i < len(data.Students); i += 3 {
			response := dataset.Response{Student: data.Students[i].ID, Exercise: "!exercise", Score: float32(i % 2)}
			check(b.AddResponse(response))
		}
	})
}

// row is mastery, expected score, low, high, evidence and earned.
type row [6]float32

func (r row) near(other row) bool {
	return slices.EqualFunc(r[:], other[:], func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 })
}

func diagnose(t *testing.T, s *Snapshot, data *dataset.Dataset, filter Filter) (map[[2]string]row, error) {
	t.Helper()
	rows := map[[2]string]row{}
	return rows, s.Diagnose(t.Context(), data, filter, func(d *Diagnoses) error {
		for i, student := range d.Students {
			for j, concept := range d.Concepts {
				var figures row
				for k, matrix := range []tensor.Matrix{d.Mastery, d.Expected, d.Low, d.High, d.Evidence, d.Earned} {
					figures[k] = matrix.At(i, j)
				}
				rows[[2]string{student.ID, concept.ID}] = figures
			}
		}
		return nil
	})
}
