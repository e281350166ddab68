package dataset

import (
	"reflect"
	"slices"
	"strings"

	"cogdiag/host/internal/message"
)

// The limits of one dataset.
const (
	MaxStudents  = 10_000_000
	MaxExercises = 1_000_000
	MaxConcepts  = 100_000
	MaxResponses = 100_000_000
	// MaxTags bounds the concepts of an exercise, whose cost to a model is their square.
	MaxTags = 100
	// MaxDepth bounds the ancestors of a concept.
	MaxDepth = 32
	// MaxIDBytes bounds every id, and the name of a group or strategy.
	MaxIDBytes = 512
)

// kind names the students, exercises or concepts in errors, and bounds their number.
type kind struct {
	field string
	limit int
}

var (
	studentKind  = kind{"student", MaxStudents}
	exerciseKind = kind{"exercise", MaxExercises}
	conceptKind  = kind{"concept", MaxConcepts}
	quizKind     = kind{"quiz", MaxExercises}
)

// register numbers the ids of one kind in order of arrival, and keeps the descriptions that some of them get.
type register[T identified] struct {
	numbers   map[string]int32
	ids       []string
	described map[int32]T
	// last is the number that was last looked up. Files mostly keep a student's or an exercise's rows together.
	last int32
}

// expect makes room in a register that is still empty for the ids of so many responses, as far as one student's go.
func (r *register[T]) expect(responses int) {
	const most = 2048
	if r.numbers == nil {
		r.numbers = make(map[string]int32, min(responses, most))
		r.ids = make([]string, 0, min(responses, most))
	}
}

// number returns the number of id, which is the next free one if id is new.
func (r *register[T]) number(of kind, id string) (int32, error) {
	if len(r.ids) > 0 && r.ids[r.last] == id {
		return r.last, nil
	}
	if number, ok := r.numbers[id]; ok {
		r.last = number
		return number, nil
	}
	if err := CheckID(of.field, id); err != nil {
		return 0, err
	}
	if len(r.ids) == of.limit {
		return 0, message.Invalid(of.field, "too_many",
			"more than {limit} {things}; split the data", of.limit, of.field+"s")
	}
	if r.numbers == nil {
		r.numbers = map[string]int32{}
	}
	number := int32(len(r.ids))
	id = strings.Clone(id) // It may be a slice of a far larger buffer.
	r.numbers[id] = number
	r.ids = append(r.ids, id)
	return number, nil
}

// describe keeps item. Describing an id again is an error unless nothing differs.
func (r *register[T]) describe(of kind, item T) error {
	number, err := r.number(of, item.id())
	if err != nil {
		return err
	}
	if earlier, ok := r.described[number]; ok && !reflect.DeepEqual(earlier, item) {
		return ListedTwice(of.field, item.id())
	}
	if r.described == nil {
		r.described = map[int32]T{}
	}
	r.described[number] = item
	return nil
}

// sorted returns the items in order of id, and the index that each number has there.
// bare makes the item for an id that was never described.
func (r *register[T]) sorted(bare func(id string) T) (items []T, indexes []int32) {
	order := make([]int32, len(r.ids))
	for number := range order {
		order[number] = int32(number)
	}
	slices.SortFunc(order, func(a, b int32) int { return strings.Compare(r.ids[a], r.ids[b]) })
	items, indexes = make([]T, len(order)), make([]int32, len(order))
	for index, number := range order {
		item, ok := r.described[number]
		if !ok {
			item = bare(r.ids[number])
		}
		items[index], indexes[number] = item, int32(index)
	}
	return items, indexes
}

// idSet returns a sorted copy of ids without repeats, and nil if there are none.
func idSet(field string, ids []string) ([]string, error) {
	for _, id := range ids {
		if err := CheckID(field, id); err != nil {
			return nil, err
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(ids))), nil
}

// ListedTwice is the error for an id that is described twice, in different ways.
func ListedTwice(field, id string) error {
	return message.Invalid(field, "listed_twice", "{id:q} is listed twice with different details; list it once", id)
}
