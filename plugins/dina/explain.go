package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"cogdiag/sdk"
	"cogdiag/sdk/fuzzy"
	"cogdiag/sdk/labels"
)

// closeCall is the gap in probability below which two strategies are not told apart.
const closeCall = 0.05

// explanation builds the report on one exercise.
type explanation struct {
	sdk.Report
	// chances has those of the exercise's groups.
	chances []float64
	// rule is nil under G-DINA.
	rule rule
	tags []int32
	// names has every concept of the bank.
	names []string
}

func (s *scorer) Explain(ctx context.Context, exercise int, query *sdk.Query) (*sdk.Report, error) {
	s, students, err := s.withNewcomers(ctx, query)
	if err != nil {
		return nil, err
	}
	x := explanation{
		chances: ofExercise(s.lattice, exercise, s.fitted.chances),
		tags:    s.bank.Tags.Row(exercise),
		names:   allConceptNames(s.bank),
	}
	guess, slip := x.chances[0], 1-x.chances[len(x.chances)-1]
	x.Figures = []sdk.Figure{{Name: "guess", Value: guess}, {Name: "slip", Value: slip}}
	skills := conceptNames(s.bank, exercise)
	if s.estimator.isBinary() {
		x.rule = s.estimator.rule(s.bank, exercise)
		x.describeRule(skills)
	} else {
		x.describeGroups(skills)
	}
	if query.Pairs.Len() == 0 {
		return &x.Report, nil
	}
	err = s.visit(ctx, s.byTerm(students.RowRange(0, 1)), 1, func(_ int, b *block) {
		classes := make([]float64, s.classes())
		for class, probability := range b.byClass {
			classes[class] = float64(probability)
		}
		posterior := s.spread(classes, s.fitted.profiles)
		if x.rule == nil {
			x.describeGains(posterior, func(p profile) int { return s.groupOf(exercise, p) })
			return
		}
		x.describeStudent(posterior)
		x.compareStrategies(posterior, s.bank.StrategiesOf(exercise))
	})
	return &x.Report, err
}

// measure returns the rule as a fuzzy measure whose skills are the exercise's tags.
func (x *explanation) measure() fuzzy.Measure {
	ways := make([]fuzzy.Set, len(x.rule))
	for i, way := range x.rule {
		for skill, concept := range x.tags {
			if way.Has(int(concept)) {
				ways[i] = ways[i].With(skill)
			}
		}
	}
	return fuzzy.AnyOf(len(x.tags), ways...)
}

func (x *explanation) describeRule(skills []string) {
	measure := sdk.Table{Name: "measure", Label: "concepts", Columns: []string{"value"}}
	var ways []string
	for _, way := range x.rule {
		if label := labels.OfSet(way, x.names); !slices.Contains(ways, label) {
			ways = append(ways, label)
			measure.Rows = append(measure.Rows, sdk.Row{Label: label, Values: []float64{1}})
		}
	}
	x.Findings = []string{"It needs " + strings.Join(ways, " or ") + "."}

	x.Tables = []sdk.Table{measure}
	x.describeIndexes(x.measure(), skills)
}

func (x *explanation) describeIndexes(measure fuzzy.Measure, skills []string) {
	x.Tables = append(x.Tables, fuzzy.ShapleyTable(measure, skills))
	if len(skills) > 1 {
		x.Tables = append(x.Tables, fuzzy.InteractionTable(measure, skills))
	}
}

// describeStudent gives each concept's mastery, and the probability that its lack is in the student's way.
func (x *explanation) describeStudent(posterior []float64) {
	ready := chanceOf(x.rule, posterior)
	chance := x.chances[0] + ready*(x.chances[1]-x.chances[0])
	x.Figures = append(x.Figures, sdk.Figure{Name: "eta", Value: ready}, sdk.Figure{Name: "probability", Value: chance})

	lacking := make([]float64, len(x.tags))
	for p, probability := range posterior {
		gaps := x.rule.smallestGaps(profile(p))
		for skill, concept := range x.tags {
			if gaps.Has(int(concept)) {
				lacking[skill] += probability
			}
		}
	}
	x.addConceptTable(posterior, "holding_back", lacking)

	finding := fmt.Sprintf("The student has what it needs with probability %.0f%%.", 100*ready)
	if worst := floats.MaxIdx(lacking); ready < 0.5 {
		finding += fmt.Sprintf(" The concept most likely to be holding them back is %s (%.0f%%).",
			x.names[x.tags[worst]], 100*lacking[worst])
	}
	x.Findings = append(x.Findings, finding)
}

// compareStrategies gives the probability that the student has all the concepts of each.
func (x *explanation) compareStrategies(posterior []float64, strategies []sdk.Strategy) {
	if len(strategies) < 2 {
		return
	}
	table := sdk.Table{Name: "strategies", Label: "strategy", Columns: []string{"mastery"}}
	chances := make([]float64, len(strategies))
	for i, strategy := range strategies {
		chances[i] = chanceOf(rule{profileOf(strategy.Concepts...)}, posterior)
		table.Rows = append(table.Rows, sdk.Row{Label: strategy.Name, Values: chances[i : i+1]})
	}
	var likeliest []string
	for i, chance := range chances {
		if chance > floats.Max(chances)-closeCall {
			likeliest = append(likeliest, strategies[i].Name)
		}
	}
	finding := "The strategy they most likely use is " + likeliest[0] + "."
	switch {
	case floats.Max(chances) < 0.5:
		finding = "They probably lack a concept for each of the strategies."
	case len(likeliest) > 1:
		finding = "Their answers fit these strategies about equally: " + strings.Join(likeliest, ", ") + "."
	}
	x.Tables = append(x.Tables, table)
	x.Findings = append(x.Findings, finding)
}

// chanceOf returns the probability of meeting a rule, given that of each profile.
func chanceOf(r rule, profiles []float64) (sum float64) {
	for p, probability := range profiles {
		if r.metBy(profile(p)) {
			sum += probability
		}
	}
	return min(sum, 1)
}

// addConceptTable lists the student's mastery of each of the exercise's concepts, beside one more figure.
func (x *explanation) addConceptTable(posterior []float64, column string, figures []float64) {
	table := sdk.Table{Name: "student", Label: "concept", Columns: []string{"mastery", column}}
	for skill, concept := range x.tags {
		mastery := chanceOf(rule{profileOf(concept)}, posterior)
		table.Rows = append(table.Rows, sdk.Row{Label: x.names[concept], Values: []float64{mastery, figures[skill]}})
	}
	x.Tables = append(x.Tables, table)
}
