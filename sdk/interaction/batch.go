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
	b.TagPair = resize(b.TagPair, total)
	b.TagStudent = resize(b.TagStudent, total)
	b.TagEntry = resize(b.TagEntry, total)
	b.TagShare = resize(b.TagShare, total)
	b.listTags(tags)
	b.listPairs()
}

// listTags fills TagEntry and Tags.Index. It is apart from listPairs so that the variables of each fit in registers.
func (b *Batch) listTags(tags tensor.Lists) {
	entries := b.TagEntry
	concepts := b.Tags.Index[:len(entries)]
	k := 0
	for _, exercise := range b.Exercise {
		end := tags.Start[exercise+1]
		for entry := tags.Start[exercise]; entry < end; entry++ {
			entries[k], concepts[k] = entry, tags.Index[entry]
			k++
		}
	}
}

// listPairs fills TagPair, TagStudent and TagShare. Cutting the slices to one length spares the loop bounds checks.
func (b *Batch) listPairs() {
	pairs := b.TagPair
	students := b.TagStudent[:len(pairs)]
	shares := b.TagShare[:len(pairs)]
	ends := b.Tags.Start[1:][:len(b.Student)]
	var k int32
	for pair, student := range b.Student {
		end := ends[pair]
		share := 1 / float32(end-k)
		for ; k < end; k++ {
			pairs[k], students[k], shares[k] = int32(pair), student, share
		}
	}
}

func resize[T any](values []T, n int) []T { return slices.Grow(values[:0], n)[:n] }
