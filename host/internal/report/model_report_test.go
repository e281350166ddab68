package report

import (
	"testing"

	"cogdiag/sdk"
)

func TestAnyReportIsLaidOutAsText(t *testing.T) {
	got := string(AppendReport(nil, sdk.Report{
		Figures:  []sdk.Figure{{Name: "log_likelihood", Value: -12.34567}, {Name: "steps", Value: 7}},
		Findings: []string{"One\nline."}, Warnings: []string{"Careful."},
		Tables: []sdk.Table{{Name: "rates", Label: "id", Columns: []string{"rate", "count"}, Rows: []sdk.Row{
			{Label: "分数", Values: []float64{1, 20}}, {Label: "\x1b[2J", Values: []float64{0.5}},
		}}},
	}))
	const want = `One line.
Warning: Careful.

log_likelihood  -12.3457
steps                  7

rates:
  id      rate  count
  分数  1.0000     20
  �[2J  0.5000
`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
