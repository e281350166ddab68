package main

import (
	"context"
	"maps"
	"slices"

	"cogdiag/sdk"
)

const builtinProvider = "builtin"

// embedder opens the provider that a profile names.
type embedder struct{}

func (embedder) Describe() sdk.Description {
	return sdk.Description{
		Name:    "embedder",
		Summary: "Turns the text of exercises and concepts into vectors.",
		Options: []sdk.Option{
			{
				Name: "provider", Kind: sdk.KindChoice, Default: builtinProvider,
				Choices: append([]string{builtinProvider}, slices.Sorted(maps.Keys(dialects))...),
				Help:    "where vectors come from; builtin hashes character n-grams on this machine",
			},
			{Name: "model", Kind: sdk.KindText, Help: "the provider's name for the model; on Azure, the deployment"},
			{
				Name: "url", Kind: sdk.KindText,
				Help: "the address that /embeddings is added to, if not the provider's usual one",
			},
			{
				Name: "batch", Kind: sdk.KindInt, Default: "0", Max: 256,
				Help: "most texts in a request; 0 suits the provider",
			},
			{
				// A character is at most four tokens, so the default fits in the 8,192 that hosted models read.
				Name: "max_chars", Kind: sdk.KindInt, Default: "2000", Min: shortestCut, Max: 100_000,
				Help: "how much of a text is read",
			},
			{
				Name: "timeout", Kind: sdk.KindFloat, Default: "60", Min: 0.01, Max: callBudget.Seconds(),
				Help: "seconds to wait for a reply",
			},
		},
		StateVersion: 1,
	}
}

// Open makes no request.
func (e embedder) Open(_ context.Context, profile *sdk.Profile) (sdk.Provider, error) {
	settings, err := sdk.ResolveOptions(e.Describe().Options, profile.Settings)
	switch {
	case err != nil:
		return nil, err
	case settings["provider"] != builtinProvider:
		return newRemote(settings, profile.Key)
	case settings["model"] != "" || settings["url"] != "":
		const remedy = "name the provider that they belong to"
		return nil, sdk.Invalid("provider", "the built-in one takes no model or url; %s", remedy)
	default:
		return builtin{}, nil
	}
}
