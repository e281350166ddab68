package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/spf13/cobra"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/connect/moodle"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/service"
	"cogdiag/host/internal/store/stores"
)

type syncCommand struct {
	store   storeFlag
	dataset string
	service.SyncRequest
}

func newSyncCommand(app *app) *cobra.Command {
	var c syncCommand
	command := &cobra.Command{
		Use:   "sync",
		Short: "Fetch what is new in Moodle into a store",
		Long: `Fetches students, groups and quiz marks from each [[moodle]] of the
configuration. A running server does this on a schedule, and at
POST /v1/datasets/NAME/syncs.`,
		Example: "  cogdiag sync --dataset maths",
		Args:    operands(),
		RunE:    func(command *cobra.Command, _ []string) error { return c.run(command.Context(), app) },
	}
	c.store.addTo(command)
	flags := command.Flags()
	flags.StringVar(&c.dataset, "dataset", "", "sync only the dataset of this `NAME`")
	flags.BoolVar(&c.Overwrite, "overwrite", false, "read every attempt again, and take Moodle's mark over any edit")
	return command
}

func (c *syncCommand) datasets(app *app) (names []string) {
	if c.dataset != "" {
		return []string{c.dataset}
	}
	for _, connection := range app.config.Moodles {
		names = append(names, connection.Dataset)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (c *syncCommand) run(ctx context.Context, app *app) (err error) {
	if len(app.config.Moodles) == 0 {
		return fmt.Errorf("no Moodle is connected; add a [[moodle]] table to %s", app.config.Path)
	}
	kept, err := stores.Open(ctx, c.store.location())
	if err != nil && stores.IsFolder(c.store.location()) {
		return fmt.Errorf("%w; a running server syncs at POST /v1/datasets/NAME/syncs", err)
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, kept.Close()) }()
	keys, err := auth.Open(ctx, kept, "")
	if err != nil {
		return err
	}
	syncer, err := service.New(app.runtime(), kept, keys, slog.New(slog.DiscardHandler),
		service.RunningJobs(false), service.WithConnections(app.config, moodle.DefaultPatience))
	if err != nil {
		return err
	}
	defer syncer.Close()
	var failures message.Faults
	for _, name := range c.datasets(app) {
		progress, stop := showProgress()
		result, err := syncer.Sync(ctx, auth.Operator, name, c.SyncRequest, progress)
		stop()
		for _, outcome := range result.Sites {
			showSync(name, outcome)
		}
		if err != nil {
			failures = append(failures, message.Split(err)...)
		}
	}
	return failures.Err()
}

func showSync(dataset string, outcome service.SyncOutcome) {
	if len(outcome.Courses) == 0 {
		return
	}
	out := results()
	fmt.Fprintf(out, "%s, from %s\n", dataset, outcome.Site)
	for _, course := range outcome.Courses {
		fmt.Fprintf(out, "  %s: students %d (new %d, left %d), quizzes %d\n",
			course.Group, course.Students, course.Joined, course.Left, course.Quizzes)
	}
	fmt.Fprintf(out, "  attempts read %d; marks added %d, changed %d, removed %d\n",
		outcome.Read, outcome.Added, outcome.Changed, outcome.Removed)
	tell("note", voice.SayEach(outcome.Notes))
}
