// Package fusion is DFCD: it gives every student, exercise and concept a vector, and trains those together
// with an [sdk.Interaction] that predicts answers from them. The pair is an [sdk.Estimator].
//
//	responses -> factors -> response projector \
//	                                            attention -> graph layers -> H -> interaction
//	text ---------------------> text projector /
//
// Training hides what it predicts. The answers are split into folds; a step builds its features and edges without one
// fold and takes its loss on that fold. Afterwards the state of every exercise and concept is frozen at each layer.
// A student is computed from their own answers against that state, and so is a new exercise or concept.
//
// train.go has the loop, step.go one step of it, and schedule.go and subgraph.go make each step's batch.
// The published recipe is a preset of the same settings: see [Recipe].
package fusion
