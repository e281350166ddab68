package conformance

import (
	"context"
	"errors"
	"slices"

	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// batching admits a neural model's padding, which changes the order of its sums.
const batching = 1e-3

var sentences = []string{"Add 1/2 and 1/3.", "求三角形的面积。", "Solve x² − 5x + 6 = 0, and check both roots.", "Fractions"}

// text never calls a chat model, which need not be deterministic and may cost money.
type text struct {
	sdk.Text
	options  sdk.Options
	provider sdk.Provider
}

func (s *text) checks() []check { return []check{{name: "independence", run: s.independence}} }

func (s *text) prepare(ctx context.Context) (err error) {
	if s.provider, err = s.Open(ctx, &sdk.Profile{Settings: s.options}); err != nil {
		return during("opening", err)
	}
	if s.provider.Info().Identity == "" {
		return errors.New("opening: the provider has no identity, " +
			"which names its model in the cache and in model cards")
	}
	for _, blank := range []string{"", " \n"} {
		vectors, err := s.embed(ctx, []string{blank, sentences[0]})
		if err != nil {
			return err
		}
		if tensor.Dot(vectors.Row(0), vectors.Row(0)) != 0 {
			return errors.New("embedding: a blank text must get a row of zeros")
		}
	}
	return nil
}

// embed keeps to the provider's limit on texts in a call.
func (s *text) embed(ctx context.Context, texts []string) (all tensor.Matrix, err error) {
	for batch := range slices.Chunk(texts, atMost(len(texts), s.provider.Info().MaxTexts)) {
		vectors, err := s.provider.Embed(ctx, batch)
		if err != nil {
			return all, during("embedding", err)
		}
		all = tensor.Stack(all, vectors)
	}
	return all, nil
}

func (s *text) observe(ctx context.Context) (figures, error) {
	vectors, err := s.embed(ctx, sentences)
	return figures{"a vector": vectors.Data}, err
}

func (s *text) doOtherWork(ctx context.Context) error {
	_, err := s.embed(ctx, []string{"Name the powerhouse of the cell.", "Add 1/4 and 2/3."})
	return err
}

func (s *text) makeLongCall(ctx context.Context) error {
	_, err := s.embed(ctx, slices.Repeat(sentences, 8))
	return err
}

func (s *text) independence(ctx context.Context) error {
	together, err := s.embed(ctx, sentences)
	if err != nil {
		return err
	}
	last := len(sentences) - 1
	alone, err := s.embed(ctx, sentences[last:])
	if err == nil {
		amongOthers := figures{"a vector": together.Row(last)}
		err = during("embedded alone", amongOthers.compare(figures{"a vector": alone.Data}, batching))
	}
	return advise(err, "keep the texts in order, and fit nothing, such as a vocabulary, to the batch")
}
