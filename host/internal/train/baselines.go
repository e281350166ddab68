package train

import (
	"context"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/factor"
	"cogdiag/host/internal/metrics"
	"cogdiag/host/internal/model"
	"cogdiag/sdk"
)

// IRTSettings makes the factors a two-parameter item response model.
func IRTSettings() sdk.Options {
	return sdk.Options{"rank": "1", "offsets": "false", factor.LearningOption: "false", model.TextSetting: "0"}
}

// fitIRT fits one ability per student to the first attempts that are not held.
func fitIRT(ctx context.Context, request *sdk.FitRequest, held []bool) (*factor.Session, error) {
	plain := *request
	plain.Options = IRTSettings()
	plain.Progress = func(sdk.Progress) {}
	plain.Bank = sdk.Bank{
		Concepts: request.Bank.Concepts, Tags: request.Bank.Tags, KnownConcepts: request.Bank.KnownConcepts,
	}
	plain.Responses = factor.Unordered(request.Responses).Where(func(i int) bool {
		return !held[i] && !dataset.IsRepeat(request.Responses, i)
	})
	return factor.Begin(ctx, &plain, nil)
}

// heldTest is the held responses, with what the baselines predict for them.
type heldTest struct {
	responses sdk.Responses
	stepwise  bool
	baselines []prediction
}

type prediction struct {
	name          string
	probabilities []float32
}

// newHeldTest has the baselines predict the held responses from what the model has to go on.
func newHeldTest(request *sdk.FitRequest, holdout factor.Holdout, irt *factor.Session) *heldTest {
	test := &heldTest{stepwise: holdout.Stepwise}
	test.responses = request.Responses.Where(func(i int) bool { return holdout.Held[i] })
	all := request.Responses
	all.Time = nil // The baselines read only the order, and the copy is large.
	visible := all.Where(func(i int) bool { return !holdout.Held[i] })
	trivial := metrics.FitTrivial(visible, request.Students, request.Bank.Tags.Len())
	pairs := test.responses.Pairs
	if holdout.Stepwise {
		students, held := holdout.Students(&request.Cohort)
		elo := metrics.FitElo(visible, request.Bank.Tags, len(request.Bank.Concepts))
		test.baselines = []prediction{
			{metrics.EloName, factor.Marked(elo.PredictSteps(students.Responses), held)},
			{metrics.TrivialName, factor.Marked(trivial.PredictSteps(students.Responses), held)},
		}
	} else {
		test.baselines = []prediction{
			{metrics.IRTName, irt.Scores(&sdk.Query{Pairs: pairs}, nil).Pairs},
			{metrics.TrivialName, trivial.Predict(pairs)},
		}
	}
	test.baselines = append(test.baselines, prediction{metrics.ExerciseMeanName, trivial.ExerciseMean().Predict(pairs)})
	return test
}

// judge scores the model's predictions beside the baselines'. It returns nil if no response was held out.
func (t *heldTest) judge(bank *sdk.Bank, predicted factor.HeldOut) *model.HeldOut {
	if t.responses.Len() == 0 {
		return nil
	}
	heldOut := &model.HeldOut{
		Responses:   t.responses.Len(),
		Stepwise:    t.stepwise,
		Performance: metrics.Judge(t.responses, predicted.Model, bank.Subjective),
		Bins:        metrics.CalibrationBins(t.responses.Score, predicted.Model),
	}
	baselines := t.baselines
	if !slices.Equal(predicted.Model, predicted.Factors) {
		baselines = append([]prediction{{metrics.FactorsName, predicted.Factors}}, baselines...)
	}
	for _, baseline := range baselines {
		heldOut.Baselines = append(heldOut.Baselines, model.Baseline{
			Name:        baseline.name,
			Performance: metrics.Judge(t.responses, baseline.probabilities, bank.Subjective),
			Gain:        metrics.Compare(t.responses, predicted.Model, baseline.probabilities),
		})
	}
	return heldOut
}
