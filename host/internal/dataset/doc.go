// Package dataset holds students, exercises, concepts and responses, and maps their ids to indexes.
//
// A [Builder] takes them by id in any order, and [Builder.Build] makes a [Dataset]:
//
//	var builder dataset.Builder
//	err := builder.AddResponse("007", "q1", 1, 0)
//	err = builder.AddExercise(dataset.Exercise{ID: "q1", Concepts: []string{"fractions"}})
//	data, err := builder.Build()
//
// Ids are opaque strings, and an index is an id's place in sorted order. The order of the input therefore
// changes nothing, with one exception: attempts at one exercise that have no time stay in the order given.
//
// A Dataset keeps every attempt. [Dataset.Counted] picks those that a model sees.
//
// Errors are [sdk.Invalid] and name a field. The caller adds the place: a file's row or a request's path.
package dataset
