package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cogdiag/host/internal/evaluate"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/metrics"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/report"
	"cogdiag/host/internal/train"
	"cogdiag/sdk"
)

type evaluateCommand struct {
	spec              evaluate.Spec
	models, scenarios []string
	settings          settingFlags
	splitSeed         uint64
	format            string
}

var comparisonWriters = map[string]func(io.Writer, *evaluate.Comparison, message.Voice) error{
	"table": report.ComparisonText, "csv": report.ComparisonCSV, "json": report.ComparisonJSON,
}

func newEvaluateCommand(app *app) *cobra.Command {
	var c evaluateCommand
	command := &cobra.Command{
		Use:   "evaluate DIR",
		Short: "Compare models and baselines on your own data",
		Long: `Trains each model on part of DIR and tests it on the rest, beside simple
baselines, with and without new students, exercises and concepts. By default a
model is trained 15 times or more; --scenario and --seeds make that fewer.

Where answers have times or an order, the scenario next is the one that says
how a model does on a platform: each answer of unseen students is predicted
from their earlier ones.

--set applies to every model that has the setting. Settings after a model's
name apply to it alone.`,
		Example: `  cogdiag evaluate school --model simplecd --model mirt --scenario student
  cogdiag evaluate term --scenario next
  cogdiag evaluate school --model simplecd --model simplecd:encoder=gcn,layers=2`,
		Args: operands("DIR"),
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("split-seed") {
				c.spec.SplitSeed = &c.splitSeed
			}
			return c.run(command.Context(), app, args[0])
		},
	}
	flags := command.Flags()
	flags.StringArrayVar(&c.models, "model", []string{defaultModel},
		"a model's `NAME`, or NAME:KEY=VALUE,... (repeatable)")
	flags.StringSliceVar(&c.scenarios, "scenario", nil,
		"the `NAMES` of scenarios: standard, student, exercise, concept, student+exercise, later, next "+
			"(default all; later and next need times or an order)")
	flags.Float64Var(&c.spec.TestShare, "test-share", evaluate.DefaultTestShare,
		"the `SHARE` of the answers to test on")
	flags.IntVar(&c.spec.Seeds, "seeds", evaluate.DefaultSeeds, "make `N` runs, with the seeds 0, 1 and so on")
	flags.Uint64Var(&c.splitSeed, "split-seed", 0, "split with this `SEED` in every run (default the run's own)")
	formatFlag(command, &c.format, "table", "csv", "json")
	c.settings.register(command)
	return command
}

func (c *evaluateCommand) run(ctx context.Context, app *app, dir string) error {
	if c.spec.TestShare == 0 || c.spec.Seeds == 0 {
		return errors.New("--test-share and --seeds must be above 0, or there is nothing to test")
	}
	rt := app.runtime()
	if err := c.readVariants(ctx, rt); err != nil {
		return err
	}
	for _, scenario := range c.scenarios {
		c.spec.Scenarios = append(c.spec.Scenarios, metrics.Scenario(strings.TrimSpace(scenario)))
	}
	if err := c.spec.Check(); err != nil {
		return err
	}
	data, err := app.readDataset(dir, ingest.Options{})
	if err != nil {
		return err
	}
	update, stop := showProgress()
	c.spec.Progress = update
	comparison, err := evaluate.Run(ctx, rt, data, c.spec)
	stop()
	if err != nil {
		return err
	}
	return comparisonWriters[c.format](results(), comparison, voice)
}

// readVariants gives each model its own settings, over those shared ones that it has.
func (c *evaluateCommand) readVariants(ctx context.Context, rt model.Runtime) error {
	shared := c.settings.all()
	unused := slices.Clone(shared)
	for i, flag := range c.models {
		name, own := splitVariant(flag)
		declared, err := train.Options(ctx, rt, name)
		if err != nil {
			return err
		}
		isDeclared := func(setting string) bool { return declares(declared, setting) }
		unused = slices.DeleteFunc(unused, isDeclared)
		var taken []string
		for _, setting := range shared {
			if isDeclared(setting) {
				taken = append(taken, setting)
			}
		}
		if i == len(c.models)-1 {
			// What no model has is an error, which the last one reports with its valid settings.
			taken = append(taken, unused...)
		}
		settings, err := readSettings(ctx, rt, name, append(taken, own...))
		if err != nil {
			return fmt.Errorf("--model %s: %w", flag, err)
		}
		c.spec.Variants = append(c.spec.Variants, evaluate.Variant{Name: flag, Model: name, Settings: settings})
	}
	return nil
}

// declares reports whether a setting, written as KEY=VALUE, is one of a model's options.
func declares(options []sdk.Option, setting string) bool {
	return slices.ContainsFunc(options, func(option sdk.Option) bool {
		return strings.HasPrefix(setting, option.Name+"=")
	})
}

// splitVariant reads NAME:KEY=VALUE,KEY=VALUE. A comma with no key after it belongs to a value, as in mlp=64,32.
func splitVariant(flag string) (name string, settings []string) {
	name, list, _ := strings.Cut(flag, ":")
	for part := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		part = strings.TrimSpace(part)
		if strings.Contains(part, "=") || settings == nil {
			settings = append(settings, part)
		} else {
			settings[len(settings)-1] += "," + part
		}
	}
	return name, settings
}
