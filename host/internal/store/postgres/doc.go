// Package postgres keeps a [store.Store] in a PostgreSQL database, which any number of servers share.
//
// The tables are described where they are made, in the folder migrations. Responses lie in runs and a journal, as
// package packed explains, so a batch is one row and a student's history is a few.
//
// Round trips are what a request costs here. A [session] therefore holds statements back until an answer is needed, and
// sends them together. A dataset's bank and journal are kept in memory by revision, and each transaction starts by
// reading which revisions are current, and of which [era], so nothing stale is ever used.
//
// A reader is one transaction with one snapshot. The editors of a dataset take turns under an advisory lock, and those
// who wait in one process share a transaction.
//
// One connection watches the database: see [Store.watch]. When it is lost, all that is under way fails with
// [store.ErrUnavailable], and so does all that comes, until one of the URL's hosts takes writes again. A commit whose
// answer was lost is never repeated blindly: see [Store.write].
package postgres
