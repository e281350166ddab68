package model_test

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"cogdiag/host/internal/dataset"
	. "cogdiag/host/internal/model"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

func TestAStudentAloneGetsTheFiguresOfABatch(t *testing.T) {
	eachKind(t, func(t *testing.T, name string) {
		s, data := newPlain().open(t, name, school()), withNewcomers(school())
		all := must(diagnose(t, s, data, Filter{}))
		if len(all) != 60*4 {
			t.Fatalf("there are %d rows", len(all))
		}
		for _, student := range data.Students[:4] {
			filter := Filter{Students: []string{student.ID}, Concepts: []string{"!concept", data.Concepts[2].ID}}
			for key, alone := range must(diagnose(t, s, data, filter)) {
				if !alone.near(all[key]) {
					t.Errorf("%v: %v alone, %v in a batch", key, alone, all[key])
				}
			}
		}
	})
}

func TestNewcomersGetTheSameFiguresWhetherKeptOrSent(t *testing.T) {
	p, data := newPlain(), withNewcomers(school())
	keeping := p.open(t, "factors", school())
	kept := must(diagnose(t, keeping, data, Filter{}))
	same := must(keeping.Model().AsPlugin("plain"))
	for key, sent := range must(diagnose(t, must(same.Open(t.Context(), p.Runtime())), data, Filter{})) {
		if !sent.near(kept[key]) {
			t.Fatalf("%v: %v sent, %v kept", key, sent, kept[key])
		}
	}
	for i, want := range [][2]float32{{1, 0}, {0, 0}, {0, 0}, {1, 1}} {
		if got := kept[[2]string{data.Students[i].ID, "!concept"}]; [2]float32(got[4:]) != want {
			t.Errorf("student %d has the evidence %v, want %v", i, got[4:], want)
		}
	}
}

func TestNewcomersComeLastInACohort(t *testing.T) {
	p, data := newPlain(), withNewcomers(school())
	s := must(p.open(t, "plain", school()).Extend(t.Context(), data))
	var own []int32
	p.Observe = func(query *sdk.Query) { own = query.Responses.OfStudents([]int32{0}).Exercise }
	must(diagnose(t, s, data, Filter{}))
	if !slices.IsSorted(own) || own[len(own)-1] != 60 {
		t.Errorf("the first student's exercises are %v", own)
	}
	if must(s.Extend(t.Context(), data)) != s {
		t.Error("the same newcomers were taken in twice")
	}
}

func TestBatchesChangeNothing(t *testing.T) {
	const students = 2 * BatchStudents
	s, exercises := newPlain().open(t, "factors", school()), school().Exercises
	var pairs []Pair
	data := with(&dataset.Dataset{}, func(b *dataset.Builder) {
		for i := range students {
			response := dataset.Response{Student: fmt.Sprint(i), Exercise: exercises[0].ID, Score: float32(i % 2)}
			check(b.AddResponse(response))
			pairs = append(pairs, Pair{Student: fmt.Sprint(i), Exercise: exercises[1].ID})
		}
	})
	rows, probabilities := must(diagnose(t, s, data, Filter{})), must(s.Predict(t.Context(), data, pairs))
	concept := exercises[0].Concepts[0]
	for i := range students {
		if !rows[[2]string{fmt.Sprint(i), concept}].near(rows[[2]string{fmt.Sprint(i % 2), concept}]) ||
			!(row{probabilities[i]}).near(row{probabilities[i%2]}) {
			t.Fatalf("student %d differs from one with the same answer", i)
		}
	}
	if wrong, right := rows[[2]string{"0", concept}], rows[[2]string{"1", concept}]; wrong[1] >= right[1] {
		t.Errorf("a wrong answer gives %v, and a right one %v", wrong, right)
	}
}

func TestBatchesComeInOrderAndStopAtAnError(t *testing.T) {
	s, exercise := newPlain().open(t, "factors", school()), school().Exercises[0].ID
	data := with(&dataset.Dataset{}, func(b *dataset.Builder) {
		for i := range 4 * BatchStudents {
			check(b.AddResponse(dataset.Response{Student: fmt.Sprint(i), Exercise: exercise, Score: 1}))
		}
	})
	var seen []dataset.Student
	batches, full := 0, errors.New("the disk is full")
	err := s.Diagnose(t.Context(), data, Filter{}, func(d *Diagnoses) error {
		if seen, batches = append(seen, d.Students...), batches+1; batches == 3 {
			return full
		}
		return nil
	})
	if !errors.Is(err, full) || batches != 3 || !reflect.DeepEqual(seen, data.Students[:len(seen)]) {
		t.Errorf("got %v after %d batches of %d students in all", err, batches, len(seen))
	}
}

