package evaluate

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/metrics"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/simulate"
	"cogdiag/host/internal/supervisor"
	"cogdiag/host/internal/text"
	"cogdiag/host/internal/train"
	"cogdiag/internal/hash"
	"cogdiag/internal/plugintest"
	"cogdiag/sdk"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRuntime(tb testing.TB) model.Runtime {
	dir := plugintest.Dir(tb, "simplecd", "dina", "sigam", "embedder")
	plugins := supervisor.New(supervisor.Config{Dirs: []string{dir}})
	tb.Cleanup(plugins.Close)
	return model.Runtime{Plugins: plugins, Text: text.NewSource(plugins)}
}

// school has times, and a second attempt at every seventh exercise.
func school() *dataset.Dataset {
	data, _ := simulate.Generate(simulate.Config{Students: 60, Exercises: 30, Concepts: 5, Answers: 20, MaxTags: 2})
	var positions []int32
	for i := range int32(data.Responses.Len()) {
		if positions = append(positions, i); i%7 == 0 {
			positions = append(positions, i)
		}
	}
	r := data.Responses.Take(positions)
	for i, position := range positions {
		if i > 0 && position == positions[i-1] {
			r.Time = append(r.Time, r.Time[i-1]+3e8)
		} else {
			r.Time = append(r.Time, 1+int64(hash.Mix(0, uint64(i))%1e9))
		}
	}
	data.Responses = r
	return data.WithTimes(r.Time)
}

// flipped returns data with the opposite score on every response that is, or is not, among some.
func flipped(data *dataset.Dataset, some dataset.Responses, among bool) *dataset.Dataset {
	key := func(r dataset.Responses, i int) [3]int64 {
		return [3]int64{int64(r.Student[i]), int64(r.Exercise[i]), r.Time[i]}
	}
	keys, changed := map[[3]int64]bool{}, *data
	for i := range some.Len() {
		keys[key(some, i)] = true
	}
	changed.Responses.Score = slices.Clone(data.Responses.Score)
	for i, score := range data.Responses.Score {
		if keys[key(data.Responses, i)] == among {
			changed.Responses.Score[i] = 1 - score
		}
	}
	return &changed
}

func TestChangingTheTestAnswersChangesNoPrediction(t *testing.T) {
	rt, data := newRuntime(t), school()
	var models []candidate
	brief := Variant{Model: "simplecd", Settings: sdk.Options{"steps": "4", "attempts": "all"}}
	for _, variant := range []Variant{brief, {Model: "dina"}} {
		can := must(train.NewPlan(t.Context(), rt, variant.Model, nil)).Description.Capabilities
		models = append(models, candidate{name: variant.Model, can: can, fit: trained(rt, variant)})
	}
	for _, scenario := range metrics.Scenarios() {
		if scenario == metrics.Next {
			continue // Its test answers are each other's history: see next_test.go.
		}
		known := must(metrics.NewSplit(data, scenario, 0, 0.3)).Known()
		trialOf := func(data *dataset.Dataset) *trial { return must(newTrial(data, scenario, 0, 0.3, nil)) }
		first := trialOf(data)
		otherTest := trialOf(flipped(data, known, false))
		otherKnown := trialOf(flipped(data, known, true))
		for i, score := range first.test.Score {
			if otherTest.test.Score[i] != 1-score {
				t.Fatalf("%s: a test answer is among the known ones", scenario)
			}
		}
		for _, c := range withBaselines(rt, models, scenario) {
			says := func(trial *trial) *runResult {
				p := must(trial.run(t.Context(), c, 0))
				p.training = 0
				return p
			}
			said := says(first)
			if !reflect.DeepEqual(said, says(otherTest)) {
				t.Errorf("%s, %s: the test answers changed a prediction or a diagnosis", scenario, c.name)
			}
			if scenario == metrics.NewStudents && slices.Equal(said.predicted, says(otherKnown).predicted) {
				t.Errorf("%s, %s: the known answers changed no prediction", scenario, c.name)
			}
		}
	}
}

