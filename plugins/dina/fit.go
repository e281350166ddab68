package main

import (
	"context"

	"cogdiag/sdk"
)

func (e estimator) Fit(ctx context.Context, request *sdk.FitRequest) (*sdk.Fit, error) {
	l, err := e.newLattice(&request.Bank)
	if err != nil {
		return nil, err
	}
	students, err := mark(&request.Cohort, &request.Bank, request.Options)
	if err != nil {
		return nil, err
	}
	progress := func(stage string) func(int) {
		return func(done int) {
			request.Progress(sdk.Progress{Stage: stage, Done: done, Total: request.Options.Int(maxIterationsOption)})
		}
	}
	plain := newEM(l, merge(students))
	smoothed := *plain
	smoothed.priors = plain.pooledPriors(plain.discrimination())
	mode, err := smoothed.solve(ctx, plain.start(), request.Options, progress("EM with priors"))
	if err != nil {
		return nil, err
	}
	maximum, err := plain.solve(ctx, mode.to, request.Options, progress("EM"))
	if err != nil {
		return nil, err
	}
	report, err := plain.report(ctx, &request.Bank, maximum)
	if err != nil {
		return nil, err
	}
	if !mode.converged || !maximum.converged {
		report.Warnings = append(report.Warnings, "EM stopped before it converged, so the estimates may be off; raise "+maxIterationsOption+".")
	}
	fitted := fitted{smoothed.rates(mode.step), l.spread(mode.from.shares, neutralProfiles(l.concepts))}
	return &sdk.Fit{State: fitted.state(), Report: report}, nil
}
