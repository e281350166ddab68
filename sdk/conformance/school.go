package conformance

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"cogdiag/internal/kernel"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// The size of the made-up school.
const students, exercises = 24, 12

func newRandom(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// atMost applies a declared limit, in which zero means none.
func atMost(n, limit int) int {
	if limit > 0 {
		return min(n, limit)
	}
	return n
}

// newBank has exercises of one, two and three concepts, as far as the limits allow, and leaves room for a new concept.
func newBank(limits sdk.Limits) sdk.Bank {
	concepts := max(atMost(5, limits.MaxConcepts)-1, 1)
	bank := sdk.Bank{KnownConcepts: concepts, KnownExercises: exercises, Subjective: make([]bool, exercises)}
	for concept := range concepts {
		bank.Concepts = append(bank.Concepts, fmt.Sprint("c", concept))
	}
	for exercise := range exercises {
		tags := make([]int32, atMost(min(1+exercise/4, concepts), limits.MaxTags))
		for i := range tags {
			tags[i] = int32((exercise + i) % concepts)
		}
		slices.Sort(tags)
		bank.Tags.Append(tags...)
		bank.Exercises = append(bank.Exercises, fmt.Sprintf("e%02d", exercise))
	}
	return bank
}

// newCohort has students who each answer two exercises in three, some of them twice. The last has no answers.
func newCohort(size, exercises int, seed uint64, can sdk.Capabilities) sdk.Cohort {
	random, cohort := newRandom(seed), sdk.Cohort{Students: size}
	r := &cohort.Responses
	for student := range size {
		if can.HoldsStudents {
			cohort.StudentKeys = append(cohort.StudentKeys, fmt.Sprintf("%d-%05d", seed, student))
		}
		ability := 2 * random.NormFloat64()
		for exercise := range exercises {
			if student == size-1 || (student+exercise)%3 == 0 {
				continue
			}
			tries := 1 + random.IntN(10)/9 // Two, one time in ten.
			for range tries {
				var score float32
				if random.Float64() < tensor.Logistic(ability-float64(exercise%3-1)) {
					score = 1
				}
				r.Student = append(r.Student, int32(student))
				r.Exercise = append(r.Exercise, int32(exercise))
				r.Score = append(r.Score, score)
			}
		}
	}
	if can.ReadsOrder {
		addOrder(r, seed)
	}
	return cohort
}

// withPartialCredit returns scores of which every third is neither 0 nor 1.
func withPartialCredit(scores []float32) []float32 {
	scores = slices.Clone(scores)
	for i := 0; i < len(scores); i += 3 {
		scores[i] = 0.25 + scores[i]/2
	}
	return scores
}

// cells lists the pairs of a grid, row by row.
func cells(students int, grid []int32) (pairs sdk.Pairs) {
	for _, student := range kernel.Count(students) {
		pairs.Student = append(pairs.Student, slices.Repeat([]int32{student}, len(grid))...)
		pairs.Exercise = append(pairs.Exercise, grid...)
	}
	return pairs
}

// backwards lists indexes from n-1 to 0, which catches a model that ignores the order it was asked for.
func backwards(n int) []int32 {
	indexes := kernel.Count(n)
	slices.Reverse(indexes)
	return indexes
}

// checkNewcomers calls score with a new exercise, and then with one on a new concept, as far as the model declares
// that it takes them.
func checkNewcomers(
	ctx context.Context, model sdk.Description, bank *sdk.Bank, score func(context.Context, sdk.Bank) error,
) error {
	added := func(concept int) sdk.Bank {
		added := sdk.Bank{Exercises: []string{"new"}, Subjective: []bool{false}}
		added.Tags.Append(int32(concept))
		return added
	}
	if model.Capabilities.NewExercises {
		if err := score(ctx, added(0)); err != nil {
			const remedy = "read the added exercises as following the known ones, or do not declare new exercises"
			return advise(during("with a new exercise", err), remedy)
		}
	}
	if known := len(bank.Concepts); model.Capabilities.NewConcepts && known != model.Limits.MaxConcepts {
		concept := added(known)
		concept.Concepts = []string{"new"}
		return advise(during("with a new concept", score(ctx, concept)),
			"let no layer's size depend on the number of concepts, or do not declare new concepts")
	}
	return nil
}
