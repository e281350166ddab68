package metrics

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/simulate"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

func near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v", name, got, want)
	}
}

func responses(students, exercises []int32, scores ...float32) dataset.Responses {
	return dataset.Responses{Pairs: sdk.Pairs{Student: students, Exercise: exercises}, Score: scores}
}

func mustSplit(t *testing.T, data *dataset.Dataset, scenario Scenario, seed uint64, share float64) *Split {
	t.Helper()
	split, err := NewSplit(data, scenario, seed, share)
	if err != nil {
		t.Fatal(err)
	}
	return split
}

func TestJudgeOnAWorkedExample(t *testing.T) {
	test := responses(make([]int32, 5), []int32{0, 0, 0, 0, 1}, 1, 1, 0, 0, 0.25)
	predicted := []float32{0.75, 0.25, 0.25, 0, 0.75}
	p := Judge(test, predicted, []bool{false, true})
	near(t, "AUC", *p.AUC.Value, 100*3.5/4, 0)
	near(t, "accuracy", *p.Accuracy.Value, 75, 0)
	near(t, "RMSE", p.RMSE, math.Sqrt((1+9+1+0+4)/16.0/5), 1e-9)
	near(t, "log loss", p.LogLoss, -(2.25*math.Log(0.75)+1.75*math.Log(0.25)+math.Log(0.999))/5, 1e-9)
	near(t, "calibration", p.Calibration, (2*0.125+2*0.25)/5, 1e-9)

	p = Judge(test, predicted, []bool{true, false})
	if p.AUC.Value != nil || p.AUC.Absent == nil || p.Accuracy.Value == nil {
		t.Errorf("one wrong answer has an accuracy and no AUC; got %+v", p)
	}
	if p := Judge(test, predicted, []bool{true, true}); p.AUC.Absent == nil || p.Accuracy.Absent == nil {
		t.Errorf("subjective exercises have neither; got %+v", p)
	}
}

func TestAUCIsTheAreaUnderTheCurve(t *testing.T) {
	const n = 500
	random := rand.New(rand.NewPCG(1, 1))
	test, predicted := responses(make([]int32, n), make([]int32, n), make([]float32, n)...), make([]float32, n)
	values, classes := make([]float64, n), make([]bool, n)
	for i := range n {
		predicted[i] = float32(random.IntN(11)) / 10
		if values[i], classes[i] = float64(predicted[i]), random.Float32() < predicted[i]; classes[i] {
			test.Score[i] = 1
		}
	}
	stat.SortWeightedLabeled(values, classes, nil)
	hits, alarms, _ := stat.ROC(nil, values, classes, nil)
	near(t, "AUC", *Judge(test, predicted, []bool{false}).AUC.Value, 100*integrate.Trapezoidal(alarms, hits), 1e-9)
}

func TestCompareTakesItsNoiseOverStudents(t *testing.T) {
	// The model gains log 2 on both answers of one student, and nothing on those of the other.
	allRight := responses([]int32{0, 0, 1, 1}, nil, 1, 1, 1, 1)
	gain := Compare(allRight, []float32{0.5, 0.5, 0.25, 0.25}, []float32{0.25, 0.25, 0.25, 0.25})
	near(t, "gain", gain.Mean, math.Ln2/2, 1e-9)
	near(t, "noise", gain.Noise, math.Ln2, 1e-9)
	if gain.Better() || gain.Worse() {
		t.Errorf("%+v is within noise", gain)
	}
}

func TestTheDrawIsTheDocumentedOne(t *testing.T) {
	// printf '7|test|s1|e1' | sha256sum
	near(t, "the draw", (&Split{seed: 7}).draw("test", "s1", "e1"), 0xc96a3bbcd55decf9/float64(1<<64), 1e-15)
}

func TestNewcomersAreKeptFromTrainingAndTestedAlone(t *testing.T) {
	data, _ := simulate.Generate(simulate.Config{Students: 200, Exercises: 50, Concepts: 5, Answers: 40, MaxTags: 1})
	count := func(marks []bool) int {
		return len(slices.DeleteFunc(slices.Clone(marks), func(mark bool) bool { return !mark }))
	}
	for scenario, want := range map[Scenario][2]int{
		Standard: {0, 0}, NewStudents: {40, 0}, NewExercises: {0, 10}, NewConcepts: {0, 10}, BothNew: {40, 10},
	} {
		s := mustSplit(t, data, scenario, 3, 0.3)
		if got := [2]int{count(s.NewStudent), count(s.NewExercise)}; got != want {
			t.Errorf("%s has %v new students and exercises, want %v", scenario, got, want)
		}
		observed, test, trained := s.Observed(), s.Test(), map[string]bool{}
		for i, exercise := range observed.Exercise {
			trained[data.Exercises[exercise].Concepts[0]] = true
			if s.NewStudent[observed.Student[i]] || s.NewExercise[exercise] {
				t.Fatalf("%s trains on a newcomer", scenario)
			}
		}
		for i, exercise := range test.Exercise {
			if s.NewStudent[test.Student[i]] != (want[0] > 0) || s.NewExercise[exercise] != (want[1] > 0) ||
				scenario == NewConcepts && trained[data.Exercises[exercise].Concepts[0]] {
				t.Fatalf("%s tests what is not new", scenario)
			}
		}
		near(t, "the share shown", float64(s.Known().Len())/float64(data.Responses.Len()), 0.7, 0.02)
		if reflect.DeepEqual(test, mustSplit(t, data, scenario, 4, 0.3).Test()) {
			t.Errorf("%s ignores the seed", scenario)
		}
	}
}

