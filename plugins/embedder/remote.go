package main

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

const (
	// callBudget is what a call may take with all its retries. The host gives up on a plugin after five minutes.
	callBudget = 4 * time.Minute
	// shortestCut is the length below which a text cannot be what a provider finds too long.
	shortestCut = 64
)

// remote is a model behind routes of OpenAI's shape.
type remote struct {
	dialect
	name, model, key string
	base             *url.URL
	maxRunes         int
	timeout          time.Duration
	// needsRoom is set once a chat model has run out of tokens, so that only the first request is wasted.
	needsRoom atomic.Bool
}

func newRemote(settings sdk.Options, key string) (*remote, error) {
	name := settings["provider"]
	r := &remote{
		dialect: dialects[name], name: name, model: settings["model"], key: key,
		maxRunes: settings.Int("max_chars"), timeout: time.Duration(settings.Float("timeout") * float64(time.Second)),
	}
	r.maxTexts = cmp.Or(settings.Int("batch"), r.maxTexts)
	r.maxBytes = cmp.Or(r.maxBytes, usualMaxBytes)
	base, err := url.Parse(cmp.Or(settings["url"], r.url))
	switch {
	case err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https":
		return nil, sdk.Invalid("url", "give the address of the %s server, starting with http:// or https://", name)
	case base.User != nil:
		return nil, sdk.Invalid("url", "it must not hold a password; name the key's variable in key_env")
	case r.model == "" && !r.oneModel:
		return nil, sdk.Invalid("model", "it is missing; name the model that %s should use", name)
	case r.needsKey && key == "":
		const remedy = "name the environment variable that holds it, or its file in key_file"
		return nil, sdk.Invalid("key_env", "%s needs a key; %s", name, remedy)
	}
	// Providers' pages show the address with a route as often as without.
	path := strings.TrimSuffix(base.Path, "/")
	path = strings.TrimSuffix(path, embeddingsRoute)
	path = strings.TrimSuffix(path, chatRoute)
	base.Path = cmp.Or(path, r.path)
	r.base = base
	return r, nil
}

func (r *remote) Info() sdk.ProviderInfo {
	identity := strings.TrimSuffix(r.name+"/"+r.model, "/")
	return sdk.ProviderInfo{Identity: identity, MaxTexts: r.maxTexts, MaxRunes: r.maxRunes}
}

func (r *remote) Embed(ctx context.Context, texts []string) (tensor.Matrix, error) {
	ctx, cancel := r.withBudget(ctx)
	defer cancel()
	// Providers refuse a blank text.
	var worded []string
	var rows []int
	for row, text := range texts {
		if text = firstRunes(strings.TrimSpace(text), r.maxRunes); text != "" {
			worded = append(worded, text)
			rows = append(rows, row)
		}
	}
	if len(worded) == 0 {
		worded = []string{"width"} // Only a reply tells how wide the zeros are.
	}
	vectors, err := r.embed(ctx, worded)
	if err != nil {
		return tensor.Matrix{}, err
	}
	all := tensor.New(len(texts), len(vectors[0]))
	for i, row := range rows {
		if err := r.normalise(all.Row(row), vectors[i]); err != nil {
			return tensor.Matrix{}, err
		}
	}
	return all, nil
}

// embed halves a batch that is over the provider's limits or that it finds too large, and then a text that is.
func (r *remote) embed(ctx context.Context, texts []string) ([][]number, error) {
	size := 0
	for _, text := range texts {
		size += len(text)
	}
	if len(texts) == 1 || len(texts) <= r.maxTexts && size <= r.maxBytes {
		vectors, err := r.request(ctx, texts)
		if refused, ok := errors.AsType[*refusal](err); !ok || !refused.tooLarge() {
			return vectors, err
		}
		if len(texts) == 1 {
			if length := utf8.RuneCountInString(texts[0]); length > shortestCut {
				return r.embed(ctx, []string{firstRunes(texts[0], length/2)})
			}
			return nil, err
		}
	}
	first, err := r.embed(ctx, texts[:len(texts)/2])
	if err != nil {
		return nil, err
	}
	second, err := r.embed(ctx, texts[len(texts)/2:])
	return slices.Concat(first, second), err
}

// request returns a vector for each text, placed by the index that it came with.
func (r *remote) request(ctx context.Context, texts []string) ([][]number, error) {
	var reply struct {
		Data []struct {
			// Gemini leaves out an index of 0.
			Index     int      `json:"index"`
			Embedding []number `json:"embedding"`
		} `json:"data"`
	}
	if err := r.post(ctx, embeddingsRoute, map[string]any{"model": r.model, "input": texts}, &reply); err != nil {
		return nil, err
	}
	if len(reply.Data) != len(texts) {
		return nil, r.faulty("%d vectors for %d texts", len(reply.Data), len(texts))
	}
	vectors := make([][]number, len(texts))
	for _, item := range reply.Data {
		if item.Index < 0 || item.Index >= len(texts) || vectors[item.Index] != nil {
			const fault = "vectors that cannot be matched to their texts (index %d is repeated or out of range)"
			return nil, r.faulty(fault, item.Index)
		}
		vectors[item.Index] = item.Embedding
	}
	return vectors, nil
}

// number reads null as the NaN that servers write it for. A float64 would take it as 0.
type number float64

func (n *number) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		value = math.NaN()
	}
	*n = number(value)
	return nil
}

// normalise writes vector at length 1.
func (r *remote) normalise(dst []float32, vector []number) error {
	var squares float64
	for _, value := range vector {
		squares += float64(value * value)
	}
	switch {
	case len(vector) != len(dst):
		return r.faulty("vectors of widths %d and %d", len(dst), len(vector))
	case squares == 0 || math.IsNaN(squares) || math.IsInf(squares, 0):
		return r.faulty("a vector that is zero or not finite")
	}
	scale := 1 / math.Sqrt(squares)
	for i, value := range vector {
		dst[i] = float32(float64(value) * scale)
	}
	return nil
}
