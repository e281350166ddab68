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
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store/stores"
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
		lines := voice.SayEach(message.Each(err))
		for i, line := range lines {
			lines[i] = stores.HidePasswords(line)
		}
		tell("cogdiag", lines)
		return exitFailed
	}
}

func newRootCommand(app *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "cogdiag",
		Short: "Tell what each student has mastered, from their answers",
		Long: `cogdiag tells what each student has mastered, from their answers.

It trains a model on a dataset: a folder with responses.csv (student, exercise,
score) and exercises.csv (exercise, concepts), or a gradebook. The model then
diagnoses any student, new ones too.`,
		Example: `  cogdiag simulate school                  # or bring your own data
  cogdiag train school --out school.model
  cogdiag diagnose school.model school/new`,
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
	flags.StringVar(&app.configPath, "config", "",
		"the `FILE` of text profiles (default $"+config.Variable+
			", or cogdiag/config.toml in your configuration folder)")
	flags.StringArrayVar(&app.pluginDirs, "plugin-dir", nil, "also look for plugins in this `FOLDER` (repeatable)")
	flags.IntVar(&app.threads, "threads", 0, "use `N` cores (default all); results do not depend on it")
	inSection(flags, "Flags of every command", "config", "plugin-dir", "threads")
	arrangeHelp(root)
	addCommands(root, app)
	app.completeFlags(root)
	return root
}

// addCommands adds every command, in the groups and the order in which help lists them.
func addCommands(root *cobra.Command, app *app) {
	reading := app.takingDataset
	addGroup(root, "Prepare data",
		reading(newImportCommand(app)), reading(newSuggestTagsCommand(app)), reading(newAuditCommand(app)),
		reading(newEmbedCommand(app)), newSimulateCommand())
	addGroup(root, "Train and judge models",
		reading(newTrainCommand(app)), newInspectCommand(), reading(newEvaluateCommand(app)),
		newSettingsCommand(app), newPluginCommand(app))
	addGroup(root, "Use a model",
		reading(newDiagnoseCommand(app)), reading(newReportCommand(app)), reading(newTrendCommand(app)),
		reading(newPredictCommand(app)), reading(newExplainCommand(app)), reading(newPrevalenceCommand(app)))
	addGroup(root, "Run a server", newServeCommand(app), newSyncCommand(app), newBackupCommand(), newRestoreCommand())
	root.AddCommand(newWorkCommand(app))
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
