package model

import (
	"context"

	"cogdiag/sdk"
)

// This file puts a [guard] on every call by which a plugin scores a loaded model.

func (g *guard) around(plugin sdk.Describer) sdk.Describer {
	switch plugin := plugin.(type) {
	case sdk.Interaction:
		return guardedInteraction{plugin, g}
	case sdk.Estimator:
		return guardedEstimator{plugin, g}
	default:
		return plugin
	}
}

type guardedEstimator struct {
	sdk.Estimator
	guard *guard
}

// remoteScorer is what a plugin's client loads. The plugin itself refuses what it cannot do.
type remoteScorer interface {
	sdk.Scorer
	sdk.Explainer
	sdk.Extender
}

func (e guardedEstimator) Load(ctx context.Context, stored *sdk.EstimatorModel) (sdk.Scorer, error) {
	return guarded(ctx, e.guard, func() (sdk.Scorer, error) {
		loaded, err := e.Estimator.Load(ctx, stored)
		if err != nil {
			return nil, err
		}
		if e.guard.probe == nil {
			e.guard.probe = func(ctx context.Context) (probeResults, error) {
				return probeEstimator(ctx, loaded, &stored.Bank, e.guard.contents.StudentKeys)
			}
		}
		return guardedScorer{loaded.(remoteScorer), e.guard}, nil
	})
}

type guardedScorer struct {
	loaded remoteScorer
	guard  *guard
}

func (s guardedScorer) Score(ctx context.Context, query *sdk.Query) (*sdk.Scores, error) {
	return guarded(ctx, s.guard, func() (*sdk.Scores, error) { return s.loaded.Score(ctx, query) })
}

func (s guardedScorer) Explain(ctx context.Context, exercise int, query *sdk.Query) (*sdk.Report, error) {
	return guarded(ctx, s.guard, func() (*sdk.Report, error) { return s.loaded.Explain(ctx, exercise, query) })
}

func (s guardedScorer) Extend(ctx context.Context, added *sdk.Bank, cohort *sdk.Cohort) (*sdk.State, error) {
	return guarded(ctx, s.guard, func() (*sdk.State, error) { return s.loaded.Extend(ctx, added, cohort) })
}

type guardedInteraction struct {
	sdk.Interaction
	guard *guard
}

// remoteInteractionScorer is as [remoteScorer].
type remoteInteractionScorer interface {
	sdk.InteractionScorer
	sdk.InteractionExplainer
}

func (i guardedInteraction) Load(ctx context.Context, stored *sdk.InteractionModel) (sdk.InteractionScorer, error) {
	return guarded(ctx, i.guard, func() (sdk.InteractionScorer, error) {
		loaded, err := i.Interaction.Load(ctx, stored)
		if err != nil {
			return nil, err
		}
		if i.guard.probe == nil {
			i.guard.probe = func(ctx context.Context) (probeResults, error) {
				return probeInteraction(ctx, loaded, stored)
			}
		}
		return guardedInteractionScorer{loaded.(remoteInteractionScorer), i.guard}, nil
	})
}

type guardedInteractionScorer struct {
	loaded remoteInteractionScorer
	guard  *guard
}

func (s guardedInteractionScorer) Score(ctx context.Context, query *sdk.InteractionQuery) (*sdk.Logits, error) {
	return guarded(ctx, s.guard, func() (*sdk.Logits, error) { return s.loaded.Score(ctx, query) })
}

func (s guardedInteractionScorer) Explain(
	ctx context.Context, exercise int, query *sdk.InteractionQuery, shifts []float32,
) (*sdk.Report, error) {
	return guarded(ctx, s.guard, func() (*sdk.Report, error) { return s.loaded.Explain(ctx, exercise, query, shifts) })
}
