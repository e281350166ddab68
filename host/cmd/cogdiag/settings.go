package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"cogdiag/host/internal/fusion"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/report"
	"cogdiag/host/internal/train"
	"cogdiag/sdk"
)

// maxSettingFile bounds a file that is given as a setting, since the model stores its text.
const maxSettingFile = 16 << 20

func newSettingsCommand(app *app) *cobra.Command {
	var recipe string
	command := &cobra.Command{
		Use:     "settings NAME",
		Short:   "List a model's settings, with their defaults and meanings",
		Long:    "Lists what --set takes for the model called NAME. cogdiag plugin list has the\nnames.",
		Example: "  cogdiag settings simplecd",
		Args:    operands("NAME"),
		ValidArgsFunction: func(
			command *cobra.Command, args []string, typed string,
		) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, noFiles
			}
			return app.completeModels(command, args, typed)
		},
		RunE: func(command *cobra.Command, args []string) error {
			ctx, rt := command.Context(), app.runtime()
			declared, err := train.Options(ctx, rt, args[0])
			if err != nil {
				return err
			}
			plan, err := train.NewPlan(ctx, rt, args[0], sdk.Options{model.RecipeSetting: recipe})
			if err != nil {
				return err
			}
			return report.SettingsText(results(), plan, declared)
		},
	}
	command.Flags().StringVar(&recipe, "recipe", fusion.DefaultRecipe,
		"show the values under the recipe of this `NAME`")
	return command
}

// settingFlags is the flags that give a model's settings.
type settingFlags struct {
	set    []string
	recipe string
}

func (f *settingFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&f.set, "set", nil, "a setting, as `KEY=VALUE` (repeatable); cogdiag settings NAME lists them")
	recipes := strings.Join(fusion.Recipes(), " or ")
	flags.StringVar(&f.recipe, "recipe", "", "the `NAME` of a preset, which --set overrides: "+recipes)
}

// all returns each setting as KEY=VALUE.
func (f *settingFlags) all() []string {
	if f.recipe == "" {
		return f.set
	}
	return append([]string{model.RecipeSetting + "=" + f.recipe}, f.set...)
}

// readSettings parses and checks a model's settings, each given as KEY=VALUE. Of two with one key, the later holds.
func readSettings(ctx context.Context, rt model.Runtime, modelName string, flags []string) (sdk.Options, error) {
	declared, err := train.Options(ctx, rt, modelName)
	if err != nil {
		return nil, err
	}
	settings, err := parseSettings(declared, flags)
	if err != nil {
		return nil, err
	}
	if _, err := train.NewPlan(ctx, rt, modelName, settings); err != nil {
		return nil, fmt.Errorf("setting %w", err)
	}
	return settings, nil
}

// parseSettings is the only place where a setting's path becomes the file's text, so no route can read a file.
func parseSettings(declared []sdk.Option, flags []string) (settings sdk.Options, err error) {
	settings = sdk.Options{}
	for _, flag := range flags {
		name, value, ok := strings.Cut(flag, "=")
		if !ok {
			return nil, fmt.Errorf("setting %q: write it as KEY=VALUE", flag)
		}
		settings[name] = value
	}
	for _, option := range declared {
		if path := settings[option.Name]; option.Kind == sdk.KindFile && path != "" {
			if settings[option.Name], err = readSettingFile(path); err != nil {
				return nil, fmt.Errorf("setting %s: %w", option.Name, err)
			}
		}
	}
	return settings, nil
}

func readSettingFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	content, err := io.ReadAll(io.LimitReader(decoded, maxSettingFile+1))
	if len(content) > maxSettingFile {
		return "", fmt.Errorf("%s is larger than %d bytes; check the path", path, maxSettingFile)
	}
	if err == nil && len(content) == 0 {
		return "", fmt.Errorf("%s is empty; fill it in, or leave the setting out", path)
	}
	return string(content), err
}
