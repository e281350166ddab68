package evaluate

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/metrics"
	"cogdiag/host/internal/simulate"
	"cogdiag/sdk"
)

func term(students, exercises, answers int) *dataset.Dataset {
	data, _ := simulate.Generate(simulate.Config{
		Students: students, Exercises: exercises, Concepts: 3, Answers: answers, Learning: true,
	})
	return data
}

func TestEveryAnswerOfTheNewStudentsIsPredicted(t *testing.T) {
	spec := Spec{Variants: []Variant{{Model: "dina"}}, Scenarios: []metrics.Scenario{metrics.Next}, Seeds: 1}
	next := must(Run(t.Context(), newRuntime(t), term(200, 24, 30), spec)).Scenarios[0]
	auc := map[string]float64{}
	for _, outcome := range next.Outcomes {
		auc[outcome.Name] = *outcome.Figures[AUC].Mean
	}
	names := []string{"dina", metrics.FactorsName, metrics.BestLRName, metrics.EloName, metrics.TrivialName}
	for _, name := range names {
		if auc[name] < auc[metrics.ExerciseMeanName]+3 {
			t.Errorf("%s learns nothing from a history: %v", name, auc)
		}
	}
	if next.Sampled || !slices.Equal(next.Tested, []int{40 * 30}) {
		t.Errorf("%v answers were tested; sampled is %t", next.Tested, next.Sampled)
	}
}

func TestPrefixesGiveWhatEveryStepGives(t *testing.T) {
	rt := newRuntime(t)
	// With so many exercises, training misses some.
	data := term(40, 600, 25)
	for _, variant := range []Variant{{Model: "factors"}, {Model: "simplecd", Settings: sdk.Options{"steps": "4"}}} {
		slow := candidate{can: sdk.Capabilities{NewStudents: true}, fit: trained(rt, variant)}
		quick := slow
		quick.can.EveryStep = true
		trial := must(newTrial(data, metrics.Next, 0, DefaultTestShare, []candidate{slow, quick}))
		if met := len(trial.histories.places); met == 0 || met == trial.test.Len() || trial.test.Len() != 8*25 {
			t.Fatalf("training met the exercises of %d of the %d tested answers", met, trial.test.Len())
		}
		want := must(trial.run(t.Context(), slow, 0)).predicted
		for i, got := range must(trial.run(t.Context(), quick, 0)).predicted {
			if math.Abs(float64(got-want[i])) > 1e-4 {
				t.Fatalf("%s: answer %d is predicted as %v, and from its prefix as %v", variant.Model, i, got, want[i])
			}
		}
	}
}

func TestLongHistoriesAreSampledOnlyIfSomeModelNeedsIt(t *testing.T) {
	data := term(5, 24, 3000)
	for everyStep, sampled := range map[bool]bool{true: false, false: true} {
		candidates := []candidate{{can: sdk.Capabilities{NewStudents: true, EveryStep: everyStep}}}
		trial := must(newTrial(data, metrics.Next, 0, DefaultTestShare, candidates))
		if tested := trial.test.Len(); (tested < 3000) != sampled || tested < 1000 {
			t.Errorf("with every step %t, %d answers are tested", everyStep, tested)
		}
	}
}

func TestAModelThatReadsAheadGetsNoFigures(t *testing.T) {
	cheat := candidate{can: sdk.Capabilities{NewStudents: true, EveryStep: true}}
	cheat.fit = func(context.Context, *dataset.Dataset, uint64) (asker, error) {
		return func(_ context.Context, q question) (answer, error) {
			if q.everyStep {
				return answer{predicted: q.known.Responses.Score}, nil
			}
			return answer{predicted: slices.Repeat([]float32{0.5}, q.pairs.Len())}, nil
		}, nil
	}
	trial := must(newTrial(term(20, 12, 10), metrics.Next, 0, DefaultTestShare, []candidate{cheat}))
	_, err := trial.run(t.Context(), cheat, 0)
	if !isRefusal(err) || !strings.Contains(err.Error(), "what came later") {
		t.Errorf("got %v", err)
	}
}
