package model

import (
	"context"
	"maps"
	"slices"

	"cogdiag/host/internal/fusion"
	"cogdiag/sdk"
)

// RecipeSetting names a preset of other settings.
const RecipeSetting = "recipe"

// Plan is a model as [Train] would fit it.
type Plan struct {
	Description sdk.Description
	// Settings has every one: the user's, beneath them the recipe's, and then the defaults.
	Settings sdk.Options

	estimator sdk.Estimator
}

// Plan checks a model's name and settings, and needs no data.
func (rt Runtime) Plan(ctx context.Context, name string, given sdk.Options) (*Plan, error) {
	estimator, err := rt.estimator(ctx, name)
	if err != nil {
		return nil, err
	}
	p := &Plan{Description: estimator.Describe(), estimator: estimator}
	core, isCore := estimator.(*fusion.Core)
	declared, chosen := rt.declaredOptions(estimator), sdk.Options{}
	if recipe, ok := given[RecipeSetting]; ok {
		if chosen, err = fusion.Recipe(recipe); err != nil {
			return nil, err
		}
		if !isCore && recipe != fusion.DefaultRecipe {
			return nil, sdk.Invalid(RecipeSetting, "%s is for models on the fusion core, and %s has its own fitting; leave the recipe out", recipe, name)
		}
		maps.DeleteFunc(chosen, func(setting, _ string) bool { return !declares(declared, setting) })
	}
	maps.Copy(chosen, given)
	if p.Settings, err = sdk.ResolveOptions(declared, chosen); err != nil {
		return nil, err
	}
	if !isCore {
		return p, nil
	}
	if err := fusion.CheckSettings(p.Settings); err != nil {
		return nil, err
	}
	if core.HoldsStudents(p.Settings) {
		p.Description.Capabilities.HoldsStudents = true
	}
	return p, nil
}

func recipeOption(estimator sdk.Estimator) sdk.Option {
	option := sdk.Option{
		Name: RecipeSetting, Kind: sdk.KindChoice, Default: fusion.DefaultRecipe, Choices: []string{fusion.DefaultRecipe},
		Help: "a preset of the other settings, which those that you give override",
	}
	if _, isCore := estimator.(*fusion.Core); isCore {
		option.Choices = fusion.Recipes()
	}
	return option
}

func declares(options []sdk.Option, name string) bool {
	return slices.ContainsFunc(options, func(option sdk.Option) bool { return option.Name == name })
}
