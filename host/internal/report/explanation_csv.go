package report

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"cogdiag/host/internal/message"
	"cogdiag/sdk"
	"cogdiag/sdk/labels"
)

// figuresTable is the name under which a report's figures count as one of its tables.
const figuresTable = "figures"

// tablesOf returns a report's figures as a table, if it has any, and then its tables.
func tablesOf(r sdk.Report) []sdk.Table {
	if len(r.Figures) == 0 {
		return r.Tables
	}
	figures := sdk.Table{Name: figuresTable, Label: "figure", Columns: []string{"value"}}
	for _, figure := range r.Figures {
		figures.Rows = append(figures.Rows, sdk.Row{Label: figure.Name, Values: []float64{figure.Value}})
	}
	return append([]sdk.Table{figures}, r.Tables...)
}

// OnlyTable returns a report with nothing but its table of that name.
func OnlyTable(r sdk.Report, name string) (sdk.Report, error) {
	var names []string
	for _, table := range tablesOf(r) {
		switch {
		case table.Name != name:
			names = append(names, strconv.Quote(table.Name))
		case name == figuresTable && len(r.Figures) > 0:
			return sdk.Report{Figures: r.Figures}, nil
		default:
			return sdk.Report{Tables: []sdk.Table{table}}, nil
		}
	}
	return r, message.Invalid("table", "table_not_in_report",
		"the report has no table {table:q}; its tables are {tables}", name, strings.Join(names, ", "))
}

// inNaturalOrder returns a copy of a report whose tables of exercises or concepts have q2 before q10.
// Any other table has an order that means something, such as by the size of a set.
func inNaturalOrder(r sdk.Report) sdk.Report {
	r.Tables = slices.Clone(r.Tables)
	for t, table := range r.Tables {
		if table.Label != "exercise" && table.Label != "concept" {
			continue
		}
		ids := make([]string, len(table.Rows))
		for i, row := range table.Rows {
			ids[i] = row.Label
		}
		r.Tables[t].Rows = make([]sdk.Row, len(ids))
		for i, from := range labels.NaturalOrder(ids) {
			r.Tables[t].Rows[i] = table.Rows[from]
		}
	}
	return r
}

// ReportCSV writes all of a report's figures and tables, with a row for each number.
func ReportCSV(out io.Writer, r sdk.Report) error {
	text := []byte("table,row,column,value\n")
	for _, table := range tablesOf(rounded(inNaturalOrder(r))) {
		for _, row := range table.Rows {
			for column, value := range row.Values[:min(len(row.Values), len(table.Columns))] {
				text = appendCells(text, table.Name, row.Label, table.Columns[column])
				text = append(strconv.AppendFloat(text, value, 'f', -1, 64), '\n')
			}
		}
	}
	_, err := out.Write(text)
	return err
}

// TableCSV writes the one table of a report from [OnlyTable], with its own columns.
func TableCSV(out io.Writer, r sdk.Report) error {
	table := tablesOf(rounded(inNaturalOrder(r)))[0]
	text := appendCell(nil, table.Label)
	for _, column := range table.Columns {
		text = appendCell(append(text, ','), column)
	}
	for _, row := range table.Rows {
		text = appendCell(append(text, '\n'), row.Label)
		for column := range table.Columns {
			text = append(text, ',')
			if column < len(row.Values) {
				text = strconv.AppendFloat(text, row.Values[column], 'f', -1, 64)
			}
		}
	}
	_, err := out.Write(append(text, '\n'))
	return err
}
