package report

import (
	"math"
	"slices"
	"strconv"

	"cogdiag/sdk"
)

// AppendReport appends a model's report as plain text, without knowing what it means: findings, warnings, figures
// and tables, each part after a blank line unless it comes first.
func AppendReport(dst []byte, r sdk.Report) []byte {
	p := page(dst)
	sentences := slices.Clone(r.Findings)
	for _, warning := range r.Warnings {
		sentences = append(sentences, "Warning: "+warning)
	}
	p.add(sentences...)

	var figures [][]string
	for _, figure := range r.Figures {
		figures = append(figures, []string{figure.Name, readable(figure.Value, isWhole(figure.Value))})
	}
	p.add(align(figures, "")...)
	for _, table := range r.Tables {
		p.addTable(table.Name, cellsOf(table))
	}
	return p
}

func cellsOf(table sdk.Table) [][]string {
	fractional := map[int]bool{}
	for _, row := range table.Rows {
		for column, value := range row.Values {
			fractional[column] = fractional[column] || !isWhole(value)
		}
	}
	cells := [][]string{append([]string{table.Label}, table.Columns...)}
	for _, row := range table.Rows {
		line := []string{row.Label}
		for column, value := range row.Values {
			line = append(line, readable(value, !fractional[column]))
		}
		cells = append(cells, line)
	}
	return cells
}

func isWhole(value float64) bool { return value == math.Trunc(value) }

func readable(value float64, whole bool) string {
	if whole {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'f', 4, 64)
}

// rounded returns a copy of a report whose tables have six significant digits. Its figures keep all theirs, as the
// sixth digit of a log-likelihood can be too coarse to compare two models.
func rounded(r sdk.Report) sdk.Report {
	r.Tables = slices.Clone(r.Tables)
	for t := range r.Tables {
		rows := make([]sdk.Row, len(r.Tables[t].Rows))
		for i, row := range r.Tables[t].Rows {
			rows[i] = sdk.Row{Label: row.Label, Values: make([]float64, len(row.Values))}
			for column, value := range row.Values {
				digits := strconv.FormatFloat(value, 'g', significantDigits, 64)
				rows[i].Values[column], _ = strconv.ParseFloat(digits, 64)
			}
		}
		r.Tables[t].Rows = rows
	}
	return r
}
