package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/report"
)

type explainCommand struct {
	modelPath, dir, exercise, student, table, format string
}

func newExplainCommand(app *app) *cobra.Command {
	var c explainCommand
	command := &cobra.Command{
		Use:   "explain MODEL [DIR]",
		Short: "Tell what an exercise needs, and what holds a student back",
		Long: `Shows how an exercise's concepts combine in the model. With --student, it adds
what holds that student of DIR back. With MODEL alone, it shows the model's
report on its fit, with the parameters of every exercise. Only some models can
explain one exercise, such as dina, sigam and factors.

csv has a row for each number or, with --table, is that table.`,
		Example: `  cogdiag explain dina.model school --exercise e001 --student s001
  cogdiag explain dina.model --table exercises --format csv`,
		Args: func(command *cobra.Command, args []string) error {
			if len(args) <= 1 {
				return operands("MODEL")(command, args)
			}
			return operands("MODEL", "DIR")(command, args)
		},
		RunE: func(command *cobra.Command, args []string) error {
			c.modelPath = args[0]
			if len(args) > 1 {
				c.dir = args[1]
			}
			return c.run(command.Context(), app)
		},
	}
	flags := command.Flags()
	flags.StringVar(&c.exercise, "exercise", "", "the `ID` of the exercise to explain")
	flags.StringVar(&c.student, "student", "", "the `ID` of a student in DIR")
	flags.StringVar(&c.table, "table", "", "only the table of this `NAME`, such as exercises or figures")
	formatFlag(command, &c.format, "table", "csv", "json")
	return command
}

func (c *explainCommand) run(ctx context.Context, app *app) error {
	switch {
	case c.exercise == "" && (c.dir != "" || c.student != ""):
		return errors.New("--exercise is missing; name the exercise to explain")
	case c.student != "" && c.dir == "":
		return errors.New("DIR is missing; --student needs the folder with that student's answers")
	}
	explanation, err := c.explain(ctx, app)
	if err != nil {
		return err
	}
	if c.table != "" {
		if explanation.Report, err = report.OnlyTable(explanation.Report, c.table); err != nil {
			return err
		}
	}
	switch {
	case c.format == "json":
		return report.ExplanationJSON(results(), report.Heading{Model: filepath.Base(c.modelPath)}, explanation)
	case c.format == "csv" && c.table != "":
		return report.TableCSV(results(), explanation.Report)
	case c.format == "csv":
		tell("warning", explanation.Report.Warnings)
		return report.ReportCSV(results(), explanation.Report)
	default:
		return report.ExplanationText(results(), explanation)
	}
}

func (c *explainCommand) explain(ctx context.Context, app *app) (_ *model.Explanation, err error) {
	if c.exercise == "" {
		return explainFit(ctx, app, c.modelPath)
	}
	var (
		snapshot *model.Snapshot
		data     = &dataset.Dataset{}
	)
	if c.dir == "" {
		snapshot, err = app.open(ctx, c.modelPath)
	} else {
		snapshot, data, err = app.openWithData(ctx, c.modelPath, c.dir)
	}
	if err != nil {
		return nil, err
	}
	return snapshot.Explain(ctx, data, c.exercise, c.student)
}

func explainFit(ctx context.Context, app *app, modelPath string) (*model.Explanation, error) {
	trained, err := model.Load(modelPath)
	if err != nil {
		return nil, err
	}
	explanation, err := trained.ExplainFit(ctx, app.runtime())
	if err != nil {
		return nil, err
	}
	fit := explanation.Report
	if len(fit.Figures)+len(fit.Tables)+len(fit.Findings)+len(fit.Warnings) == 0 {
		kind := trained.Card.Model
		return nil, fmt.Errorf("model %s has no report on its fit; name an exercise with --exercise", kind)
	}
	return explanation, nil
}