func TestAttemptsStayTogetherAndTheFirstIsTested(t *testing.T) {
	var b dataset.Builder
	for i := range 200 {
		response := dataset.Response{
			Student:  fmt.Sprint(i % 10),
			Exercise: fmt.Sprint(i % 100 / 10),
			Score:    float32(i / 100),
			Time:     int64(i + 1),
		}
		if err := b.AddResponse(response); err != nil {
			t.Fatal(err)
		}
	}
	data, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	s := mustSplit(t, data, Standard, 0, 0.5)
	if test := s.Test(); slices.Max(test.Score) != 0 || s.Known().Len() != 2*(100-test.Len()) {
		t.Errorf("%d responses are known beside the tested %v", s.Known().Len(), test.Score)
	}
}

func TestLaterAnswersAreTestedFromEarlierOnes(t *testing.T) {
	data := &dataset.Dataset{Students: make([]dataset.Student, 3), Exercises: make([]dataset.Exercise, 4)}
	// Student 0 repeats exercise 0 twice after the cut, and the others have one sitting each.
	students := []int32{0, 0, 0, 0, 0, 0, 0, 1, 1, 2}
	exercises := []int32{0, 0, 0, 1, 2, 3, 3, 0, 1, 0}
	data.Responses = responses(students, exercises, make([]float32, 10)...)
	if _, err := NewSplit(data, Later, 0, 0.5); sdk.CodeOf(err) != sdk.CodeUnsupported {
		t.Errorf("with no order, got %v", err)
	}
	data.Responses.Order = []int32{1, 8, 9, 2, 3, 0, 7, 5, 5, 0}
	s := mustSplit(t, data, Later, 0, 0.5)
	if got := fmt.Sprint(s.Observed().Order, s.Test().Order); got != "[1 2 3 0 5 5 0] [8 7]" {
		t.Errorf("the observed and tested steps are %s", got)
	}
}

func TestALongerHistoryContainsTheShorter(t *testing.T) {
	data, _ := simulate.Generate(simulate.Config{Students: 50, Exercises: 30, Answers: 30})
	s := mustSplit(t, data, NewStudents, 0, 0.2)
	shown := map[[2]int32]bool{}
	for _, answers := range []int{0, 3, 5} {
		known := s.KnownUpTo(answers)
		for i, student := range known.Student {
			shown[[2]int32{student, known.Exercise[i]}] = true
		}
		if want := s.Observed().Len() + 10*answers; known.Len() != want || len(shown) != want {
			t.Errorf("with %d answers each, %d are known and %d have been, want %d",
				answers, known.Len(), len(shown), want)
		}
	}
}

func TestProfileTellsTrueDiagnosesFromOneAbilityAndDOADoesNot(t *testing.T) {
	config := simulate.Config{Students: 600, Exercises: 60, Concepts: 6, Answers: 60, MaxTags: 1}
	data, truth := simulate.Generate(config)
	split := mustSplit(t, data, Standard, 0, 0.3)
	panel := NewPanel(split, split.Known())
	exercisesOf, _ := Tags(data).Transpose(len(data.Concepts))
	exact, flat, same := tensor.New(600, 6), tensor.New(600, 6), tensor.New(600, 6)
	for i, student := range panel.Students {
		for j, concept := range panel.Concepts {
			for _, exercise := range exercisesOf.Row(int(concept)) {
				p := float32(truth.Probability(int(student), int(exercise)))
				exact.Row(i)[j] += p / 10
				for k := range panel.Concepts {
					flat.Row(i)[k] += p / 60
				}
			}
		}
	}
	if profile, doa := *panel.Profile(exact).Value, *panel.DOA(exact).Value; profile < 20 || doa < 72 {
		t.Errorf("the truth has profile %v and DOA %v", profile, doa)
	}
	if profile, doa := panel.Profile(flat), *panel.DOA(flat).Value; profile.Absent == nil || doa < 66 {
		t.Errorf("one ability has profile %+v and DOA %v", profile, doa)
	}
	near(t, "the DOA of a constant", *panel.DOA(same).Value, 50, 0)
}

func TestTheTrivialModelKeepsItsOrderInsideTheUnitInterval(t *testing.T) {
	var last float32
	for residual := float32(-1.5); residual < 1.5; residual += 0.01 {
		p := Trivial{Residuals: []float32{residual}}.Expect(0, 0.5)
		if p <= last || p >= 1 {
			t.Fatalf("a residual of %v gives %v, after %v", residual, p, last)
		}
		last = p
	}
}
