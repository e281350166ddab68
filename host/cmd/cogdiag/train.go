package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/report"
	"cogdiag/host/internal/service"
	"cogdiag/host/internal/train"
)

const defaultModel = service.DefaultKind

type trainCommand struct {
	spec     train.Spec
	out      string
	settings settingFlags
}

func newTrainCommand(app *app) *cobra.Command {
	var c trainCommand
	command := &cobra.Command{
		Use:   "train DIR --out MODEL",
		Short: "Train a model on students' answers",
		Long: `Trains a model on DIR: a folder with responses.csv and exercises.csv, or a
gradebook or another tool's files. The same data, settings and seed give the
same model file. cogdiag inspect then shows how far to trust it.`,
		Example: `  cogdiag train school --out school.model
  cogdiag train quiz.xlsx --q-matrix tags.csv --model dina --out quiz.model`,
		Args: operands("DIR"),
		RunE: func(command *cobra.Command, args []string) error { return c.run(command.Context(), app, args[0]) },
	}
	flags := command.Flags()
	flags.StringVar(&c.out, "out", "", "the model `FILE` to write")
	flags.StringVar(&c.spec.Model, "model", defaultModel,
		"the `NAME` of the model to train; cogdiag plugin list has them")
	flags.Uint64Var(&c.spec.Seed, "seed", 0, "the `SEED` of every random choice")
	c.settings.register(command)
	return command
}

func (c *trainCommand) run(ctx context.Context, app *app, dir string) (err error) {
	if c.out == "" {
		return errors.New("--out is missing; name the model file to write")
	}
	if err := model.CheckDestination(c.out); err != nil {
		return err
	}
	// The heap is mostly arrays of numbers, which cost next to nothing to collect, so it need not double first.
	debug.SetGCPercent(40)
	rt := app.runtime()
	if c.spec.Settings, err = readSettings(ctx, rt, c.spec.Model, c.settings.all()); err != nil {
		return err
	}
	data, err := app.readDataset(dir, ingest.Options{})
	if err != nil {
		return err
	}
	update, stop := showProgress()
	c.spec.Progress = update
	trained, err := train.Run(ctx, rt, data, c.spec)
	stop()
	if err != nil {
		return err
	}
	if err := trained.Save(c.out); err != nil {
		return err
	}
	showCard(&trained.Card)
	fmt.Fprintf(os.Stderr, "Wrote %s.\n", report.Printable(c.out))
	return nil
}

// showCard sums up a training on standard error.
func showCard(card *model.Card) {
	tell("warning", voice.SayEach(card.Warnings()))
	fmt.Fprintf(os.Stderr, "Trained %s on %d responses: %d students, %d exercises, %d concepts.\n",
		card.Model, card.Responses, card.Students, card.Exercises, card.Concepts)
	if held := card.HeldOut; held != nil {
		var baselines []string
		for _, baseline := range held.Baselines {
			baselines = append(baselines, fmt.Sprintf("%s: %.4f", baseline.Name, baseline.LogLoss))
		}
		fmt.Fprintf(os.Stderr, "Log loss on %d held-out responses: %.4f (%s).\n",
			held.Responses, held.LogLoss, strings.Join(baselines, ", "))
	}
}
