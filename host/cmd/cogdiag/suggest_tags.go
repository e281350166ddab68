package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/report"
	"cogdiag/host/internal/text"
)

func newSuggestTagsCommand(app *app) *cobra.Command {
	var request text.Request
	command := &cobra.Command{
		Use:   "suggest-tags DIR",
		Short: "Suggest concepts for exercises that have none",
		Long: `Writes a CSV of the five likeliest concepts for each untagged exercise in DIR,
with scores, for review. It reads their text and any answers to them. Nothing
in DIR is changed.`,
		Example: `  cogdiag suggest-tags school > suggestions.csv`,
		Args:    operands("DIR"),
		RunE: func(command *cobra.Command, args []string) error {
			return suggestTags(command.Context(), app, request, args[0])
		},
	}
	command.Flags().StringVar(&request.Profile, "profile", "", profileHelp)
	return command
}

func suggestTags(ctx context.Context, app *app, request text.Request, dir string) error {
	data, err := app.readDataset(dir, ingest.Options{Responses: ingest.Optional})
	if err != nil {
		return err
	}
	update, stop := showProgress()
	request.Progress = update
	suggestions, err := analysis.SuggestTags(ctx, app.runtime().Text, request, data)
	stop()
	if err != nil {
		return err
	}
	unsuggested := 0
	for _, suggestion := range suggestions {
		if len(suggestion.Concepts) == 0 {
			unsuggested++
		}
	}
	if len(suggestions) == 0 {
		tell("note", []string{"every exercise has concepts already"})
	} else if unsuggested > 0 {
		note := fmt.Sprintf("untagged exercises with neither text nor answers, and so no suggestion: %d", unsuggested)
		tell("note", []string{note})
	}
	return report.TagsCSV(results(), suggestions)
}
