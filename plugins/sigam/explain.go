package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"cogdiag/sdk"
	"cogdiag/sdk/fuzzy"
	"cogdiag/sdk/tensor"
)

// explanation is an exercise as either model sees it.
type explanation struct {
	bank        *sdk.Bank
	exercise    int
	measure     fuzzy.Measure
	slip, guess float32
}

// report describes the exercise and, if masteries has rows, a student. Each row is an equally likely draw of
// their mastery of the exercise's skills.
func (e explanation) report(masteries tensor.Matrix) *sdk.Report {
	names := skillNames(e.bank, e.exercise)
	if names[0] == "" {
		names[0] = "(untagged)"
	}
	report := &sdk.Report{
		Figures: []sdk.Figure{{Name: "slip", Value: float64(e.slip)}, {Name: "guess", Value: float64(e.guess)}},
		Tables:  []sdk.Table{e.measureTable(names), fuzzy.ShapleyTable(e.measure, names)},
	}
	if len(names) > 1 {
		orness := fuzzy.Orness(e.measure)
		report.Figures = append(report.Figures, sdk.Figure{Name: "orness", Value: orness})
		report.Findings = append(report.Findings, describeOrness(orness))
		e.addInteractions(report, names)
	}
	if masteries.Rows > 0 {
		e.addBottleneck(report, names, masteries)
		e.addStrategy(report, names, masteries)
	}
	return report
}

func describeOrness(orness float64) string {
	switch {
	case orness < 1.0/3:
		return "The skills are needed together: some of them without the rest count for little."
	case orness > 2.0/3:
		return "The skills stand in for each other: a few of them are nearly as good as all."
	default:
		return "The skills partly make up for each other."
	}
}

// shownSets returns the sets worth listing, smallest first.
func (e explanation) shownSets() []fuzzy.Set {
	sets := append(tellingSets(e.measure.Skills(), 5), strategySets(e.bank, e.exercise)...)
	if focal, ok := e.measure.(fuzzy.Focal); ok {
		sets = append(sets, focal.Sets()...)
	}
	sets = append(sets, fuzzy.Full(e.measure.Skills()))
	slices.SortFunc(sets, func(a, b fuzzy.Set) int {
		return cmp.Or(cmp.Compare(a.Len(), b.Len()), slices.Compare(a.Members(), b.Members()))
	})
	return slices.Compact(sets)
}

func (e explanation) measureTable(names []string) sdk.Table {
	table := sdk.Table{Name: "measure", Label: "concepts", Columns: []string{"value"}}
	for _, set := range e.shownSets() {
		table.Rows = append(table.Rows, row(set.Format(names), float64(e.measure.Of(set))))
	}
	return table
}

func (e explanation) addInteractions(report *sdk.Report, names []string) {
	table := fuzzy.InteractionTable(e.measure, names)
	report.Tables = append(report.Tables, table)

	const notable = 0.15
	byIndex := func(a, b sdk.Row) int { return cmp.Compare(a.Values[0], b.Values[0]) }
	if pair := slices.MaxFunc(table.Rows, byIndex); pair.Values[0] > notable {
		report.Findings = append(report.Findings, "The most synergy is in "+pair.Label+": each adds more when the other is mastered.")
	}
	if pair := slices.MinFunc(table.Rows, byIndex); pair.Values[0] < -notable {
		report.Findings = append(report.Findings, "The most redundancy is in "+pair.Label+": each adds less when the other is mastered.")
	}
}

// addBottleneck finds the skill that would raise the student's score most if they mastered it alone.
func (e explanation) addBottleneck(report *sdk.Report, names []string, masteries tensor.Matrix) {
	eta, means, gains := 0.0, make([]float64, len(names)), make([]float64, len(names))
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
	for skill, name := range names {
		table.Rows = append(table.Rows, row(name, means[skill], gains[skill]))
	}
	report.Tables = append(report.Tables, table)
	report.Figures = append(report.Figures, sdk.Figure{Name: "eta", Value: eta})

	const slight = 0.02
	best := floats.MaxIdx(gains)
	finding := fmt.Sprintf("Concept %s holds this student back most: mastering it would add %.2f to their expected score.", names[best], gains[best])
	if gains[best] < slight {
		finding = "No concept holds this student back much."
		if float64(1-e.slip-e.guess)*(1-eta) > 5*slight {
			finding = fmt.Sprintf("Several concepts hold this student back together; the weakest is %s.", names[floats.MinIdx(means)])
		}
	}
	report.Findings = append(report.Findings, finding)
}

// addStrategy gives each strategy the chance that it is the student's strongest. Without named strategies,
// the routes that the measure allows stand in for them.
func (e explanation) addStrategy(report *sdk.Report, names []string, masteries tensor.Matrix) {
	sets := strategySets(e.bank, e.exercise)
	labels := make([]string, len(sets))
	for i, strategy := range e.bank.StrategiesOf(e.exercise) {
		labels[i] = strategy.Name + " "
	}
	if len(sets) == 0 {
		sets = e.routes()
		labels = make([]string, len(sets))
	}
	if len(sets) == 0 || len(names) == 1 {
		return
	}
	means, chances, strengths := make([]float64, len(sets)), make([]float64, len(sets)), make([]float64, len(sets))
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
		table.Rows = append(table.Rows, row(labels[i]+set.Format(names), means[i], chances[i]))
	}
	report.Tables = append(report.Tables, table)
	report.Findings = append(report.Findings, "Their most likely strategy is "+table.Rows[floats.MaxIdx(chances)].Label+".")
}

// routes returns the smallest sets of skills that mostly solve the exercise.
func (e explanation) routes() []fuzzy.Set {
	const enough = 2.0 / 3
	var routes []fuzzy.Set
	for _, set := range e.shownSets() {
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

func row(label string, values ...float64) sdk.Row { return sdk.Row{Label: label, Values: values} }
