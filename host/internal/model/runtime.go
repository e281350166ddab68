package model

import (
	"context"
	"fmt"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/factor"
	"cogdiag/host/internal/fusion"
	"cogdiag/host/internal/supervisor"
	"cogdiag/host/internal/text"
	"cogdiag/sdk"
)

// Finder gives access to the installed plugins.
type Finder interface {
	Find(ctx context.Context, name string) (sdk.Describer, error)
	List(ctx context.Context) ([]supervisor.Model, error)
}

// Runtime is what training and scoring need from outside.
type Runtime struct {
	Plugins Finder
	Text    *text.Source
}

// Options returns the settings that [Train] accepts for the model of that name.
func (rt Runtime) Options(ctx context.Context, name string) ([]sdk.Option, error) {
	estimator, err := rt.estimator(ctx, name)
	if err != nil {
		return nil, err
	}
	return rt.declaredOptions(estimator.Describe()), nil
}

func (rt Runtime) declaredOptions(description sdk.Description) []sdk.Option {
	options := append([]sdk.Option{dataset.AttemptsOption()}, description.Options...)
	if slices.ContainsFunc(options, func(option sdk.Option) bool { return option.Name == textOption }) {
		options = append(options, rt.Text.ProfileOption())
	}
	return options
}

func (rt Runtime) estimator(ctx context.Context, name string) (sdk.Estimator, error) {
	if builtIn := (factor.Estimator{}); name == builtIn.Describe().Name {
		return builtIn, nil
	}
	found, err := rt.Plugins.Find(ctx, name)
	if err != nil {
		return nil, err
	}
	switch found := found.(type) {
	case sdk.Interaction:
		return fusion.New(found), nil
	case sdk.Estimator:
		return found, nil
	default:
		return nil, sdk.Invalid("model", "%s is a text provider; name a diagnosis model", name)
	}
}

// installed describes every model that can be trained.
func (rt Runtime) installed(ctx context.Context) ([]sdk.Description, error) {
	found, err := rt.Plugins.List(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the installed models: %w", err)
	}
	descriptions := []sdk.Description{factor.Estimator{}.Describe()}
	for _, listed := range found {
		if estimator, err := rt.estimator(ctx, listed.Name); err == nil {
			descriptions = append(descriptions, estimator.Describe())
		}
	}
	return descriptions, nil
}
