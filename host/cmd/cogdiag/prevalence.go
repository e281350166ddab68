package main

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/report"
)

type prevalenceCommand struct {
	format   string
	concepts []string
	request  analysis.PrevalenceRequest
}

func newPrevalenceCommand(app *app) *cobra.Command {
	var c prevalenceCommand
	command := &cobra.Command{
		Use:   "prevalence MODEL DIR",
		Short: "Compare how many have each concept, by group and period",
		Long: `Estimates the share of students who have each concept, for everyone in DIR and
for each group. Each group and period has a prior of its own, so differences
are not shrunk as they are in a mean of diagnoses. Groups or periods that you
name are compared with the first. It needs a model such as dina or gdina.`,
		Example: `  cogdiag prevalence dina.model school --group 7A --group 7B
  cogdiag prevalence dina.model school --period 2026-09-14 --period 2026-12-07`,
		Args: operands("MODEL", "DIR"),
		RunE: func(command *cobra.Command, args []string) error {
			return c.run(command.Context(), app, args[0], args[1])
		},
	}
	flags := command.Flags()
	flags.StringArrayVar(&c.request.Groups, "group", nil, "the `NAME` of a group to compare (repeatable)")
	flags.StringArrayVar(&c.request.Periods, "period", nil, "the dates `FROM..TO` of a period to compare (repeatable)")
	flags.StringArrayVar(&c.concepts, "concept", nil, "only the concept with this `ID` or name (repeatable)")
	formatFlag(command, &c.format, "table", "csv", "json")
	return command
}

func (c *prevalenceCommand) run(ctx context.Context, app *app, modelPath, dir string) error {
	snapshot, data, err := app.openWithData(ctx, modelPath, dir)
	if err != nil {
		return err
	}
	class := analysis.Class{Model: snapshot, Data: data}
	class.Filter.Concepts = conceptIDs(snapshot.Concepts(), c.concepts)
	rows, err := analysis.Prevalences(ctx, class, c.request)
	if err != nil {
		return err
	}
	switch c.format {
	case "csv":
		return report.PrevalenceCSV(results(), voice, rows)
	case "json":
		return report.PrevalenceJSON(results(), report.Heading{Model: filepath.Base(modelPath)}, rows)
	default:
		return report.PrevalenceTable(results(), voice, rows)
	}
}
