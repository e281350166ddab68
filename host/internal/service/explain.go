package service

import (
	"context"
	"io"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/report"
)

// Explain writes a [report.ExplanationDocument] for an exercise and, unless it is empty, a student of data.
// It stores nothing.
func (m *Served) Explain(ctx context.Context, out io.Writer, data *dataset.Dataset, exercise, student string) error {
	snapshot, err := m.open(ctx)
	if err != nil {
		return err
	}
	explanation, err := snapshot.Explain(ctx, data, exercise, student)
	if err != nil {
		return err
	}
	return report.ExplanationJSON(out, m.heading(snapshot, data), explanation)
}
