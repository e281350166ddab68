// Package service is what the routes call: it decides who may ask, what to load and which job to run.
//
// It knows nothing of HTTP, and returns values, never bytes. A method that takes an [auth.Identity] shows and changes
// only what that identity reaches; its role is for the caller to check. A student whom a teacher does not see is
// treated as one who does not exist.
//
// A question about some students reads their answers from the store and computes them anew. What is kept is the
// model's view of the exercises and concepts that are new to it, which live.go refreshes in the background, and with
// each view the students' results for questions about a whole class (results.go, kept.go, prepare.go).
//
// Each dataset has a keeper (keeper.go), which counts its model's live accuracy, prunes old versions, and trains again
// (automatic.go, trial.go) when that is due (due.go). hidden.go keeps a model from showing a teacher other students.
//
// Several servers may share the store. peers.go has each hear of what the others change, and models.go and live.go
// then read it again. Whatever must happen once takes a lock of package peers, or is a job.
//
// Every change to a dataset passes through edit.go, and every change to its responses through history.go.
//
// Without a store there are only the models that were loaded, each as version 1.
package service
