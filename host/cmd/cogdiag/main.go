// Command cogdiag trains cognitive diagnosis models, diagnoses students with them, and serves them over HTTP.
//
// Each command has a file of its own that holds wiring only. Results go to standard output, and progress and
// warnings to standard error. Commands return errors, and only main exits.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"cogdiag/host/internal/config"
	"cogdiag/host/internal/report"
)

const (
	exitFailed      = 1
	exitInterrupted = 130
)

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	app := &app{}
	defer app.close()
	err := newRootCommand(app).ExecuteContext(ctx)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "cogdiag: interrupted")
		return exitInterrupted
	default:
		fmt.Fprintln(os.Stderr, "cogdiag:", report.Printable(err.Error()))
		return exitFailed
	}
}

func newRootCommand(app *app) *cobra.Command {
	root := &cobra.Command{
		Use:                "cogdiag",
		Short:              "Tell what each student has mastered, from their answers",
		Version:            describeBuild(),
		SilenceErrors:      true,
		SilenceUsage:       true,
		DisableSuggestions: true, // they would make an error span several lines
		PersistentPreRunE: func(*cobra.Command, []string) (err error) {
			if app.threads < 0 {
				return errors.New("--threads must be 1 or more, or 0 for every core")
			}
			runtime.GOMAXPROCS(app.threads)
			app.config, err = config.Load(app.configPath)
			return err
		},
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, command.CommandPath())
	})
	flags := root.PersistentFlags()
	flags.StringArrayVar(&app.pluginDirs, "plugin-dir", nil, "also look for plugins in this `folder` (repeatable)")
	flags.StringVar(&app.configPath, "config", "", "the configuration `file` (default $"+config.Variable+", or cogdiag/config.toml in your configuration folder)")
	flags.IntVar(&app.threads, "threads", 0, "cores to use (default all); results do not depend on it")
	root.AddCommand(
		app.takingDataset(newImportCommand(app)),
		app.takingDataset(newTrainCommand(app)),
		newInspectCommand(),
		app.takingDataset(newEvaluateCommand(app)),
		newSettingsCommand(app),
		app.takingDataset(newPredictCommand(app)),
		app.takingDataset(newDiagnoseCommand(app)),
		app.takingDataset(newTrendCommand(app)),
		app.takingDataset(newExplainCommand(app)),
		app.takingDataset(newReportCommand(app)),
		newServeCommand(app),
		newBackupCommand(),
		newRestoreCommand(),
		app.takingDataset(newEmbedCommand(app)),
		app.takingDataset(newSuggestTagsCommand(app)),
		newSimulateCommand(),
		newPluginCommand(app),
	)
	app.completeFlags(root)
	return root
}

// operands requires one argument for each name.
func operands(names ...string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return fmt.Errorf("%s is missing; usage: %s", names[len(args)], command.UseLine())
		case len(args) > len(names):
			return fmt.Errorf("unexpected argument %q; usage: %s", args[len(names)], command.UseLine())
		default:
			return nil
		}
	}
}
