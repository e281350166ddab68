package main

import (
	"context"

	"github.com/spf13/cobra"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/report"
	"cogdiag/host/internal/text"
)

type auditCommand struct {
	compare []string
	format  string
	text    text.Request
}

func newAuditCommand(app *app) *cobra.Command {
	var c auditCommand
	command := &cobra.Command{
		Use:   "audit DIR",
		Short: "Check the questions: keys, tags, bias and reliability",
		Long: `Checks the exercises in DIR against students' first attempts, and names those
with a reversed key, a wrong tag or nothing to tell. With --compare it also
names those that are harder for one group at the same ability. It needs no
model, and changes nothing. csv has a row for each finding.`,
		Example: `  cogdiag audit school
  cogdiag audit school --compare 'Class 1,Class 2' --format csv > findings.csv`,
		Args: operands("DIR"),
		RunE: func(command *cobra.Command, args []string) error { return c.run(command.Context(), app, args[0]) },
	}
	command.Flags().StringSliceVar(&c.compare, "compare", nil, "look for bias between two groups, as `GROUP,GROUP`")
	formatFlag(command, &c.format, "table", "csv", "json")
	command.Flags().StringVar(&c.text.Profile, "profile", "", profileHelp)
	return command
}

func (c *auditCommand) run(ctx context.Context, app *app, dir string) error {
	data, err := app.readDataset(dir, ingest.Options{Untagged: true})
	if err != nil {
		return err
	}
	request := analysis.AuditRequest{Text: c.text, Compare: c.compare}
	audited, err := analysis.Audit(ctx, app.runtime().Text, data, request)
	if err != nil {
		return err
	}
	switch c.format {
	case "csv":
		return report.AuditCSV(results(), audited, voice)
	case "json":
		return report.AuditJSON(results(), audited, voice)
	default:
		return report.AuditText(results(), audited, voice)
	}
}
