// Package store keeps all that a server knows in one bbolt file, and is the only package that imports bbolt.
//
// One process owns a store. A change is on disk, whole and with its audit record, before its method returns.
// Changes that arrive during a commit share the next one. No transaction outlives a method, and nothing that is
// returned points into the file.
//
// The buckets:
//
//	meta                      format -> the format version; residue -> present while erased data may be in free pages
//	audit                     number -> Event
//	keys                      hash of a secret -> auth.Key
//	jobs                      id -> jobs.Job
//	models/NAME               version number -> Version
//	promotions                NAME -> the version numbers that have been current, the present one last
//	blobs/SHA-256             chunk number -> part of a model's file
//	receipts/DAY              hash of an idempotency key -> receipt
//	datasets/NAME             header -> Header
//	datasets/NAME/exercises   id -> exercise, with the number that responses know it by
//	datasets/NAME/concepts    id -> concept
//	datasets/NAME/students    id -> name and groups
//	datasets/NAME/groups/G    student's id -> nothing
//	datasets/NAME/responses   student's id, first response's id -> some of their responses, packed
//	datasets/NAME/journal     first response's id -> a batch of responses, packed
//
// Records are JSON. A batch that went straight to its students would rewrite a page for each, so it goes to the end
// of the journal. Readers keep an index of the journal in memory, and a full journal is moved to its students in one go.
//
// Files are kept apart from small records and in chunks, because bbolt rewrites a value with its neighbours.
// They are named by their own checksum, because bbolt has none for values.
package store
