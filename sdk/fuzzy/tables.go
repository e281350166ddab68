package fuzzy

import "cogdiag/sdk"

// ShapleyTable returns the [Shapley] values for a report, given the name of each skill.
func ShapleyTable(m Measure, names []string) sdk.Table {
	table := sdk.Table{Name: "importance", Label: "concept", Columns: []string{"shapley"}}
	for skill, value := range Shapley(m) {
		table.Rows = append(table.Rows, sdk.Row{Label: names[skill], Values: []float64{value}})
	}
	return table
}

// InteractionTable returns the [Interactions] for a report, a row for every two skills.
func InteractionTable(m Measure, names []string) sdk.Table {
	table := sdk.Table{Name: "interactions", Label: "concepts", Columns: []string{"index"}}
	for i, indices := range Interactions(m) {
		for j := i + 1; j < len(indices); j++ {
			pair := Set(0).With(i).With(j)
			table.Rows = append(table.Rows, sdk.Row{Label: pair.Format(names), Values: []float64{indices[j]}})
		}
	}
	return table
}
