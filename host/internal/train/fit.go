package train

import (
	"context"
	"slices"

	"cogdiag/host/internal/factor"
	"cogdiag/host/internal/model"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// fitter fits a model, and predicts the held responses from a fit that had not yet seen them.
// The factors and the fusion core do both in one pass. A [pluginFitter] does it for any other estimator.
type fitter interface {
	FitHolding(ctx context.Context, request *sdk.FitRequest, holdout factor.Holdout) (*sdk.Fit, factor.HeldOut, error)
}

// fit gives a model its state, and completes its card.
func fit(
	ctx context.Context, contents *model.Contents, estimator sdk.Estimator, request *sdk.FitRequest,
	holdout factor.Holdout, unchecked bool,
) error {
	chosen, ok := estimator.(fitter)
	if !ok {
		chosen = &pluginFitter{estimator: estimator, contents: contents, skipTrial: unchecked}
	}
	var (
		fitted    *sdk.Fit
		predicted factor.HeldOut
		checks    *checker
	)
	fitModel := func() (err error) {
		fitted, predicted, err = chosen.FitHolding(ctx, request, holdout)
		return err
	}
	check := func() (err error) {
		if !unchecked {
			checks, err = checkData(ctx, &contents.Card, request, holdout)
		}
		return err
	}
	// No fit keeps every core busy all the time, so the data is checked beside it.
	if err := kernel.Together(fitModel, check); err != nil {
		return err
	}
	if !unchecked {
		checks.checkPredictions(predicted)
	}
	contents.Card.Report = fitted.Report
	contents.SetState(fitted.State)
	return nil
}

// pluginFitter fits an estimator twice: as a trial without the held responses, and then with them.
// Every model has factors, so it also fits those, and puts them in contents.
type pluginFitter struct {
	estimator sdk.Estimator
	contents  *model.Contents
	skipTrial bool
}

func (p *pluginFitter) FitHolding(
	ctx context.Context, request *sdk.FitRequest, holdout factor.Holdout,
) (fitted *sdk.Fit, predicted factor.HeldOut, err error) {
	if !p.skipTrial && slices.Contains(holdout.Held, true) {
		if predicted.Model, err = p.trial(ctx, request, holdout); err != nil {
			return nil, predicted, err
		}
	}
	if fitted, err = p.estimator.Fit(ctx, request); err != nil {
		return nil, predicted, err
	}
	// The factors come last, so that the estimator's own refusals come soon.
	predicted.Factors, err = p.fitFactors(ctx, *request, holdout)
	return fitted, predicted, err
}

// trial fits the estimator without the held responses, and returns its probabilities for them.
func (p *pluginFitter) trial(ctx context.Context, request *sdk.FitRequest, holdout factor.Holdout) ([]float32, error) {
	rest := *request
	rest.Responses = request.Responses.Where(func(i int) bool { return !holdout.Held[i] })
	rest.Progress = func(progress sdk.Progress) {
		progress.Stage += " (trial)"
		request.Progress(progress)
	}
	fitted, err := p.estimator.Fit(ctx, &rest)
	if err != nil {
		return nil, err
	}
	// The plugin's client makes a digest for a model that has none.
	stored := &sdk.EstimatorModel{Options: rest.Options, Bank: rest.Bank, State: fitted.State}
	scorer, err := p.estimator.Load(ctx, stored)
	if err != nil {
		return nil, err
	}
	return holdout.Predict(ctx, scorer, &request.Cohort)
}

// fitFactors fits the factors at their default settings, and returns their probabilities for the held responses.
func (p *pluginFitter) fitFactors(
	ctx context.Context, request sdk.FitRequest, holdout factor.Holdout,
) ([]float32, error) {
	var factors factor.Estimator
	description := factors.Describe()
	options, err := sdk.ResolveOptions(description.Options, nil)
	if err != nil {
		return nil, err
	}
	request.Options = options
	fitted, predicted, err := factors.FitHolding(ctx, &request, holdout)
	if err != nil {
		return nil, err
	}
	separate := model.SeparateFactors{Options: options, StateVersion: description.StateVersion}
	p.contents.SetSeparateFactors(separate, fitted.State)
	return predicted.Factors, nil
}
