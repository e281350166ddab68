package main

import (
	"encoding/binary"

	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// An outcome is an exercise and whether it was answered rightly, as an index.
func wrong(exercise int) int { return 2 * exercise }
func right(exercise int) int { return 2*exercise + 1 }

// patterns holds response patterns. A pattern is the list of one student's outcomes, and students who answered alike
// may share one. A missing answer is simply not on the list.
type patterns struct {
	tensor.Lists
	// copies is how many students each pattern stands for.
	copies []float64
}

// mark turns scores into right and wrong.
func mark(cohort *sdk.Cohort, bank *sdk.Bank, options sdk.Options) (tensor.Lists, error) {
	responses, passMark := cohort.Responses, float32(options.Float(sdk.PassMarkOption))
	marked := tensor.Lists{Start: responses.Starts(cohort.Students), Index: make([]int32, responses.Len())}
	for i, score := range responses.Score {
		exercise := int(responses.Exercise[i])
		switch {
		case passMark == 0 && score > 0 && score < 1:
			return marked, sdk.Invalid(sdk.PassMarkOption,
				"exercise %q has partial credit, and this model knows only right and wrong; train with a pass mark, "+
					"such as the setting %s=0.5, or use a model that takes partial credit",
				bank.Exercises[exercise], sdk.PassMarkOption)
		case score > 0 && score >= passMark:
			marked.Index[i] = int32(right(exercise))
		default:
			marked.Index[i] = int32(wrong(exercise))
		}
	}
	return marked, nil
}

// merge returns the distinct patterns of some students, in the order of their first appearance.
func merge(students tensor.Lists) *patterns {
	merged, places := &patterns{}, map[string]int{}
	var key []byte
	for student := range students.Len() {
		key = key[:0]
		for _, outcome := range students.Row(student) {
			key = binary.AppendUvarint(key, uint64(outcome))
		}
		place, ok := places[string(key)]
		if !ok {
			place = merged.Len()
			places[string(key)] = place
			merged.Append(students.Row(student)...)
			merged.copies = append(merged.copies, 0)
		}
		merged.copies[place]++
	}
	return merged
}

// tally counts each outcome.
func (s *patterns) tally(exercises int) []float64 {
	counts := make([]float64, 2*exercises)
	for pattern, copies := range s.copies {
		for _, outcome := range s.Row(pattern) {
			counts[outcome] += copies
		}
	}
	return counts
}
