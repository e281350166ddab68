package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/report"
	"cogdiag/host/internal/text"
)

const profileHelp = "the `NAME` of a text profile in the configuration (default its text_profile, or builtin)"

type embedCommand struct {
	request    text.Request
	dryRun     bool
	refinedOut string
}

func newEmbedCommand(app *app) *cobra.Command {
	var c embedCommand
	command := &cobra.Command{
		Use:   "embed DIR",
		Short: "Embed the exercises' text ahead of training",
		Long: `Sends the text of the exercises and concepts in DIR to a profile's provider and
caches what comes back, so that no later command pays for it. This is optional:
train does the same. DIR needs only exercises.csv. An interrupted run resumes.`,
		Example: `  cogdiag embed school --profile hosted --dry-run`,
		Args:    operands("DIR"),
		RunE:    func(command *cobra.Command, args []string) error { return c.run(command.Context(), app, args[0]) },
	}
	flags := command.Flags()
	flags.StringVar(&c.request.Profile, "profile", "", profileHelp)
	flags.BoolVar(&c.dryRun, "dry-run", false, "count texts and tokens, and send nothing")
	flags.StringVar(&c.refinedOut, "refined-out", "", "write the refined texts to a new CSV `FILE`, to read and edit")
	command.MarkFlagsMutuallyExclusive("dry-run", "refined-out")
	return command
}

func (c *embedCommand) run(ctx context.Context, app *app, dir string) error {
	// Somebody may have edited the file, and a refusal should come before any work.
	if _, err := os.Lstat(c.refinedOut); err == nil {
		return fmt.Errorf("--refined-out: %s is there already; remove it, or name another file", c.refinedOut)
	}
	data, err := app.readDataset(dir, ingest.Options{Responses: ingest.Ignored})
	if err != nil {
		return err
	}
	source := app.runtime().Text
	c.request.Items = text.Items{Exercises: data.Exercises, Concepts: data.Concepts}
	if c.dryRun {
		embedding, refining, err := source.Estimate(c.request)
		if err != nil {
			return err
		}
		_, err = fmt.Printf("To embed: %d texts, about %d tokens.\nTo refine: %d prompts, about %d tokens.\n",
			embedding.Texts, embedding.Tokens, refining.Texts, refining.Tokens)
		return err
	}
	update, stop := showProgress()
	c.request.Progress = update
	prepared, err := source.Prepare(ctx, c.request)
	stop()
	if err != nil {
		return err
	}
	tell("warning", voice.SayEach(text.Warnings(prepared.Gaps)))
	return c.report(prepared)
}

// report prints what was done, and writes the refined texts if they were asked for.
func (c *embedCommand) report(prepared *text.Prepared) error {
	asked, edited := 0, 0
	for _, entry := range prepared.Entries {
		if entry.Asked {
			asked++
		} else if entry.Edited {
			edited++
		}
	}
	fmt.Printf("%d exercises and %d concepts have vectors of width %d from %s.\n",
		len(c.request.Exercises), len(c.request.Concepts), prepared.Width, report.Printable(prepared.Identity))
	fmt.Printf("Newly embedded: %d. Newly refined: %d. Refined by file: %d.\n", prepared.Sent, asked, edited)
	if c.refinedOut == "" {
		return nil
	}
	return ingest.WriteTable(c.refinedOut, slices.Values(c.refinedRows(prepared)))
}

// refinedRows returns a table with a row for each distinct text.
func (c *embedCommand) refinedRows(prepared *text.Prepared) [][]string {
	rows := [][]string{text.RefinedColumns}
	listed := map[string]bool{}
	for i, entry := range prepared.Entries {
		if entry.Original == "" || listed[entry.Original] {
			continue
		}
		listed[entry.Original] = true
		kind, id := c.request.Key(i)
		rows = append(rows, []string{kind, id, entry.Original, entry.Refined})
	}
	return rows
}
