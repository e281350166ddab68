package metrics

import (
	"cmp"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/internal/kernel"
)

// Booklet is some students and exercises that no answer links to the rest.
type Booklet struct {
	Students, Exercises int
	// First is the lowest of its exercises.
	First int32
}

// Booklets returns the connected parts of the responses, the one with the most students first.
func Booklets(r dataset.Responses, exercises int) []Booklet {
	parents := kernel.Count(exercises)
	root := func(exercise int32) int32 {
		for parents[exercise] != exercise {
			parents[exercise] = parents[parents[exercise]]
			exercise = parents[exercise]
		}
		return exercise
	}
	for lo, hi := range runs(r.Student) {
		for _, exercise := range r.Exercise[lo+1 : hi] {
			a, b := root(r.Exercise[lo]), root(exercise)
			parents[max(a, b)] = min(a, b)
		}
	}
	booklets := make([]Booklet, exercises)
	for exercise := range int32(exercises) {
		booklets[exercise].First = exercise
		booklets[root(exercise)].Exercises++
	}
	for lo := range runs(r.Student) {
		booklets[root(r.Exercise[lo])].Students++
	}
	booklets = slices.DeleteFunc(booklets, func(b Booklet) bool { return b.Students == 0 })
	slices.SortStableFunc(booklets, func(a, b Booklet) int { return cmp.Compare(b.Students, a.Students) })
	return booklets
}
