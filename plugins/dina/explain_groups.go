package main

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"cogdiag/sdk"
	"cogdiag/sdk/fuzzy"
	"cogdiag/sdk/labels"
)

// leastGain is the smallest rise in the chance of a right answer that is worth putting down to concepts.
const leastGain = 0.01

// rise returns what having all of the exercise's concepts adds to having none.
func (x *explanation) rise() float64 { return x.chances[len(x.chances)-1] - x.chances[0] }

// describeGroups is for G-DINA, whose chances, scaled to run from 0 to 1, are a fuzzy measure.
func (x *explanation) describeGroups(skills []string) {
	x.Findings = []string{fmt.Sprintf("The chance of a right answer is %.0f%% with none of its concepts, "+
		"and %.0f%% with all.", 100*x.chances[0], 100*x.chances[len(x.chances)-1])}
	table := sdk.Table{Name: "measure", Label: "concepts", Columns: []string{"chance", "value"}}
	sets := subsetsInOrder(skills)
	values := make([]float32, len(sets))
	for i, set := range sets {
		row := sdk.Row{Label: labels.OfSet(set, skills), Values: []float64{x.chances[set]}}
		if x.rise() >= leastGain {
			value := (x.chances[set] - x.chances[0]) / x.rise()
			row.Values = append(row.Values, value)
			values[i] = float32(value)
		}
		table.Rows = append(table.Rows, row)
	}
	x.Tables = []sdk.Table{table}
	// There is no measure if the concepts add nothing, or if a file of parameters lets one of them hurt.
	if measure, err := fuzzy.New(skills, sets[1:], values[1:]); err == nil {
		x.describeIndexes(measure, skills)
	}
}

// describeGains gives a student's mastery of each concept, and how much having it would raise their chance.
func (x *explanation) describeGains(posterior []float64, groupOf func(profile) int) {
	var chance float64
	gains := make([]float64, len(x.tags))
	for p, probability := range posterior {
		group := groupOf(profile(p))
		chance += probability * x.chances[group]
		for skill := range gains {
			gains[skill] += probability * (x.chances[group|1<<skill] - x.chances[group])
		}
	}
	if x.rise() >= leastGain {
		x.Figures = append(x.Figures, sdk.Figure{Name: "eta", Value: math.Min((chance-x.chances[0])/x.rise(), 1)})
	}
	x.Figures = append(x.Figures, sdk.Figure{Name: "probability", Value: chance})

	x.addConceptTable(posterior, "gain", gains)

	finding := fmt.Sprintf("The student answers it rightly with probability %.0f%%.", 100*chance)
	if best := floats.MaxIdx(gains); gains[best] >= leastGain {
		finding += fmt.Sprintf(" The concept that would help them most is %s (by %.0f points).",
			x.names[x.tags[best]], 100*gains[best])
	}
	x.Findings = append(x.Findings, finding)
}
