// Package model is a trained model: its file, and how it is asked about students. Package train makes one.
//
// A [Model] is immutable. It has an estimator's state, the low-rank factors of its responses, and a [Card] that
// describes it: its data, its score on held-out responses beside the baselines, and each [Concern].
//
// [Model.Open] gives a [Snapshot], which is ready to score and safe for concurrent use. It speaks in ids:
//
//   - Exercises and concepts that training was given keep the description that they had. [Snapshot.Review] reports
//     those that a dataset describes differently.
//   - Newcomers are placed after the fitted exercises by [Snapshot.Extend], and computed from a dataset's answers.
//     So are the exercises that training had no answer to. leftout.go has the rule for those that a model cannot take.
//   - Students are always computed from their own answers, by [Snapshot.Diagnose] and [Snapshot.Predict].
//
// A snapshot reaches every kind of model through the one interface in scorer.go. The files go by what they are for:
//
//	model.go, contents.go, format.go, verify.go, disk.go   a model and its file
//	card.go, concern.go, settings.go                       what it says of itself
//	snapshot.go, lookup.go, catalog.go, tree.go            what a snapshot knows
//	extend.go, leftout*.go, forget.go, asof.go, text.go    taking exercises in, and leaving them out
//	diagnose.go, predict.go, course.go, explain.go         the questions that it answers
//	layout.go, answers.go, score.go, scorer*.go            putting a question to the model
//	guard*.go, probes.go                                   refusing a plugin whose figures have changed
package model