func TestTheFiguresAreThoseOfTrainAndPredict(t *testing.T) {
	rt, data, settings := newRuntime(t), school(), sdk.Options{"steps": "4"}
	for _, name := range []string{"simplecd", "dina"} {
		spec := Spec{
			Variants:  []Variant{{Model: name, Settings: settings}},
			Scenarios: []metrics.Scenario{metrics.BothNew},
			Seeds:     2,
			SplitSeed: new(uint64(5)),
		}
		got := must(Run(t.Context(), rt, data, spec)).Scenarios[0].Outcomes[0].Figures[LogLoss]

		split := must(metrics.NewSplit(data, metrics.BothNew, 5, DefaultTestShare))
		observed, known, test := *data, *data, split.Test()
		observed.Responses, known.Responses = split.Observed(), split.Known()
		var pairs []model.Pair
		for i, student := range test.Student {
			exercise := data.Exercises[test.Exercise[i]]
			pairs = append(pairs, model.Pair{Student: data.Students[student].ID, Exercise: exercise.ID})
		}
		fitted := must(train.Run(t.Context(), rt, &observed, train.Spec{Model: name, Seed: 1, Settings: settings}))
		snapshot := must(fitted.Open(t.Context(), rt))
		predicted := must(snapshot.Predict(t.Context(), &known, pairs))
		want := metrics.Judge(test, predicted, make([]bool, len(data.Exercises))).LogLoss
		a, b := got.Values[0], got.Values[1]
		if b != want || *got.Mean != (a+b)/2 || math.Abs(*got.Spread-math.Abs(a-b)/math.Sqrt2) > 1e-12 {
			t.Errorf("%s: got %v with mean %v and spread %v, want %v second",
				name, got.Values, *got.Mean, *got.Spread, want)
		}
		settings = nil
	}
}

func TestTheBaselinesFallInTheExpectedOrder(t *testing.T) {
	data, _ := simulate.Generate(simulate.Config{Students: 600, Exercises: 80, Concepts: 4, Answers: 60, MaxTags: 1})
	var last sdk.Progress
	comparison := must(Run(t.Context(), newRuntime(t), data, Spec{
		Variants: []Variant{{Name: "small", Model: "factors", Settings: sdk.Options{"rank": "4"}}}, Seeds: 1,
		Scenarios: []metrics.Scenario{metrics.NewStudents, metrics.NewExercises, metrics.Later},
		Progress:  func(progress sdk.Progress) { last = progress },
	}))
	for _, scenario := range comparison.Scenarios[:2] {
		auc := map[string]float64{}
		for _, outcome := range scenario.Outcomes {
			auc[outcome.Name] = *outcome.Figures[AUC].Mean
		}
		for _, pair := range [][2]string{
			{"small", "IRT"},
			{"trivial", "exercise mean"},
			{"small", "nearest stand-in"},
			{"nearest stand-in", "mean stand-in"},
		} {
			if auc[pair[0]] <= auc[pair[1]] {
				t.Errorf("%s: %s does not beat %s: %v", scenario.Scenario, pair[0], pair[1], auc)
			}
		}
	}
	var curve []float64
	for _, point := range comparison.Scenarios[0].Outcomes[0].ColdStart {
		curve = append(curve, *point.Figures[AUC].Mean)
	}
	if len(curve) != 5 || !slices.IsSorted(curve) {
		t.Errorf("the cold-start curve is %v", curve)
	}
	later := comparison.Scenarios[2]
	if !strings.Contains(later.Absent.String(), "no times") || last.Done != 19 || last.Total != 19 {
		t.Errorf("the last scenario is %+v, and progress ended at %+v", later, last)
	}
}

func TestWhatIsAbsentHasItsReason(t *testing.T) {
	rt := newRuntime(t)
	allRight, partial, booklets := school(), school(), school()
	for i := range allRight.Responses.Score {
		allRight.Responses.Score[i], partial.Responses.Score[i] = 1, float32(i%3)/2
	}
	r := booklets.Responses
	booklets.Responses = r.Where(func(i int) bool { return r.Student[i]%2 == r.Exercise[i]%2 })
	tiny, _ := simulate.Generate(simulate.Config{Students: 3, Exercises: 3, Concepts: 1})
	single, _ := simulate.Generate(simulate.Config{Students: 1, Exercises: 1, Concepts: 1})
	for want, data := range map[string]*dataset.Dataset{
		"all right or all wrong": allRight, "partial credit": partial, "no student's diagnosis differs": booklets,
		"no two tested students differ": tiny, "no answer to test": single, "no answer to train on": {},
	} {
		// JSON has no NaN or infinity, so encoding would fail on one.
		comparison := must(Run(t.Context(), rt, data, Spec{Variants: []Variant{{Model: "dina"}}, Seeds: 1}))
		encoded := string(must(json.Marshal(comparison)))
		if !strings.Contains(encoded, want) {
			t.Errorf("want %q in %.500s", want, encoded)
		}
	}
	closed := candidate{can: sdk.Capabilities{NewStudents: true}}
	refusal := closed.lacks(metrics.BothNew.Needs())
	if closed.lacks(metrics.NewStudents.Needs()) != nil || !strings.Contains(refusal.String(), "no new exercises") {
		t.Error("a model of a fixed bank takes new students, and not new exercises")
	}
}

