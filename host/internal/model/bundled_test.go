package model_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/metrics"
	. "cogdiag/host/internal/model"
	"cogdiag/host/internal/simulate"
	"cogdiag/host/internal/supervisor"
	"cogdiag/host/internal/text"
	"cogdiag/host/internal/train"
	"cogdiag/internal/hash"
	"cogdiag/internal/plugintest"
	"cogdiag/sdk"
)

// trainee is one bundled model, behind its real plugin.
type trainee struct {
	rt Runtime
	*train.Plan
}

func (m trainee) open(t *testing.T, data *dataset.Dataset, seed uint64) *Snapshot {
	t.Helper()
	spec := train.Spec{Model: m.Description.Name, Seed: seed}
	return must(must(train.Run(t.Context(), m.rt, data, spec)).Open(t.Context(), m.rt))
}

// TestEveryBundledModel runs the cases that cognitive diagnosis tools are known to get wrong.
func TestEveryBundledModel(t *testing.T) {
	var names []string
	for _, folder := range must(os.ReadDir("../../../plugins")) {
		names = append(names, folder.Name())
	}
	plugins := supervisor.New(supervisor.Config{Dirs: []string{plugintest.Dir(t, names...)}})
	t.Cleanup(plugins.Close)
	rt := Runtime{Plugins: plugins, Text: text.NewSource(plugins)}
	t.Run("a recipe selects the method of its name", func(t *testing.T) {
		plan := must(train.NewPlan(t.Context(), rt, "fuzzycdf-sigam", sdk.Options{RecipeSetting: "paper"}))
		if method := plan.Settings["method"]; method != "paper" {
			t.Errorf("the method is %q", method)
		}
	})
	t.Run("settings that clash are refused with no data", func(t *testing.T) {
		for field, settings := range map[string]sdk.Options{
			"heads":             {"heads": "5"},
			"folds":             {"folds": "1"},
			"response_features": {"response_features": "none", TextSetting: "0"},
		} {
			_, err := train.NewPlan(t.Context(), rt, "simplecd", settings)
			wantError(t, err, field)
		}
		must(train.NewPlan(t.Context(), rt, "simplecd", sdk.Options{"heads": "5", "encoder": "mlp"}))
	})
	for _, description := range must(rt.Installed(t.Context())) {
		t.Run(description.Name, func(t *testing.T) {
			m, data := trainee{rt, must(train.NewPlan(t.Context(), rt, description.Name, nil))}, awkwardClass()
			s := m.open(t, data, 0)
			if hasPlugin := s.Model().Card.PluginSHA256 != ""; s.Model().HasProbes() != hasPlugin {
				t.Errorf("it has a plugin: %v; it has probes: %v", hasPlugin, !hasPlugin)
			}
			t.Run("all right and all wrong", func(t *testing.T) {
				checkExtremes(t, s, data)
				checkExtremes(t, m.open(t, data, 1), data)
			})
			t.Run("a wrong answer made right", func(t *testing.T) { checkDirection(t, s, data) })
			t.Run("short and long histories", func(t *testing.T) {
				checkHistories(t, s, data, m.Description.Capabilities)
			})
			if !m.Description.Capabilities.ReadsOrder {
				t.Run("repeats with no notion of time", func(t *testing.T) { checkRepeats(t, s, data) })
			}
			t.Run("partial credit", func(t *testing.T) { checkPartialCredit(t, s, data) })
			t.Run("a class of 28", func(t *testing.T) { checkSmallClass(t, m) })
		})
	}
}

// awkwardClass has concepts with odd names, a student who is always right and one who is always wrong, an exercise
// that everyone else gets right, one with no tags, and a concept with no exercise.
func awkwardClass() *dataset.Dataset {
	data, _ := simulate.Generate(simulate.Config{Students: 80, Exercises: 24, Concepts: 4, Answers: 16, MaxTags: 2})
	odd := map[string]string{}
	for i, id := range []string{"a^2 (b)", "1/2", "6.RP.A.3", "分数"} {
		odd[data.Concepts[i].ID], data.Concepts[i].ID = id, id
	}
	for _, exercise := range data.Exercises {
		for i, id := range exercise.Concepts {
			exercise.Concepts[i] = odd[id]
		}
	}
	return with(data, func(b *dataset.Builder) {
		check(b.AddExercise(dataset.Exercise{ID: "~easy", Concepts: []string{"1/2"}}))
		check(b.AddExercise(dataset.Exercise{ID: "~untagged"}))
		check(b.AddConcept(dataset.Concept{ID: "untaught"}))
		for i, student := range data.Students {
			check(b.AddResponse(dataset.Response{Student: student.ID, Exercise: "~easy", Score: 1}))
			check(b.AddResponse(dataset.Response{Student: student.ID, Exercise: "~untagged", Score: float32(i % 2)}))
		}
		for _, exercise := range data.Exercises {
			check(b.AddResponse(dataset.Response{Student: "right", Exercise: exercise.ID, Score: 1}))
			check(b.AddResponse(dataset.Response{Student: "wrong", Exercise: exercise.ID, Score: 0}))
		}
	})
}

