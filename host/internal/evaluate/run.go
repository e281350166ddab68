package evaluate

import (
	"context"
	"fmt"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/metrics"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/train"
	"cogdiag/sdk"
)

// Run compares the spec's models and the baselines on data. It refuses an unknown model or setting before it trains
// anything. All but the training times depend on the data and the spec alone.
func Run(ctx context.Context, rt model.Runtime, data *dataset.Dataset, spec Spec) (*Comparison, error) {
	if err := spec.Check(); err != nil {
		return nil, err
	}
	e := &evaluation{Spec: spec.withDefaults(data), data: data}
	comparison := &Comparison{TestShare: e.TestShare, Seeds: e.Seeds, SplitSeed: e.SplitSeed}
	var models []candidate
	for _, variant := range e.Variants {
		plan, err := train.NewPlan(ctx, rt, variant.Model, variant.Settings)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", variant.name(), err)
		}
		comparison.Models = append(comparison.Models, ComparedModel{variant.name(), variant.Model, plan.Settings})
		models = append(models, candidate{
			name:     variant.name(),
			can:      plan.Description.Capabilities,
			fit:      trained(rt, variant),
			passMark: plan.PassMark(),
		})
	}
	// If all the models predict the same pass, so do the baselines.
	if !slices.ContainsFunc(models, func(c candidate) bool { return c.passMark != models[0].passMark }) {
		e.data = models[0].passMark.CutDataset(data)
	}
	byScenario := make([][]candidate, len(e.Scenarios))
	for i, scenario := range e.Scenarios {
		byScenario[i] = models
		if !e.NoBaselines {
			byScenario[i] = withBaselines(rt, models, scenario)
		}
		e.progress.Total += e.Seeds * len(byScenario[i])
	}
	for i, scenario := range e.Scenarios {
		outcome, err := e.compare(ctx, scenario, byScenario[i])
		if err != nil {
			return nil, err
		}
		comparison.Scenarios = append(comparison.Scenarios, outcome)
	}
	return comparison, nil
}

type evaluation struct {
	Spec
	data     *dataset.Dataset
	progress sdk.Progress
}

func (e *evaluation) advance(fits int) {
	e.progress.Stage = "evaluating"
	e.progress.Done += fits
	e.Progress(e.progress)
}

// compare runs every candidate on each seed's split of one scenario.
func (e *evaluation) compare(
	ctx context.Context, scenario metrics.Scenario, candidates []candidate,
) (ScenarioOutcome, error) {
	result := ScenarioOutcome{Scenario: scenario}
	for _, c := range candidates {
		result.Outcomes = append(result.Outcomes, Outcome{
			Name: c.name, Baseline: c.baseline, Absent: c.lacks(scenario.Needs()), Figures: Figures{},
		})
	}
	e.advance(0)
	for seed := range uint64(e.Seeds) {
		splitSeed := seed
		if e.SplitSeed != nil {
			splitSeed = *e.SplitSeed
		}
		t, err := newTrial(e.data, scenario, splitSeed, e.TestShare, candidates)
		if err == nil && e.Unanswered {
			t.known = t.observed
		}
		if isRefusal(err) {
			e.advance((e.Seeds - int(seed)) * len(candidates))
			return ScenarioOutcome{Scenario: scenario, Absent: new(message.Of(err))}, ctx.Err()
		} else if err != nil {
			return result, err
		}
		result.Tested = append(result.Tested, t.test.Len())
		result.Sampled = result.Sampled || t.histories != nil && t.test.Len() < len(t.histories.fallback)
		for i, c := range candidates {
			if err := t.addRun(ctx, c, seed, &result.Outcomes[i]); err != nil {
				return result, fmt.Errorf("%s in the %s scenario: %w", c.name, scenario, err)
			}
			e.advance(1)
		}
	}
	return result, nil
}

// isRefusal tells what is wrong with one model or split, and belongs in the results, from what ends the evaluation.
func isRefusal(err error) bool {
	code := sdk.CodeOf(err)
	return code == sdk.CodeUnsupported || code == sdk.CodeInvalid
}
