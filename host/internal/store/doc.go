// Package store says what a server keeps, and how it is read and changed. It holds no rule of the product.
//
// A [Store] has datasets, models, keys, jobs and an audit trail. Package store/bolt implements it in one file on disk,
// and store/postgres in a database. Package store/storetest is the suite that both pass, and [Copy] moves one into the
// other.
//
// A dataset is read at one moment, and changed whole or not at all:
//
//	err := kept.Read(ctx, "maths", func(r store.Reader) error {
//		ids, err := r.Roster(store.Roster{Groups: []string{"7a"}})
//		...
//		return r.Histories(ids, func(student int, history []dataset.Response) error { ... })
//	})
//
// Every method that reads takes many ids at once, so that a store behind a network needs few round trips. A change is
// durable, together with its line in the audit trail, before its method returns.
//
// A feature that needs to keep something of its own about a dataset or a student uses a [Record], and so needs no
// change to any implementation.
package store
