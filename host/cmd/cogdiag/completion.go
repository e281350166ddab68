package main

import (
	"strings"

	"github.com/spf13/cobra"

	"cogdiag/host/internal/config"
	"cogdiag/host/internal/fusion"
	"cogdiag/host/internal/metrics"
	"cogdiag/host/internal/report"
	"cogdiag/host/internal/train"
)

const noFiles = cobra.ShellCompDirectiveNoFileComp

// completeFlags tells the shell the values of the flags that mean the same in every command that has them.
// For the rest it offers files.
func (a *app) completeFlags(command *cobra.Command) {
	folders := cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	for name, complete := range map[string]cobra.CompletionFunc{
		"model": a.completeModels, "set": a.completeSettings, "profile": a.completeProfiles,
		"recipe": oneOf(fusion.Recipes()...), "scenario": oneOf(metrics.Scenarios()...),
		"store": folders, "plugin-dir": folders,
	} {
		_ = command.RegisterFlagCompletionFunc(name, complete) // It fails for a flag that this command lacks.
	}
	for _, sub := range command.Commands() {
		a.completeFlags(sub)
	}
}

func oneOf[Name ~string](names ...Name) cobra.CompletionFunc {
	values := make([]cobra.Completion, len(names))
	for i, name := range names {
		values[i] = string(name)
	}
	return cobra.FixedCompletions(values, noFiles)
}

// reload reads the configuration again, since the line that is being completed is parsed after the usual reading.
func (a *app) reload() (err error) {
	a.config, err = config.Load(a.configPath)
	return err
}

func (a *app) completeProfiles(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if a.reload() != nil {
		return nil, noFiles
	}
	return a.config.Names(), noFiles
}

func (a *app) completeModels(
	command *cobra.Command, _ []string, _ string,
) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []cobra.Completion
	installed, _ := a.runtime().Installed(command.Context()) // A completion has nowhere to show an error.
	for _, model := range installed {
		names = append(names, cobra.CompletionWithDesc(model.Name, report.Printable(model.Summary)))
	}
	return names, noFiles
}

// completeSettings offers the keys of the command's model, and after a key its choices.
func (a *app) completeSettings(
	command *cobra.Command, _ []string, typed string,
) ([]cobra.Completion, cobra.ShellCompDirective) {
	name, _ := command.Flags().GetString("model")
	if variants, _ := command.Flags().GetStringArray("model"); len(variants) > 0 {
		name, _ = splitVariant(variants[0])
	}
	if name == "" || a.reload() != nil {
		return nil, noFiles
	}
	declared, _ := train.Options(command.Context(), a.runtime(), name)
	key, _, hasKey := strings.Cut(typed, "=")
	var settings []cobra.Completion
	for _, option := range declared {
		if !hasKey {
			settings = append(settings, cobra.CompletionWithDesc(option.Name+"=", report.Printable(option.Help)))
		} else if option.Name == key {
			for _, choice := range option.Choices {
				settings = append(settings, key+"="+report.Printable(choice))
			}
		}
	}
	if hasKey {
		return settings, noFiles
	}
	return settings, noFiles | cobra.ShellCompDirectiveNoSpace
}
