package main

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"cogdiag/sdk"
)

// report describes the maximum likelihood.
func (e *em) report(ctx context.Context, bank *sdk.Bank, s solution) (sdk.Report, error) {
	errors, joint, err := e.standardErrors(ctx, s.step)
	if err != nil {
		return sdk.Report{}, err
	}
	// The literature counts a share for every profile, even those that no exercise tells apart.
	free := float64(2*e.exercises() + len(e.classOf) - 1)
	students, deviance := floats.Sum(e.sheets.copies), -2*s.counts.logLikelihood
	report := sdk.Report{Figures: []sdk.Figure{
		{Name: "log_likelihood", Value: s.counts.logLikelihood},
		{Name: "aic", Value: deviance + 2*free},
		{Name: "bic", Value: deviance + math.Log(students)*free},
		{Name: "parameters", Value: free},
		{Name: "distinguishable_profiles", Value: float64(e.classes())},
		{Name: "iterations", Value: float64(s.iterations)},
	}}

	table := sdk.Table{Name: "exercises", Label: "exercise", Columns: []string{"guess", "slip", "guess_se", "slip_se"}}
	for exercise, id := range bank.Exercises {
		values := append([]float64{s.from.guess[exercise], s.from.slip[exercise]}, errors[exercise]...)
		table.Rows = append(table.Rows, sdk.Row{Label: id, Values: values})
		if unmet, met := e.records(s.counts, exercise); reversed(unmet, met) {
			report.Warnings = append(report.Warnings, fmt.Sprintf(
				"Exercise %q is answered rightly by %.0f%% of those who have the concepts for it and %.0f%% of the others; "+
					"check its key and its tags.", id, 100*met.rate(), 100*unmet.rate()))
		}
	}
	report.Tables = []sdk.Table{table}
	if !joint {
		report.Findings = append(report.Findings, "There are too many parameters for joint standard errors. "+
			"Each exercise's take all other parameters as known, and so run low.")
	}
	if needed := 2*e.exercises() + e.classes() - 1; students < float64(needed) {
		report.Warnings = append(report.Warnings, fmt.Sprintf(
			"There are %.0f students for %d parameters, so guess and slip are rough and diagnoses lean on the priors.", students, needed))
	}
	return report, nil
}

// reversed reports whether those who meet a rule do worse than the others, by more than two standard errors.
func reversed(unmet, met record) bool {
	rate := unmet.plus(met).rate()
	return unmet.rate()-met.rate() > 2*math.Sqrt(rate*(1-rate)*(1/unmet.total()+1/met.total()))
}
