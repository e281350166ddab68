package text

import (
	"context"
	"slices"
	"unicode/utf8"

	"cogdiag/internal/kernel"
)

// Prepared tells what [Source.Prepare] found and did.
type Prepared struct {
	Identity string
	Width    int
	// Entries is in the order of [Items.Key], and nil if the vectors come from a file.
	Entries []Entry
	// Sent counts the texts that the provider was asked to embed.
	Sent int
	Gaps []Gap
}

// Prepare refines and embeds the items, so that training and diagnosis find them in the cache.
func (s *Source) Prepare(ctx context.Context, request Request) (*Prepared, error) {
	from, err := s.open(ctx, request, nil)
	if err != nil {
		return nil, err
	}
	for rows := range slices.Chunk(kernel.Count(request.len()), chunkRows) {
		if _, err := from.vectors(ctx, rows); err != nil {
			return nil, err
		}
	}
	prepared := &Prepared{Identity: from.fingerprint().Identity, Width: len(from.fingerprint().Probe)}
	prepared.Gaps = request.gaps(from.reasons())
	if e, ok := from.(*embedder); ok {
		prepared.Entries, prepared.Sent = e.entries, int(e.sent.Load())
	}
	return prepared, nil
}

// Volume is an amount of distinct texts.
type Volume struct {
	Texts int
	// Tokens is an estimate: one for four ASCII characters, and one for each other character.
	Tokens int
}

// Estimate returns what [Source.Prepare] would send with an empty cache, but for the refinements yet to be written.
// It contacts no provider and needs no key.
func (s *Source) Estimate(request Request) (embedding, refining Volume, err error) {
	profile, err := s.profile(request.Profile)
	if err != nil || profile.Vectors != "" {
		return Volume{}, Volume{}, err
	}
	entries, prompts, err := plan(profile, request.Items)
	inputs, asked := make([]string, len(entries)), make([]string, len(entries))
	for i, entry := range entries {
		inputs[i], asked[i] = entry.input(profile.Prefix, 0), prompts[i].system+prompts[i].user
	}
	return measure(inputs), measure(asked), err
}

func measure(texts []string) Volume {
	const asciiPerToken = 4
	var volume Volume
	slices.Sort(texts)
	for _, text := range slices.Compact(texts) {
		quarters := 0
		for _, r := range text {
			if r < utf8.RuneSelf {
				quarters++
			} else {
				quarters += asciiPerToken
			}
		}
		volume.Texts += min(quarters, 1)
		volume.Tokens += (quarters + asciiPerToken - 1) / asciiPerToken
	}
	return volume
}
