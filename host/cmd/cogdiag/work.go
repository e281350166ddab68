package main

import (
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/memory"
	"cogdiag/host/internal/store/stores"
	"cogdiag/host/internal/worker"
)

// newWorkCommand returns the hidden command by which a server runs one job.
func newWorkCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:    "work LOG_LEVEL LOG_FORMAT",
		Hidden: true,
		Args:   operands("LOG_LEVEL", "LOG_FORMAT"),
		RunE: func(command *cobra.Command, args []string) error {
			debug.SetMemoryLimit(memory.Available() / 2) // The server and the plugins need room too.
			app.logger = (&serveCommand{logLevel: args[0], logFormat: args[1]}).logger()
			return worker.Serve(command.Context(), worker.Here{Runtime: app.runtime()}, os.Stdin, os.Stdout)
		},
	}
}

// worker returns what runs the server's jobs, with the server's own plugins, text profiles and log.
func (c *serveCommand) worker(app *app, budget *memory.Budget) worker.Child {
	args := []string{"work", c.logLevel, c.logFormat}
	args = append(args, "--config", app.configPath, "--threads", strconv.Itoa(app.threads))
	for _, dir := range app.pluginDirs {
		args = append(args, "--plugin-dir", dir)
	}
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, auth.KeyVariable+"=") || stores.IsSecret(variable)
	})
	env = append(env, fmt.Sprint("GOMEMLIMIT=", budget.Limit()))
	return worker.Child{Args: args, Env: env, Logger: app.logger}
}
