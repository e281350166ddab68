package main

import (
	"context"

	"cogdiag/sdk"
)

const builtinProvider = "builtin"

// embedder opens the provider that a profile names.
type embedder struct{}

func (embedder) Describe() sdk.Description {
	return sdk.Description{
		Name:    "embedder",
		Summary: "Turns the text of exercises and concepts into vectors.",
		Options: []sdk.Option{{
			Name: "provider", Kind: sdk.KindChoice, Default: builtinProvider, Choices: []string{builtinProvider},
			Help: "where vectors come from; builtin hashes character n-grams on this machine",
		}},
		StateVersion: 1,
	}
}

func (e embedder) Open(_ context.Context, profile *sdk.Profile) (sdk.Provider, error) {
	if _, err := sdk.ResolveOptions(e.Describe().Options, profile.Settings); err != nil {
		return nil, err
	}
	return builtin{}, nil
}