const taught = 4

func checkExtremes(t *testing.T, s *Snapshot, data *dataset.Dataset) {
	t.Helper()
	d, overall := oneBatch(t, s, data, Filter{}), map[string]float32{}
	var all []float32
	for i, student := range d.Students {
		for _, expected := range d.Expected.Row(i)[:taught] {
			overall[student.ID] += expected / taught
		}
		all = append(all, overall[student.ID])
	}
	right, wrong := overall["right"], overall["wrong"]
	if right < slices.Max(all)-1e-3 || wrong > slices.Min(all)+1e-3 || !(right-wrong > 0.3) {
		t.Errorf("they get %v and %v, in a class from %v to %v", right, wrong, slices.Min(all), slices.Max(all))
	}
}

// answering gives a student a score on each of the first exercises.
func answering(b *dataset.Builder, data *dataset.Dataset, student string, scores ...float32) {
	for i, score := range scores {
		check(b.AddResponse(dataset.Response{Student: student, Exercise: data.Exercises[i].ID, Score: score}))
	}
}

func checkDirection(t *testing.T, s *Snapshot, data *dataset.Dataset) {
	t.Helper()
	scores := []float32{0, 1, 0, 1, 0, 1, 0, 1}
	for changed := 0; changed < len(scores); changed += 2 {
		rows := must(diagnose(t, s, build(func(b *dataset.Builder) {
			answering(b, data, "before", scores...)
			answering(b, data, "after", slices.Replace(slices.Clone(scores), changed, changed+1, 1)...)
		}), Filter{}))
		for _, concept := range data.Exercises[changed].Concepts {
			before, after := rows[[2]string{"before", concept}], rows[[2]string{"after", concept}]
			if !(after[0] > before[0] && after[1] > before[1]) {
				t.Errorf("%s goes from %v to %v", concept, before, after)
			}
		}
	}
}

func checkHistories(t *testing.T, s *Snapshot, data *dataset.Dataset, can sdk.Capabilities) {
	t.Helper()
	newcomer := func(b *dataset.Builder) { answering(b, data, "007", 1, 0, 1, 1, 0) }
	among := must(diagnose(t, s, with(data, func(b *dataset.Builder) {
		newcomer(b)
		check(b.AddStudent(dataset.Student{ID: "absent"}))
		for i := range 2000 {
			check(b.AddResponse(dataset.Response{
				Student: "tireless", Exercise: data.Exercises[i%24].ID,
				Score: float32(min(i%5, 1)), Time: day(i).UnixMilli(),
			}))
		}
	}), Filter{}))
	for key, alone := range must(diagnose(t, s, build(newcomer), Filter{})) {
		absent, tireless := among[[2]string{"absent", key[1]}], among[[2]string{"tireless", key[1]}]
		if !alone.near(among[key]) {
			t.Errorf("%v is %v alone, and %v in a batch", key, alone, among[key])
		}
		if absent[4] != 0 || !(absent[3]-absent[2] > 0.25) {
			t.Errorf("with no answers, %s is %v", key[1], absent)
		}
		if (tireless[4] >= 100) != can.ReadsOrder ||
			!(tireless[2] <= tireless[1] && tireless[1] <= tireless[3] && tireless[0] >= 0) {
			t.Errorf("with 2,000 answers, %s is %v", key[1], tireless)
		}
	}
}

