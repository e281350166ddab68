package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"

	"cogdiag/host/internal/report"
	"cogdiag/host/internal/scaffold"
	"cogdiag/host/internal/supervisor"
	"cogdiag/sdk"
	"cogdiag/sdk/client"
	"cogdiag/sdk/conformance"
)

func newPluginCommand(app *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "plugin",
		Short: "List the installed models, or write and check a plugin",
		Args:  operands(),
		RunE:  func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(newPluginListCommand(app), newPluginNewCommand(), newPluginCheckCommand())
	return command
}

func newPluginListCommand(app *app) *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:   "list",
		Short: "List the models of the installed plugins",
		Long: `Lists the models of the plugins beside cogdiag and in --plugin-dir.
JSON adds their options, limits and digests.`,
		Args: operands(),
		RunE: func(command *cobra.Command, _ []string) error { return listPlugins(command.Context(), app, format) },
	}
	formatFlag(command, &format, "table", "json")
	return command
}

func listPlugins(ctx context.Context, app *app, format string) error {
	write := report.PluginsTable
	if format == "json" {
		write = report.PluginsJSON
	}
	// A plugin that cannot start is left out, and only the log says why.
	app.logger = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	app.runtime() // This makes app.plugins.
	models, err := app.plugins.List(ctx)
	if err != nil {
		return err
	}
	return write(results(), models)
}

func newPluginNewCommand() *cobra.Command {
	project := scaffold.Project{Kind: client.Interaction}
	command := &cobra.Command{
		Use:   "new NAME --lang go|python",
		Short: "Start a plugin of your own",
		Long: `Makes the folder NAME, with a small working model of that name and its own copy
of the sdk. An interaction is a function on top of the neural core, an estimator
a whole model with its own fitting, and text an embedding or chat provider.`,
		Args: operands("NAME"),
		RunE: func(_ *cobra.Command, args []string) error {
			project.Name = args[0]
			if err := project.Write(project.Name); err != nil {
				return err
			}
			fmt.Fprintf(os.Stderr, "Wrote %s. Its README.md has the commands that build and check it.\n", project.Name)
			return nil
		},
	}
	choiceFlag(command, &project.Language, "lang", "the language", "go", "python")
	choiceFlag(command, &project.Kind, "kind", "the interface", scaffold.Kinds...)
	return command
}

type pluginCheckCommand struct {
	settings []string
	verbose  bool
}

func newPluginCheckCommand() *cobra.Command {
	var c pluginCheckCommand
	command := &cobra.Command{
		Use:   "check PATH",
		Short: "Check that a plugin keeps its side of the contract",
		Long: `Runs the conformance suite on every model of the executable at PATH.
Each failure says what to change.`,
		Args: operands("PATH"),
		RunE: func(command *cobra.Command, args []string) error { return c.run(command.Context(), args[0]) },
	}
	command.Flags().StringArrayVar(&c.settings, "set", nil, "one of the plugin's options, as `KEY=VALUE` (repeatable)")
	command.Flags().BoolVar(&c.verbose, "verbose", false, "show what the plugin prints, such as a whole traceback")
	return command
}

func (c *pluginCheckCommand) run(ctx context.Context, path string) error {
	absolute, err := filepath.Abs(path)
	if err == nil {
		_, err = exec.LookPath(absolute)
	}
	if err != nil {
		return fmt.Errorf("%w; name the plugin's executable, cogdiag-plugin-NAME", err)
	}
	command := client.Command{Path: absolute, Env: supervisor.Environment()}
	if c.verbose {
		command.Log = func(line string) { tell("plugin", []string{line}) }
	}
	checks, failed := 0, 0
	settings := func(declared []sdk.Option) (sdk.Options, error) { return parseSettings(declared, c.settings) }
	err = conformance.Run(ctx, command, settings, func(result conformance.Result) {
		checks++
		line := fmt.Sprintf("ok    %s: %s", result.Model, result.Check)
		if result.Err != nil {
			failed++
			line = fmt.Sprintf("FAIL  %s: %s: %v", result.Model, result.Check, result.Err)
		}
		fmt.Println(report.Printable(line))
	})
	if err == nil && failed > 0 {
		err = fmt.Errorf("%d of %d checks failed", failed, checks)
	}
	return err
}
