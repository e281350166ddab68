// Package service is what the routes call: it decides who may ask, what to load and which job to run.
//
// It knows nothing of HTTP, and returns values, never bytes. A method that takes an [auth.Identity] shows and changes
// only what that identity reaches; its role is for the caller to check. A student whom a teacher does not see is
// treated as one who does not exist. Without a store there are only the models that were loaded, each as version 1.
//
// # Asking a model
//
// A [Question] names some stored students and a model. selection.go finds the students, question.go reads their
// answers, and a function of package analysis does the rest. Two things are kept between questions:
//
//   - A view is a version of a model that has taken in the exercises and concepts which are newer than it (view.go).
//     view_cache.go refreshes it in the background.
//   - With each view go the students' results, so that a question about a whole class works out only those who have
//     changed (results.go, kept.go, prepare.go).
//
// hidden.go keeps a model from showing a teacher the answers of other students.
//
// # Changing a dataset
//
// Every change passes through edit.go, and every change to responses through history.go. records.go keeps what an edit
// did, for undo.go. Marks come as files (uploads.go), in batches (batches.go), as xAPI statements (statements.go) or
// from Moodle (syncs.go).
//
// # Keeping a model current
//
// Each dataset has a keeper (keeper.go), which is a goroutine that looks after the model of the same name. It counts
// how well the model predicts new answers (live_accuracy.go), prunes old versions, and trains again (automatic.go,
// trial.go) when that is due (due.go).
//
// # Several servers
//
// Servers may share a store. peers.go has each hear of what the others change, and models.go and view_cache.go then
// read it again. Whatever must happen once takes a lock of package peers, or is a job.
package service