func TestRecentTriesAreForDiagnosesAndFirstOnesForFitting(t *testing.T) {
	data := awkwardClass()
	retaken := with(data, func(b *dataset.Builder) {
		for i := range data.Responses.Len() {
			retake := data.Response(i)
			retake.Score, retake.Time = 1, day(400).UnixMilli()
			check(b.AddResponse(retake))
		}
	})
	rt := Runtime{Text: text.NewSource(nil)}
	spec := train.Spec{Model: "factors", Settings: sdk.Options{"attempts": "recent", TextSetting: "0"}}
	once := must(train.Run(t.Context(), rt, data, spec)).Card
	twice := must(train.Run(t.Context(), rt, retaken, spec)).Card
	if twice.SetAside != once.SetAside+data.Responses.Len() ||
		math.Abs(twice.HeldOut.LogLoss-once.HeldOut.LogLoss) > 1e-6 {
		t.Errorf("with a retake %d are set aside and the loss is %v, against %v",
			twice.SetAside, twice.HeldOut.LogLoss, once.HeldOut.LogLoss)
	}
}

// checkRepeats has one student drill an exercise, and another get everything wrong and later everything right.
func checkRepeats(t *testing.T, s *Snapshot, data *dataset.Dataset) {
	t.Helper()
	rows := must(diagnose(t, s, build(func(b *dataset.Builder) {
		add := func(student string, exercise int, score float32, order int) {
			response := dataset.Response{Student: student, Exercise: data.Exercises[exercise].ID, Score: score}
			response.Order = int64(1 + order)
			check(b.AddResponse(response))
		}
		add("once", 0, 1, 0)
		for i := range 3000 {
			add("drilled", 0, 1, i)
		}
		for exercise := range 24 {
			add("right", exercise, 1, exercise)
			add("improved", exercise, 0, exercise)
			add("improved", exercise, 1, 24+exercise)
		}
	}), Filter{}))
	for key, row := range rows {
		if like, ok := map[string]string{"drilled": "once", "improved": "right"}[key[0]]; ok {
			if want := rows[[2]string{like, key[1]}]; !row.near(want) {
				t.Errorf("%v is %v, want %v", key, row, want)
			}
		}
	}
}

// checkPartialCredit allows a refusal, but not rounding.
func checkPartialCredit(t *testing.T, s *Snapshot, data *dataset.Dataset) {
	t.Helper()
	rows, err := diagnose(t, s, build(func(b *dataset.Builder) {
		for _, points := range []float32{0, 2.5, 4} {
			answering(b, data, fmt.Sprint(points), points/4)
		}
	}), Filter{})
	if code := sdk.CodeOf(err); code == sdk.CodeInvalid || code == sdk.CodeUnsupported {
		return
	}
	at := func(student string) float32 { return rows[[2]string{student, data.Exercises[0].Concepts[0]}][1] }
	if err != nil || !(at("0") < at("2.5") && at("2.5") < at("4")) {
		t.Errorf("0, 2.5 and 4 out of 4 give %v, %v and %v (%v)", at("0"), at("2.5"), at("4"), err)
	}
}

// checkSmallClass scores the held-out answers by their true probabilities, since 56 outcomes are mostly noise.
func checkSmallClass(t *testing.T, m trainee) {
	t.Helper()
	const classes = 4
	var loss, trivialLoss float64
	for seed := range uint64(classes) {
		config := simulate.Config{Students: 28, Exercises: 10, Concepts: 3, Answers: 10, MaxTags: 2, Seed: seed}
		whole, truth := simulate.Generate(config)
		isHeld := func(i int) bool { return hash.Mix(seed, uint64(i))%5 == 0 }
		class, held := *whole, whole.Responses.Where(isHeld)
		class.Responses = whole.Responses.Where(func(i int) bool { return !isHeld(i) })
		s := m.open(t, &class, 0)
		if warnings := s.Model().Card.Concerns; len(warnings) == 0 {
			t.Error("the card has no warning")
		}
		pairs := make([]Pair, held.Len())
		for i := range pairs {
			pairs[i] = Pair{Student: class.Students[held.Student[i]].ID, Exercise: class.Exercises[held.Exercise[i]].ID}
		}
		lossOf := func(predicted []float32) (mean float64) {
			for i, p := range predicted {
				chance := truth.Probability(int(held.Student[i]), int(held.Exercise[i]))
				logLikelihood := chance*math.Log(float64(p)) + (1-chance)*math.Log(1-float64(p))
				mean -= logLikelihood / float64(classes*len(predicted))
			}
			return mean
		}
		loss += lossOf(must(s.Predict(t.Context(), &class, pairs)))
		trivialLoss += lossOf(metrics.FitTrivial(class.Responses, 28, 10).Predict(held.Pairs))
	}
	if loss > trivialLoss {
		t.Errorf("the log loss is %.4f, and the trivial model's %.4f", loss, trivialLoss)
	}
}
