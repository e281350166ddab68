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
	starts, total := resize(b.Tags.Start, pairs.Len()+1), 0
	for pair, exercise := range pairs.Exercise {
		starts[pair] = int32(total)
		total += int(tags.Start[exercise+1] - tags.Start[exercise])
	}
	starts[pairs.Len()] = int32(total)
	b.Tags = tensor.Lists{Start: starts, Index: resize(b.Tags.Index, total)}
	b.TagPair, b.TagStudent = resize(b.TagPair, total), resize(b.TagStudent, total)
	b.TagEntry, b.TagShare = resize(b.TagEntry, total), resize(b.TagShare, total)
	b.listTags(tags)
	b.listPairs()
}

// listTags and listPairs are apart so that each has few enough variables to stay in registers.
func (b *Batch) listTags(tags tensor.Lists) {
	k, entries, concepts := 0, b.TagEntry, b.Tags.Index[:len(b.TagEntry)]
	for _, exercise := range b.Exercise {
		for entry, end := tags.Start[exercise], tags.Start[exercise+1]; entry < end; entry, k = entry+1, k+1 {
			entries[k], concepts[k] = entry, tags.Index[entry]
		}
	}
}

func (b *Batch) listPairs() {
	k, pairs, students, shares := int32(0), b.TagPair, b.TagStudent[:len(b.TagPair)], b.TagShare[:len(b.TagPair)]
	ends := b.Tags.Start[1:][:len(b.Student)]
	for pair, student := range b.Student {
		for end, share := ends[pair], 1/float32(ends[pair]-k); k < end; k++ {
			pairs[k], students[k], shares[k] = int32(pair), student, share
		}
	}
}

func resize[T any](values []T, n int) []T { return slices.Grow(values[:0], n)[:n] }
