package model

import (
	"context"
	"slices"

	"cogdiag/host/internal/factor"
	"cogdiag/sdk"
)

// holdingFitter is an estimator that has factors of its own, and scores held responses on its way to a full fit.
type holdingFitter interface {
	FitHolding(ctx context.Context, request *sdk.FitRequest, held []bool) (*sdk.Fit, factor.HeldOut, error)
}

// fit stores the estimator's state, and completes the card.
func (c *contents) fit(ctx context.Context, estimator sdk.Estimator, request *sdk.FitRequest, held []bool, unchecked bool) error {
	var (
		fit       *sdk.Fit
		predicted factor.HeldOut
		x         *examiner
		card      = c.Card
	)
	// No fit keeps every core busy all the time, so the data is examined beside it.
	err := together(func() (err error) {
		if own, holds := estimator.(holdingFitter); holds {
			fit, predicted, err = own.FitHolding(ctx, request, held)
		} else {
			fit, predicted, err = c.fitWithCompanion(ctx, estimator, request, held, unchecked)
		}
		return err
	}, func() (err error) {
		if !unchecked {
			x, err = examineData(ctx, &card, request, held)
		}
		return err
	})
	if err != nil {
		return err
	}
	if !unchecked {
		x.examineModel(predicted)
	}
	card.Report = fit.Report
	c.states[estimatorState], c.Card = fit.State, card
	return nil
}

// fitWithCompanion is FitHolding for an estimator that lacks it: one fit without the held responses, one with them,
// and the factors beside it. Those come last, so that the estimator's own refusals come soon.
func (c *contents) fitWithCompanion(
	ctx context.Context, estimator sdk.Estimator, request *sdk.FitRequest, held []bool, unchecked bool,
) (fit *sdk.Fit, predicted factor.HeldOut, err error) {
	var trial []float32
	if !unchecked && slices.Contains(held, true) {
		if trial, err = c.predictHeld(ctx, estimator, request, held); err != nil {
			return nil, predicted, err
		}
	}
	if fit, err = estimator.Fit(ctx, request); err != nil {
		return nil, predicted, err
	}
	var factors factor.Estimator
	description, beside := factors.Describe(), *request
	if beside.Options, err = sdk.ResolveOptions(description.Options, nil); err != nil {
		return nil, predicted, err
	}
	fitted, predicted, err := factors.FitHolding(ctx, &beside, held)
	if err != nil {
		return nil, predicted, err
	}
	c.Companion, c.states[companionState] = &companion{beside.Options, description.StateVersion}, fitted.State
	predicted.Model = trial
	return fit, predicted, nil
}

// predictHeld fits the estimator without the held responses and returns its probabilities for them.
func (c *contents) predictHeld(ctx context.Context, estimator sdk.Estimator, request *sdk.FitRequest, held []bool) ([]float32, error) {
	rest := *request
	rest.Responses = request.Responses.Where(func(i int) bool { return !held[i] })
	rest.Progress = func(progress sdk.Progress) {
		progress.Stage += " (trial)"
		request.Progress(progress)
	}
	fit, err := estimator.Fit(ctx, &rest)
	if err != nil {
		return nil, err
	}
	trial := *c
	trial.states = map[string]sdk.State{estimatorState: fit.State, featureState: c.states[featureState]}
	encoded, err := trial.encode()
	if err != nil {
		return nil, err
	}
	digest := (&Model{encoded: encoded}).Digest()
	scorer, err := estimator.Load(ctx, &sdk.EstimatorModel{Digest: digest, Options: rest.Options, Bank: rest.Bank, State: fit.State})
	if err != nil {
		return nil, err
	}
	pairs := request.Responses.Where(func(i int) bool { return held[i] }).Pairs
	scores, err := score(ctx, scorer, &sdk.Query{Cohort: rest.Cohort, Pairs: pairs})
	if err != nil {
		return nil, err
	}
	return scores.Pairs, nil
}
