package main

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"cogdiag/sdk"
	"cogdiag/sdk/fuzzy"
	"cogdiag/sdk/labels"
	"cogdiag/sdk/tensor"
)

// addBottleneck finds the skill that would raise the student's score most if they mastered it alone.
func (e explanation) addBottleneck(report *sdk.Report, names []string, masteries tensor.Matrix) {
	var eta float64
	means := make([]float64, len(names))
	gains := make([]float64, len(names))
	share := 1 / float64(masteries.Rows)
	for draw := range masteries.Rows {
		x := slices.Clone(masteries.Row(draw))
		now := fuzzy.Integral(e.measure, x)
		eta += share * float64(now)
		for skill, mastery := range x {
			x[skill] = 1
			gains[skill] += share * float64((1-e.slip-e.guess)*(fuzzy.Integral(e.measure, x)-now))
			means[skill] += share * float64(mastery)
			x[skill] = mastery
		}
	}
	table := sdk.Table{Name: "student", Label: "concept", Columns: []string{"mastery", "gain_if_mastered"}}
	for _, skill := range labels.NaturalOrder(names) {
		table.Rows = append(table.Rows, row(names[skill], means[skill], gains[skill]))
	}
	report.Tables = append(report.Tables, table)
	report.Figures = append(report.Figures, sdk.Figure{Name: "eta", Value: eta})

	const slight = 0.02
	best := floats.MaxIdx(gains)
	finding := fmt.Sprintf("Concept %s holds this student back most: "+
		"mastering it would add %.2f to their expected score.", names[best], gains[best])
	if gains[best] < slight {
		finding = "No concept holds this student back much."
		if float64(1-e.slip-e.guess)*(1-eta) > 5*slight {
			lowest := names[floats.MinIdx(means)]
			finding = "Several concepts hold this student back together; the weakest is " + lowest + "."
		}
	}
	report.Findings = append(report.Findings, finding)
}

// addStrategy gives each strategy the chance that it is the student's strongest. Without named strategies,
// the routes that the measure allows stand in for them.
func (e explanation) addStrategy(report *sdk.Report, names []string, masteries tensor.Matrix) {
	sets := strategySets(e.bank, e.exercise)
	rowLabels := make([]string, len(sets))
	for i, strategy := range e.bank.StrategiesOf(e.exercise) {
		rowLabels[i] = strategy.Name + " "
	}
	if len(sets) == 0 {
		sets = e.routes(names)
		rowLabels = make([]string, len(sets))
	}
	if len(sets) == 0 || len(names) == 1 {
		return
	}
	means, chances := make([]float64, len(sets)), make([]float64, len(sets))
	strengths := make([]float64, len(sets))
	share := 1 / float64(masteries.Rows)
	for draw := range masteries.Rows {
		for i, set := range sets {
			strengths[i] = weakest(masteries.Row(draw), set)
		}
		floats.AddScaled(means, share, strengths)
		best := floats.Max(strengths)
		tied := floats.Count(func(strength float64) bool { return strength == best }, strengths)
		for i, strength := range strengths {
			if strength == best {
				chances[i] += share / float64(tied)
			}
		}
	}
	table := sdk.Table{Name: "strategies", Label: "strategy", Columns: []string{"mastery", "chance_strongest"}}
	for i, set := range sets {
		table.Rows = append(table.Rows, row(rowLabels[i]+labels.OfSet(set, names), means[i], chances[i]))
	}
	report.Tables = append(report.Tables, table)
	if len(sets) > 1 {
		likeliest := table.Rows[floats.MaxIdx(chances)].Label
		report.Findings = append(report.Findings, "Their most likely strategy is "+likeliest+".")
	}
}

// routes returns the smallest sets of skills that mostly solve the exercise.
func (e explanation) routes(names []string) []fuzzy.Set {
	const enough = 2.0 / 3
	var routes []fuzzy.Set
	for _, set := range e.shownSets(names) {
		if e.measure.Of(set) >= enough && !slices.ContainsFunc(routes, set.Contains) {
			routes = append(routes, set)
		}
	}
	return routes
}

func weakest(x []float32, set fuzzy.Set) float64 {
	least := 1.0
	for _, skill := range set.Members() {
		least = math.Min(least, float64(x[skill]))
	}
	return least
}
