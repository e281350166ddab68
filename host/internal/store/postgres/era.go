package postgres

import (
	"crypto/rand"
	"sync"

	"cogdiag/host/internal/store/packed"
)

// era is a time in which the database has lost nothing that it had committed, so that a revision means one thing.
// A standby that lacks the last revisions, or a restored database, gives their numbers out again. Whatever a server
// keeps by revision therefore goes with the era.
//
// Nobody tells a server of such a loss. An era ends whenever there may have been one: with the link, with the
// connection that watches the database, and when a transaction finds another [incarnation].
type era struct {
	// id is random, and incarnation is what the database said of itself.
	id, incarnation string
	// shared maps the name of a dataset to its *packed.Shared, and present maps it to its presentStudents.
	shared, present sync.Map
}

// incarnation is the SQL for a text that changes with a failover, a restart, and a restore that replaces the tables.
// It is asked after a read of the table datasets, whose lock keeps that table from being replaced in between.
const incarnation = `SELECT extract(epoch FROM pg_postmaster_start_time()) || '/' || pg_relation_filenode('datasets')`

// sendInEra makes a round trip with what has been queued, and returns the era that the answers belong to.
func (db *session) sendInEra() (*era, error) {
	var found string
	scanInto(db.queue(incarnation), &found)
	if err := db.send(); err != nil {
		return nil, err
	}
	for {
		known := db.link.era.Load()
		if known != nil && known.incarnation == found {
			return known, nil
		}
		db.link.era.CompareAndSwap(known, &era{id: rand.Text(), incarnation: found})
	}
}

func (e *era) sharedBy(name string) *packed.Shared {
	found, ok := e.shared.Load(name)
	if !ok {
		found, _ = e.shared.LoadOrStore(name, new(packed.Shared))
	}
	return found.(*packed.Shared)
}

// forget drops what is kept in memory of a dataset that is gone.
func (l *link) forget(name string) {
	if e := l.era.Load(); e != nil {
		e.shared.Delete(name)
		e.present.Delete(name)
	}
}
