package interaction

import (
	"slices"

	"cogdiag/sdk"
	"cogdiag/sdk/nn"
	"cogdiag/sdk/tensor"
)

// Batch is a block of pairs. Only the tagged concepts are listed, so that a pair's cost does not grow with the bank.
type Batch struct {
	// Students is H_s, whose rows Pairs.Student names.
	Students *nn.Var
	sdk.Pairs
	// Tags has a row per pair: its exercise's concepts. The fields below have a value for each of its entries.
	Tags tensor.Lists
	// TagPair and TagStudent are the entry's pair and student, and TagEntry its position in the bank's Tags.
	TagPair, TagStudent, TagEntry []int32
	// TagShare is one over the number of the exercise's tags.
	TagShare []float32
}

// fill sets the batch to pairs, reusing its memory.
func (b *Batch) fill(students *nn.Var, pairs sdk.Pairs, tags tensor.Lists) {
	b.Students, b.Pairs = students, pairs
	starts := resize(b.Tags.Start, pairs.Len()+1)
	starts[0] = 0
	for pair, exercise := range pairs.Exercise {
		starts[pair+1] = starts[pair] + tags.Start[exercise+1] - tags.Start[exercise]
	}
	total := int(starts[pairs.Len()])
	concepts, tagPair, tagStudent := resize(b.Tags.Index, total), resize(b.TagPair, total), resize(b.TagStudent, total)
	entries, shares := resize(b.TagEntry, total), resize(b.TagShare, total)
	for pair, exercise := range pairs.Exercise {
		first, end := starts[pair], starts[pair+1]
		entry, share := tags.Start[exercise], 1/float32(end-first)
		for k := first; k < end; k++ {
			concepts[k], entries[k], shares[k] = tags.Index[entry], entry, share
			tagPair[k], tagStudent[k] = int32(pair), pairs.Student[pair]
			entry++
		}
	}
	b.Tags = tensor.Lists{Start: starts, Index: concepts}
	b.TagPair, b.TagStudent, b.TagEntry, b.TagShare = tagPair, tagStudent, entries, shares
}

func resize[T any](values []T, n int) []T { return slices.Grow(values[:0], n)[:n] }
