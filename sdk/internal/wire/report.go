package wire

import (
	"cogdiag/sdk"
	"cogdiag/sdk/internal/pb"
)

// EncodeReport is the inverse of [DecodeReport].
func EncodeReport(report *sdk.Report) *pb.Report {
	return &pb.Report{
		Figures:  convert(report.Figures, encodeFigure),
		Tables:   convert(report.Tables, encodeTable),
		Findings: report.Findings,
		Warnings: report.Warnings,
	}
}

func encodeFigure(f sdk.Figure) *pb.Figure { return &pb.Figure{Name: f.Name, Value: f.Value} }

func encodeTable(t sdk.Table) *pb.Table {
	rows := convert(t.Rows, func(r sdk.Row) *pb.Row { return &pb.Row{Label: r.Label, Values: r.Values} })
	return &pb.Table{Name: t.Name, Label: t.Label, Columns: t.Columns, Rows: rows}
}

// DecodeReport checks that every number is finite and has a column.
func DecodeReport(message *pb.Report) (*sdk.Report, error) {
	d := new(decoder)
	return result(d, new(d.report(message)))
}

func (d *decoder) report(message *pb.Report) sdk.Report {
	return sdk.Report{
		Figures: convert(message.GetFigures(), func(f *pb.Figure) sdk.Figure {
			return sdk.Figure{Name: f.GetName(), Value: d.finiteNumber("figure "+f.GetName(), f.GetValue())}
		}),
		Tables:   convert(message.GetTables(), d.table),
		Findings: message.GetFindings(),
		Warnings: message.GetWarnings(),
	}
}

func (d *decoder) table(t *pb.Table) sdk.Table {
	name := "table " + t.GetName()
	rows := convert(t.GetRows(), func(r *pb.Row) sdk.Row {
		if len(r.GetValues()) > len(t.GetColumns()) {
			d.failf("%s has %d columns but a row of %d values", name, len(t.GetColumns()), len(r.GetValues()))
		}
		for _, value := range r.GetValues() {
			d.finiteNumber(name, value)
		}
		return sdk.Row{Label: r.GetLabel(), Values: r.GetValues()}
	})
	return sdk.Table{Name: t.GetName(), Label: t.GetLabel(), Columns: t.GetColumns(), Rows: rows}
}
