package main

import (
	"context"
	"math"
	"strings"

	"golang.org/x/text/unicode/norm"

	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

const (
	// builtinIdentity must change whenever a text's vector does, so that models trained before are refused.
	builtinIdentity = "builtin/character-ngrams-1"
	builtinWidth    = 2048
	builtinMaxTexts = 128
	builtinMaxRunes = 8192
	// slotBits sizes the table in which a text's n-grams are counted, large enough that two rarely share a slot.
	slotBits = 15
)

// builtin embeds a text as the counts of its character 1-, 2- and 3-grams, hashed into a fixed width.
// A vector depends on its own text alone. Most of its entries are zero, so the host can tell which are rare.
type builtin struct{}

func (builtin) Info() sdk.ProviderInfo {
	return sdk.ProviderInfo{
		Identity: builtinIdentity, Width: builtinWidth,
		MaxTexts: builtinMaxTexts, MaxRunes: builtinMaxRunes, Cheap: true,
	}
}

func (builtin) Embed(ctx context.Context, texts []string) (tensor.Matrix, error) {
	vectors := tensor.New(len(texts), builtinWidth)
	var grams gramCounter
	for i, text := range texts {
		if err := ctx.Err(); err != nil {
			return tensor.Matrix{}, err
		}
		folded := strings.ToLower(norm.NFKC.String(firstRunes(text, builtinMaxRunes)))
		for word := range strings.FieldsSeq(folded) {
			grams.addWord(word)
		}
		grams.drainInto(vectors.Row(i))
	}
	return vectors, nil
}

func firstRunes(text string, count int) string {
	for offset := range text {
		if count <= 0 {
			return text[:offset]
		}
		count--
	}
	return text
}

// gramCounter counts the n-grams of one text.
type gramCounter struct {
	counts [1 << slotBits]int32
	used   []uint16
	sums   [builtinWidth]float32
	// window holds the last three runes, the newest lowest, and zeros before the start of a word.
	window uint64
}

// addWord counts the n-grams of a word with a space on either side, which marks prefixes and suffixes.
func (c *gramCounter) addWord(word string) {
	c.window = 0
	c.addRune(' ')
	for _, r := range word {
		c.addRune(r)
	}
	c.addRune(' ')
}

// addRune counts the n-grams that end in r.
func (c *gramCounter) addRune(r rune) {
	const runeBits = 21
	c.window = c.window<<runeBits | uint64(r)
	for n := 1; n <= 3; n++ {
		gram := c.window & (1<<(n*runeBits) - 1)
		if gram>>((n-1)*runeBits) == 0 {
			return
		}
		hash := gram * 0x9e3779b97f4a7c15
		slot := uint16((hash ^ hash>>32) * 0xd6e8feb86659fd93 >> (64 - slotBits))
		if c.counts[slot] == 0 {
			c.used = append(c.used, slot)
		}
		c.counts[slot]++
	}
}

// drainInto writes the vector, of length 1, into a row of zeros and resets the counter. An n-gram weighs
// 1 + ln(count), and has a sign from its hash so that those sharing an entry cancel on average.
func (c *gramCounter) drainInto(vector []float32) {
	for _, slot := range c.used {
		weight := float32(1)
		if count := c.counts[slot]; count > 1 {
			weight += float32(math.Log(float64(count)))
		}
		if slot>>(slotBits-1) == 1 {
			weight = -weight
		}
		c.sums[slot%builtinWidth] += weight
		c.counts[slot] = 0
	}
	// Only the entries in use are visited. Emptying each sum keeps one that is shared from being counted twice.
	var squares float64
	for _, slot := range c.used {
		entry := slot % builtinWidth
		if sum := c.sums[entry]; sum != 0 {
			vector[entry] = sum
			squares += float64(sum) * float64(sum)
			c.sums[entry] = 0
		}
	}
	c.used = c.used[:0]
	if squares > 0 {
		tensor.Linear(vector, vector, float32(1/math.Sqrt(squares)), 0)
	}
}
