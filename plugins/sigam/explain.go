package main

import (
	"cmp"
	"fmt"
	"slices"

	"cogdiag/sdk"
	"cogdiag/sdk/fuzzy"
	"cogdiag/sdk/labels"
	"cogdiag/sdk/tensor"
)

// rule is how an exercise turns masteries into an expected score.
type rule struct {
	measure     fuzzy.Measure
	slip, guess float32
}

func (e *exercise) rule() rule { return rule{e.measure, e.slip, e.guess} }

// explanation is an exercise as either model sees it.
type explanation struct {
	bank     *sdk.Bank
	exercise int
	rule
	// estimate is nil if the fit gives no intervals.
	estimate estimator
	// relative means that masteries are measured against the exercise's own difficulty, as on the fusion core.
	relative bool
}

// mostSkillsForIntervals bounds the time that the intervals of the indices take, which doubles with each skill.
const mostSkillsForIntervals = 8

// report describes the exercise and, if masteries has rows, a student. Each row is an equally likely draw of
// their mastery of the exercise's skills.
func (e explanation) report(masteries tensor.Matrix) *sdk.Report {
	names := skillNames(e.bank, e.exercise)
	if names[0] == "" {
		names[0] = "(untagged)"
	}
	report := &sdk.Report{
		Figures: []sdk.Figure{{Name: "slip", Value: float64(e.slip)}, {Name: "guess", Value: float64(e.guess)}},
		Tables:  []sdk.Table{e.measureTable(names)},
	}
	indices := e
	if len(names) > mostSkillsForIntervals {
		indices.estimate = nil
	}
	report.Tables = append(report.Tables, indices.importanceTable(names))
	if len(names) > 1 {
		orness := e.estimateOf(ornessOf, shareScale)
		pairs, table := indices.interactions(names)
		report.Figures = append(report.Figures, sdk.Figure{Name: "orness", Value: orness.value})
		report.Tables = append(report.Tables, table)
		report.Findings = append(report.Findings, describeMeasure(orness, pairs))
	}
	report.Findings = append(report.Findings, e.describeSlipAndGuess())
	if masteries.Rows > 0 {
		e.addBottleneck(report, names, masteries)
		e.addStrategy(report, names, masteries)
	}
	return report
}

// estimateOf takes a quantity as it stands if the fit gives no intervals.
func (e explanation) estimateOf(quantity func(rule) float64, s scale) estimate {
	if e.estimate == nil {
		return exactly(quantity(e.rule))
	}
	return e.estimate(quantity, s)
}

func exactly(value float64) estimate {
	return estimate{value: value, low: value, high: value, determined: true}
}

// pair is two skills and their interaction.
type pair struct {
	label string
	estimate
}

// describeMeasure says in one sentence how the skills combine, and no more than the intervals bear out.
func describeMeasure(orness estimate, pairs []pair) string {
	const notable = 0.15
	byIndex := func(a, b pair) int { return cmp.Compare(a.value, b.value) }
	most, least := slices.MaxFunc(pairs, byIndex), slices.MinFunc(pairs, byIndex)
	switch {
	case most.value > notable && most.low > 0 && least.value < -notable && least.high < 0:
		return fmt.Sprintf("How the skills combine depends on the pair: "+
			"%s are needed together, while %s stand in for each other.", most.label, least.label)
	case orness.value < 1.0/3 && orness.high < 0.5:
		return "The skills are needed together: some of them without the rest count for little."
	case orness.value > 2.0/3 && orness.low > 0.5:
		return "The skills stand in for each other: a few of them are nearly as good as all."
	case orness.determined:
		return "Each skill counts for something: some of them without the rest earn part of the credit."
	default:
		return fmt.Sprintf("The answers do not determine how the skills combine: "+
			"the orness could be anything from %.2f to %.2f. The measure shown is only the likeliest.",
			orness.low, orness.high)
	}
}

// describeSlipAndGuess says what the two figures mean, which differs between the models.
func (e explanation) describeSlipAndGuess() string {
	if e.relative {
		return "Mastery here is measured against this exercise's own difficulty, " +
			"so guess and slip are only the limits of the network's curve. " +
			"They are not the rates that dina or fuzzycdf-sigam report."
	}
	guess, slip := e.estimateOf(guessOf, shareScale), e.estimateOf(slipOf, shareScale)
	return fmt.Sprintf("A student with none of its skills is expected to score %s (guess), "+
		"and one with all of them to lose %s (slip).", guess.words(), slip.words())
}

// words gives the value only if it is determined.
func (e estimate) words() string {
	if e.determined {
		return fmt.Sprintf("%.2f", e.value)
	}
	return fmt.Sprintf("from %.2f to %.2f", e.low, e.high)
}

// table makes a table of estimates, with their intervals if the fit gives any.
func (e explanation) table(name, label, column string, rowLabels []string, estimates []estimate) sdk.Table {
	table := sdk.Table{Name: name, Label: label, Columns: []string{column}}
	if e.estimate != nil {
		table.Columns = append(table.Columns, intervalColumns...)
	}
	for i, estimate := range estimates {
		whole := estimate.row(rowLabels[i])
		table.Rows = append(table.Rows, row(whole.Label, whole.Values[:len(table.Columns)]...))
	}
	return table
}

// shownSets returns the sets worth listing, smallest first.
func (e explanation) shownSets(names []string) []fuzzy.Set {
	sets := append(partialSets(len(names), 5), strategySets(e.bank, e.exercise)...)
	if focal, ok := e.measure.(fuzzy.Focal); ok {
		sets = append(sets, focal.Sets()...)
	}
	sets = append(sets, fuzzy.Full(len(names)))
	labels.SortSets(sets, names)
	return slices.Compact(sets)
}

func (e explanation) measureTable(names []string) sdk.Table {
	var (
		rowLabels []string
		values    []estimate
	)
	for _, set := range e.shownSets(names) {
		rowLabels = append(rowLabels, labels.OfSet(set, names))
		values = append(values, e.estimateOf(func(r rule) float64 { return float64(r.measure.Of(set)) }, shareScale))
	}
	return e.table("measure", "concepts", "value", rowLabels, values)
}

func (e explanation) importanceTable(names []string) sdk.Table {
	var (
		rowLabels []string
		values    []estimate
	)
	shapley := fuzzy.Shapley(e.measure)
	for _, skill := range labels.NaturalOrder(names) {
		value := exactly(shapley[skill])
		if e.estimate != nil {
			value = e.estimate(func(r rule) float64 { return fuzzy.Shapley(r.measure)[skill] }, shareScale)
		}
		rowLabels = append(rowLabels, names[skill])
		values = append(values, value)
	}
	return e.table("importance", "concept", "shapley", rowLabels, values)
}

// interactions returns every two skills, and their table.
func (e explanation) interactions(names []string) ([]pair, sdk.Table) {
	var (
		pairs     []pair
		rowLabels []string
		values    []estimate
	)
	order := labels.NaturalOrder(names)
	for place, first := range order {
		for _, second := range order[place+1:] {
			label := "{" + names[first] + ", " + names[second] + "}"
			indexOf := func(r rule) float64 { return fuzzy.Interaction(r.measure, first, second) }
			value := e.estimateOf(indexOf, interactionScale)
			pairs = append(pairs, pair{label, value})
			rowLabels = append(rowLabels, label)
			values = append(values, value)
		}
	}
	return pairs, e.table("interactions", "concepts", "index", rowLabels, values)
}

func row(label string, values ...float64) sdk.Row { return sdk.Row{Label: label, Values: values} }
