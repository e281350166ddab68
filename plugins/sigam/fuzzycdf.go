package main

import (
	"context"

	"cogdiag/sdk"
	"cogdiag/sdk/fuzzy"
)

// fuzzyCDF is the SI-GAM paper's model: FuzzyCDF with the Sugeno integral in place of its minimum and maximum.
type fuzzyCDF struct{}

const (
	chainsOption, sweepsOption = "chains", "sweeps"

	// A chain holds four numbers for each student and concept; at this many in all chains that is 800 MB.
	maxCells    = 50_000_000
	maxConcepts = 1000
)

func (fuzzyCDF) Describe() sdk.Description {
	return sdk.Description{
		Name:    "fuzzycdf-sigam",
		Summary: "FuzzyCDF with a Sugeno integral, fitted by MCMC: for a test of objective and graded exercises on a few skills.",
		Options: append(measureOptions(),
			sdk.Option{Name: chainsOption, Kind: sdk.KindInt, Default: "2", Min: 1, Max: 32, Help: "Markov chains, which run in parallel"},
			sdk.Option{Name: sweepsOption, Kind: sdk.KindInt, Default: "0", Max: 1e7, Help: "sweeps of each chain; 0 stops when the chains agree, or after a fixed amount of work"},
		),
		Capabilities: sdk.Capabilities{PartialCredit: true, NewStudents: true},
		Limits:       sdk.Limits{MaxConcepts: maxConcepts, MaxTags: fuzzy.MaxSkills},
		StateVersion: 1,
	}
}

func (fuzzyCDF) Fit(ctx context.Context, request *sdk.FitRequest) (*sdk.Fit, error) {
	bank := &request.Bank
	rules, err := checkedRules(request.Options, bank)
	if err != nil {
		return nil, err
	}
	if chains := request.Options.Int(chainsOption); chains*request.Students*len(bank.Concepts) > maxCells {
		return nil, sdk.Unsupported("%d chains x %d students x %d concepts is more than %d; train on a sample of the students, or use sigam",
			chains, request.Students, len(bank.Concepts), maxCells)
	}
	exercises := newExercises(bank, rules)
	for i, score := range request.Responses.Score {
		if isPartial(score) {
			exercises[request.Responses.Exercise[i]].graded = true
		}
	}
	posterior, err := sample(ctx, request, exercises)
	if err != nil {
		return nil, err
	}
	return &sdk.Fit{State: posterior.state(), Report: posterior.card(bank, rules)}, nil
}

func (fuzzyCDF) Load(_ context.Context, model *sdk.EstimatorModel) (sdk.Scorer, error) {
	rules, err := checkedRules(model.Options, &model.Bank)
	if err != nil {
		return nil, err
	}
	p, doubt, err := fromState(model.State, newExercises(&model.Bank, rules), len(model.Bank.Concepts))
	if err != nil {
		return nil, err
	}
	return newScorer(&model.Bank, p, doubt), nil
}
