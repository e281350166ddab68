package main

import (
	"context"

	"cogdiag/sdk"
)

func (e estimator) Fit(ctx context.Context, request *sdk.FitRequest) (*sdk.Fit, error) {
	bank, options := &request.Bank, request.Options
	l, err := e.newLattice(bank, options)
	if err != nil {
		return nil, err
	}
	students, err := mark(&request.Cohort, bank, options)
	if err != nil {
		return nil, err
	}
	known, err := e.readKnown(options[parametersOption], bank, l)
	if err != nil {
		return nil, err
	}
	if len(known.unused) > 0 && len(known.chances) == 0 {
		return nil, sdk.Invalid(parametersOption, "none of its exercises, such as %q, has answers in the data; "+
			"use the ids that the data has", known.unused[0])
	}
	until := stopping{options.Float(toleranceOption), options.Int(maxIterationsOption)}
	progress := func(stage string) func(int) {
		return func(done int) { request.Progress(sdk.Progress{Stage: stage, Done: done, Total: until.steps}) }
	}

	plain := newEM(l, merge(students))
	start := plain.start()
	plain.hold(start, known.chances)
	smoothed := *plain
	smoothed.priors = plain.pooledPriors(plain.discrimination())
	mode, err := smoothed.solve(ctx, start, until, progress("EM with priors"))
	if err != nil {
		return nil, err
	}
	// The literature's G-DINA lets a further concept hurt, and its figures are what the report is compared with.
	plain.isMonotone = e.isBinary()
	maximum, err := plain.solve(ctx, mode.to, until, progress("EM"))
	if err != nil {
		return nil, err
	}

	report, err := (&fitReport{em: plain, estimator: e, bank: bank, solution: maximum}).write(ctx, students)
	if err != nil {
		return nil, err
	}
	report.Tables = append(report.Tables, e.parametersTable(bank, l, mode.from.chances))
	report.Warnings = append(report.Warnings, known.warnings(bank)...)
	if !mode.converged || !maximum.converged {
		report.Warnings = append(report.Warnings,
			"EM stopped before it converged, so the estimates may be off; raise "+maxIterationsOption+".")
	}
	f := fitted{
		chances:  mode.from.chances,
		answers:  smoothed.answersBehind(mode.counts),
		profiles: l.spread(mode.from.shares, neutralProfiles(l.concepts)),
	}
	return &sdk.Fit{State: e.state(f), Report: report}, nil
}
