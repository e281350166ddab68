// The yourmodel plugin is a text provider: it turns the text of exercises and concepts into vectors.
package main

import (
	"context"
	"hash/crc32"
	"math"
	"strings"

	"cogdiag/sdk"
	"cogdiag/sdk/server"
	"cogdiag/sdk/tensor"
)

func main() { server.Serve(source{}) }

type source struct{}

func (source) Describe() sdk.Description {
	return sdk.Description{
		Name:    "yourmodel",
		Summary: "Counts a text's words in hashed buckets.",
		Options: []sdk.Option{
			{Name: "width", Kind: sdk.KindInt, Default: "256", Min: 8, Max: 8192, Help: "length of a vector"},
		},
		StateVersion: 1,
	}
}

// Open is the place to load your model: the provider is cached.
func (source) Open(_ context.Context, profile *sdk.Profile) (sdk.Provider, error) {
	return words{width: profile.Settings.Int("width")}, nil
}

type words struct{ width int }

func (w words) Info() sdk.ProviderInfo {
	return sdk.ProviderInfo{Identity: "yourmodel-words", Width: w.width, Cheap: true}
}

// Embed returns a row of length 1 for each text, and zeros for a blank one. It is called concurrently.
func (w words) Embed(_ context.Context, texts []string) (tensor.Matrix, error) {
	vectors := tensor.New(len(texts), w.width)
	for i, text := range texts {
		row := vectors.Row(i)
		for word := range strings.FieldsSeq(strings.ToLower(text)) {
			row[crc32.ChecksumIEEE([]byte(word))%uint32(w.width)]++
		}
		if squares := tensor.Dot(row, row); squares > 0 {
			tensor.Linear(row, row, float32(1/math.Sqrt(float64(squares))), 0)
		}
	}
	return vectors, nil
}
