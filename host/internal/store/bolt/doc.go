// Package bolt keeps a [store.Store] in one bbolt file.
//
// One process owns the file. Changes that arrive during a commit share the next one. No transaction outlives a method,
// and nothing that is returned points into the file.
//
// The buckets:
//
//	meta                      format -> the format version; residue -> present while erased data may be in free pages
//	audit                     number -> store.Event
//	keys                      hash of a secret -> auth.Key
//	jobs                      id -> jobs.Record
//	items                     kind, key -> when it expires, value
//	expiries                  when an item expires, kind, key -> nothing
//	models/NAME               version number -> store.Version
//	promotions                NAME -> the version numbers that have been current, the present one last
//	blobs/SHA-256             chunk number -> part of a model's file
//	receipts/DAY              hash of an idempotency key -> receipt
//	deleted                   a dataset's name -> when it was last deleted
//	datasets/NAME             header -> its size, revisions and settings
//	datasets/NAME/exercises   id -> exercise, with the number that responses know it by
//	datasets/NAME/concepts    id -> concept
//	datasets/NAME/quizzes     id -> quiz
//	datasets/NAME/students    id -> student
//	datasets/NAME/groups/G    student's id -> nothing
//	datasets/NAME/responses   student's id, first response's id -> some of their responses, packed
//	datasets/NAME/journal     a rising number, the edit's revision -> a batch of responses, packed
//	datasets/NAME/changed     student's id -> the revision that last changed them, apart from what is in the journal
//	datasets/NAME/events      event -> the student whose response has it, for those outside the journal
//	datasets/NAME/records     kind, key -> student, value
//	datasets/NAME/owned       student's id, kind, key -> nothing
//
// Values are JSON, unless they are packed. A batch that went straight to its students would rewrite a page for each, so
// it goes to the end of the journal, and so do corrections. The journal is indexed in memory, and a full one is moved
// to its students in one go.
//
// Files are kept apart from small values and in chunks, because bbolt rewrites a value with its neighbours.
// They are named by their own checksum, because bbolt has none for values.
package bolt
