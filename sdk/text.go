package sdk

import (
	"context"

	"cogdiag/sdk/tensor"
)

// Text is a source of embeddings. It is given exercise and concept text only, never anything about students.
type Text interface {
	Describer
	Open(ctx context.Context, profile *Profile) (Provider, error)
}

// Profile says which provider and model to use, and how to reach them.
type Profile struct {
	Settings Options
	// Key is the provider's secret, if it needs one. It must reach no log, error or file.
	Key string
}

// Provider is an opened [Profile]. It may also be a [Completer].
type Provider interface {
	Info() ProviderInfo
	// Embed returns a row of length 1 for each text, and a row of zeros for a blank one.
	Embed(ctx context.Context, texts []string) (tensor.Matrix, error)
}

// ProviderInfo describes an opened profile.
type ProviderInfo struct {
	// Identity names the model. It holds no address or secret.
	Identity string
	// Width is the length of a vector, or 0 if only a first call to Embed can tell.
	Width int
	// MaxTexts is the most that one call to Embed should carry, and MaxRunes the most of a text that is read.
	// Zero means no limit.
	MaxTexts, MaxRunes int
	// Cheap means that embedding a text again is faster than reading it from a cache.
	Cheap bool
}

// Completer is a [Provider] with a chat model.
type Completer interface {
	Complete(ctx context.Context, system, user string) (string, error)
}
