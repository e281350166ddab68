package metrics

import (
	"iter"

	"cogdiag/host/internal/dataset"
	"cogdiag/sdk/tensor"
)

// Tags returns the Q-matrix in the dataset's indexes. An untagged exercise has an empty row.
func Tags(data *dataset.Dataset) tensor.Lists {
	var tags tensor.Lists
	for _, exercise := range data.Exercises {
		row := make([]int32, len(exercise.Concepts))
		for i, id := range exercise.Concepts {
			concept, _ := data.ConceptIndex(id)
			row[i] = int32(concept)
		}
		tags.Append(row...)
	}
	return tags
}

// runs yields the span of each run of equal keys: for responses, each student's.
func runs(keys []int32) iter.Seq2[int, int] {
	return func(yield func(lo, hi int) bool) {
		for lo, hi := 0, 0; lo < len(keys); lo = hi {
			for hi < len(keys) && keys[hi] == keys[lo] {
				hi++
			}
			if !yield(lo, hi) {
				return
			}
		}
	}
}