func TestWhatTrainingMissesByChanceIsLeftToTheTrivialModel(t *testing.T) {
	rt := newRuntime(t)
	data, _ := simulate.Generate(simulate.Config{Students: 40, Exercises: 60, Concepts: 6, Answers: 3, MaxTags: 1})
	spec := Spec{
		Variants:  []Variant{{Model: "fuzzycdf-sigam"}},
		Scenarios: []metrics.Scenario{metrics.Standard, metrics.NewStudents},
		Seeds:     1,
		TestShare: 0.5,
	}
	for _, scenario := range must(Run(t.Context(), rt, data, spec)).Scenarios {
		if outcome := scenario.Outcomes[0]; outcome.Figures[LogLoss].Mean == nil {
			t.Errorf("%s: a model of a fixed bank has %+v", scenario.Scenario, outcome)
		}
	}

	trial, factors := must(newTrial(data, metrics.Standard, 0, 0.5, nil)), trained(rt, Variant{Model: "factors"})
	says := func(c candidate) []float32 { return must(trial.run(t.Context(), c, 0)).predicted }
	closed, open := says(candidate{fit: factors}), says(withBaselines(rt, nil, metrics.Standard)[0])
	fallback := fitTrivial(question{known: trial.known}).Predict(trial.test.Pairs)
	seen, missed := trial.observed.Responses, 0
	for i, got := range closed {
		want := open[i]
		student, exercise := trial.test.Student[i], trial.test.Exercise[i]
		if !slices.Contains(seen.Student, student) || !slices.Contains(seen.Exercise, exercise) {
			want, missed = fallback[i], missed+1
		}
		if math.Abs(float64(got-want)) > 1e-5 {
			t.Errorf("test answer %d is predicted as %v, want %v", i, got, want)
		}
	}
	if missed == 0 || missed == len(closed) {
		t.Errorf("%d of %d test answers are out of reach", missed, len(closed))
	}
}

func TestABadSpecIsRefusedBeforeAnyTraining(t *testing.T) {
	rt, factors := newRuntime(t), Variant{Model: "factors"}
	for want, spec := range map[string]Spec{
		"at least one":            {},
		"dina, dino":              {Variants: []Variant{factors, {Model: "dinah"}}},
		"valid ones are: attempt": {Variants: []Variant{factors, {Model: "dina", Settings: sdk.Options{"width": "8"}}}},
		"named twice":             {Variants: []Variant{factors, factors}},
		"student+exercise, later": {Variants: []Variant{factors}, Scenarios: []metrics.Scenario{"students"}},
		"give 0.2":                {Variants: []Variant{factors}, TestShare: 20},
	} {
		spec.Progress = func(sdk.Progress) { t.Errorf("%s: work began", want) }
		_, err := Run(t.Context(), rt, school(), spec)
		if sdk.CodeOf(err) != sdk.CodeInvalid || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCancellingStopsAtOnce(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var done int
	spec := Spec{Variants: []Variant{{Model: "factors"}}}
	spec.Progress = func(progress sdk.Progress) {
		if done = progress.Done; done == 3 {
			cancel()
		}
	}
	_, err := Run(ctx, newRuntime(t), school(), spec)
	if !errors.Is(err, context.Canceled) || done != 3 {
		t.Errorf("got %v after %d fits", err, done)
	}
}

func BenchmarkRun(b *testing.B) {
	rt := newRuntime(b)
	config := simulate.Config{Students: 1500, Exercises: 950, Concepts: 57, Answers: 135, MaxTags: 1}
	data, _ := simulate.Generate(config)
	for b.Loop() {
		must(Run(b.Context(), rt, data, Spec{Variants: []Variant{{Model: "simplecd"}}, Seeds: 1}))
	}
}
