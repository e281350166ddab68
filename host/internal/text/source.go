package text

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"cogdiag/internal/kernel"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

const (
	embedderName = "embedder"
	// minWorded is how many exercises must have text before its principal components say anything general.
	minWorded = 64
	// maxSample bounds the texts that a basis is fitted on, and with it the vectors held in memory.
	maxSample = 4096
	maxBatch  = 256
)

// Finder starts plugins by name.
type Finder interface {
	Find(ctx context.Context, name string) (sdk.Describer, error)
}

// Source gets vectors from the embedder plugin, which it starts only when there is text to read.
// It is safe for concurrent use.
type Source struct{ plugins Finder }

// NewSource returns a source that uses the embedder's default provider.
func NewSource(plugins Finder) *Source { return &Source{plugins: plugins} }

// Fit finds a basis of at most that many principal components, and returns it with the items' features.
// More components than the provider's width means the vectors themselves, centred and scaled.
//
// The basis is nil and the features are empty if components is 0, if all the texts are alike, or if principal
// components are asked for and under 64 exercises have text.
func (s *Source) Fit(ctx context.Context, items Items, components int) (*Basis, Features, error) {
	scarce := items.worded() < minWorded
	// No provider is as narrow as minWorded, so there is no need to start one and ask.
	if components <= 0 || scarce && components <= minWorded {
		return nil, Features{}, nil
	}
	texts := items.texts()
	if cmp.Or(texts...) == "" {
		return nil, Features{}, nil
	}
	provider, err := s.open(ctx)
	if err != nil {
		return nil, Features{}, err
	}
	sample, rest := spread(len(texts), maxSample)
	vectors, err := embedAll(ctx, provider, texts, sample)
	if err != nil || scarce && components <= vectors.Cols {
		return nil, Features{}, err
	}
	basis, sampled, err := fitBasis(provider.Info().Identity, vectors, components)
	if basis == nil {
		return nil, Features{}, err
	}
	features := tensor.New(len(texts), sampled.Cols)
	scatter(features, sample, sampled)
	if err := basis.fill(ctx, features, provider, texts, rest); err != nil {
		return nil, Features{}, err
	}
	return basis, items.split(features), nil
}

// Features returns the items' features on a basis, and none if it is nil.
func (s *Source) Features(ctx context.Context, basis *Basis, items Items) (Features, error) {
	if basis == nil {
		return Features{}, nil
	}
	texts := items.texts()
	features := tensor.New(len(texts), basis.components())
	if len(texts) == 0 {
		return items.split(features), nil
	}
	provider, err := s.open(ctx)
	if err != nil {
		return Features{}, err
	}
	if identity := provider.Info().Identity; identity != basis.identity {
		return Features{}, sdk.Unsupported("the model read its text with %q, and the embedder now offers %q; use the same one, or train again",
			basis.identity, identity)
	}
	all, _ := spread(len(texts), len(texts))
	if err := basis.fill(ctx, features, provider, texts, all); err != nil {
		return Features{}, err
	}
	return items.split(features), nil
}

func (s *Source) open(ctx context.Context) (sdk.Provider, error) {
	found, err := s.plugins.Find(ctx, embedderName)
	if err != nil {
		return nil, fmt.Errorf("embedding text: %w", err)
	}
	embedder, ok := found.(sdk.Text)
	if !ok {
		return nil, sdk.Unsupported("the plugin named %s does not embed text; install the one that comes with cogdiag", embedderName)
	}
	settings, err := sdk.ResolveOptions(embedder.Describe().Options, nil)
	if err != nil {
		return nil, err
	}
	provider, err := embedder.Open(ctx, &sdk.Profile{Settings: settings})
	if err != nil {
		return nil, fmt.Errorf("opening the embedder: %w", err)
	}
	return provider, nil
}

// fill sets the given rows of features from the same rows of texts, holding a few batches of vectors at a time.
func (b *Basis) fill(ctx context.Context, features tensor.Matrix, provider sdk.Provider, texts []string, rows []int32) error {
	return inBatches(provider, len(rows), func(lo, hi int) error {
		vectors, err := embed(ctx, provider, texts, rows[lo:hi], b.mean.Cols)
		if err != nil {
			return err
		}
		b.weigh(vectors)
		b.centre(vectors)
		scatter(features, rows[lo:hi], b.project(vectors))
		return nil
	})
}

// embedAll returns the vectors of the given rows of texts, of which there is at least one.
func embedAll(ctx context.Context, provider sdk.Provider, texts []string, rows []int32) (tensor.Matrix, error) {
	width := provider.Info().Width
	if width == 0 {
		worded := slices.IndexFunc(texts, func(text string) bool { return text != "" })
		first, err := embed(ctx, provider, texts, []int32{int32(worded)}, 0)
		if err != nil {
			return tensor.Matrix{}, err
		}
		width = first.Cols
	}
	all := tensor.New(len(rows), width)
	return all, inBatches(provider, len(rows), func(lo, hi int) error {
		vectors, err := embed(ctx, provider, texts, rows[lo:hi], width)
		if err == nil {
			all.RowRange(lo, hi).CopyFrom(vectors)
		}
		return err
	})
}

// embed makes one call to the provider and checks its answer. A width of 0 accepts any.
func embed(ctx context.Context, provider sdk.Provider, texts []string, rows []int32, width int) (tensor.Matrix, error) {
	batch := make([]string, len(rows))
	for i, row := range rows {
		batch[i] = texts[row]
	}
	vectors, err := provider.Embed(ctx, batch)
	switch {
	case err != nil:
		return tensor.Matrix{}, fmt.Errorf("embedding text: %w", err)
	case vectors.Empty() || vectors.Rows != len(batch) || width != 0 && vectors.Cols != width:
		return tensor.Matrix{}, fmt.Errorf("the embedder gave %d vectors of width %d where %d of width %d were due; check its provider",
			vectors.Rows, vectors.Cols, len(batch), width)
	case !finite(vectors):
		return tensor.Matrix{}, fmt.Errorf("the embedder gave a vector that is not finite; check its provider, %s", provider.Info().Identity)
	}
	return vectors, nil
}

// inBatches runs [0, n) in parallel ranges that the provider takes in one call, and returns the first one's error.
func inBatches(provider sdk.Provider, n int, run func(lo, hi int) error) error {
	size := min(cmp.Or(provider.Info().MaxTexts, maxBatch), maxBatch)
	failures := make([]error, n/size+1)
	kernel.ParallelBlocks(n, size, func(lo, hi int) { failures[lo/size] = run(lo, hi) })
	return cmp.Or(failures...)
}

// spread divides [0, n) into an evenly spaced sample of at most size, and the rest.
func spread(n, size int) (sample, rest []int32) {
	for i := range n {
		if len(sample)*n <= i*size {
			sample = append(sample, int32(i))
		} else {
			rest = append(rest, int32(i))
		}
	}
	return sample, rest
}

func scatter(dst tensor.Matrix, rows []int32, src tensor.Matrix) {
	for i, row := range rows {
		copy(dst.Row(int(row)), src.Row(i))
	}
}