func TestExpectedScoreIsTheMeanPredictionOnTheSample(t *testing.T) {
	data := school()
	s, student := newPlain().open(t, "factors", data), data.Students[7].ID
	var pairs []Pair
	for _, exercise := range s.SampleOf(1) {
		id := data.Exercises[exercise].ID
		pairs = append(pairs, Pair{Student: "new student", Exercise: id}, Pair{Student: student, Exercise: id})
	}
	var sum float32
	for i, probability := range must(s.Predict(t.Context(), data, pairs)) {
		sum += probability * float32(i%2)
	}
	got := must(diagnose(t, s, data, Filter{}))[[2]string{student, data.Concepts[1].ID}][1]
	if len(pairs) != 2*SampleSize || !(row{got}).near(row{sum / SampleSize}) {
		t.Errorf("the expected score is %v, and the mean of %d predictions %v", got, len(pairs)/2, sum/SampleSize)
	}
}

func TestTheSampleIsKnownExercisesSpreadOverDifficulty(t *testing.T) {
	var tested, want []int32
	var eases []float32
	for exercise := range int32(40) {
		tested, eases = append(tested, exercise), append(eases, -float32(exercise))
		if exercise < 32 && exercise%2 == 0 {
			want = append(want, exercise)
		}
	}
	if got := Sample(tested, 32, eases); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAConceptWithNoExerciseHasNoFigures(t *testing.T) {
	p := newPlain()
	p.Description.Capabilities.NewConcepts = false
	s := p.open(t, "plain", school())
	data := with(school(), func(b *dataset.Builder) { check(b.AddConcept(dataset.Concept{ID: "!idle"})) })
	student, tested := data.Students[0].ID, data.Concepts[1].ID
	for _, concepts := range [][]string{nil, {"!idle"}, {"!idle", tested}} {
		for key, figures := range must(diagnose(t, s, data, Filter{Students: []string{student}, Concepts: concepts})) {
			if math.IsNaN(float64(figures[1])) != (key[1] == "!idle") {
				t.Errorf("asked for %q, %v has %v", concepts, key, figures)
			}
		}
	}
}

func TestKnownExercisesStayFrozen(t *testing.T) {
	s, data := newPlain().open(t, "factors", school()), school()
	before := must(diagnose(t, s, data, Filter{}))
	data.Exercises[0].Concepts = nil
	for key, after := range must(diagnose(t, s, data, Filter{})) {
		if after != before[key] {
			t.Fatalf("%v changed", key)
		}
	}
	warnings := s.Review(data)
	if len(warnings) != 1 || !strings.HasSuffix(warnings[0].String(), fmt.Sprintf(": %q", data.Exercises[0].ID)) {
		t.Errorf("the warnings are %q", warnings)
	}
	for i := range 31 {
		data.Exercises[i].Concepts = nil
	}
	_, err := diagnose(t, s, data, Filter{})
	wantError(t, err, "another bank", "31 of the 60")
}

func TestWhatAnEstimatorReturnsIsChecked(t *testing.T) {
	p, data := newPlain(), school()
	s := p.open(t, "plain", data)
	for cause, spoil := range map[string]func(*sdk.Scores){
		"NaN":          func(s *sdk.Scores) { s.Grid.Data[0] = float32(math.NaN()) },
		"1 x 1":        func(s *sdk.Scores) { s.Mastery = tensor.New(1, 1) },
		"upper bounds": func(s *sdk.Scores) { s.High = tensor.Matrix{} },
	} {
		p.Spoil = spoil
		_, err := diagnose(t, s, data, Filter{})
		wantError(t, err, "plain", cause)
	}
	p.Spoil = func(s *sdk.Scores) { *s = sdk.Scores{Grid: s.Grid} }
	for key, figures := range must(diagnose(t, s, data, Filter{})) {
		if figures[0] != figures[1] || !math.IsNaN(float64(figures[2])) {
			t.Fatalf("with neither masteries nor bounds, %v has %v", key, figures)
		}
	}
}
