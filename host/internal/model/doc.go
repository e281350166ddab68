// Package model is a trained model: how one is made, stored and asked about students.
//
// [Train] fits an [sdk.Estimator] to a dataset and returns a [Model], which is immutable and the same bytes for the
// same data, settings and seed. An [sdk.Interaction] is first wrapped in the fusion core, so the package knows one
// kind of thing. Every model also carries the low-rank factors of its responses, and a [Card] that describes it:
// its data, its score on held-out responses beside the baselines, and each [Concern] that training raised.
//
// [Model.Open] gives a [Snapshot], which is ready to score and safe for concurrent use. It speaks in ids:
//
//   - Exercises and concepts that the model knows stay as they were in training. [Snapshot.Review] reports those
//     that a dataset describes differently.
//   - Newcomers are placed after them by [Snapshot.Extend], and computed from the dataset's answers.
//   - Students are always computed from their own answers, by [Snapshot.Diagnose] and [Snapshot.Predict].
package model
