package postgres

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"cogdiag/host/internal/store"
)

// Transactions need not commit in the order of their events' ids, so a client that pages through the trail could pass
// one that is about to appear. A writer therefore shares this lock from taking an id until the commit, and a reader
// takes it alone for a moment.
const shareAuditLock = `SELECT pg_advisory_xact_lock_shared('audit'::regclass::oid::bigint)`

// audit queues an event. It gets the next id unless it has one from [session.takeEventID].
func (db *session) audit(event store.Event) {
	event.Time = time.Now().UTC()
	db.queue(`INSERT INTO audit SELECT coalesce(nullif($1::bigint, 0), nextval('audit_ids')), $2 FROM (`+
		shareAuditLock+`) AS locked`, event.ID, db.encode(event))
}

// takeEventID leaves any failure to the session's next round trip.
func (db *session) takeEventID() int {
	db.queue(shareAuditLock)
	id, _ := one[int](db, `SELECT nextval('audit_ids')`)
	return id
}

// AddEvent implements [store.Audit].
func (s *Store) AddEvent(ctx context.Context, event store.Event) error {
	event.ID = 0
	return s.write(ctx, func(tx *session) error {
		tx.audit(event)
		return nil
	})
}

const eventsAfter = `SELECT id, value FROM audit WHERE id > $1 ORDER BY id LIMIT $2`

// Events implements [store.Audit].
func (s *Store) Events(ctx context.Context, after, limit int) ([]store.Event, error) {
	return s.settledEvents(ctx, eventsAfter, after, limit)
}

// EventsBefore implements [store.Audit].
func (s *Store) EventsBefore(ctx context.Context, before, limit int) ([]store.Event, error) {
	return s.settledEvents(ctx, `SELECT id, value FROM audit WHERE id < $1 ORDER BY id DESC LIMIT $2`, before, limit)
}

// settledEvents reads events at a moment when none is on its way.
func (s *Store) settledEvents(ctx context.Context, sql string, from, limit int) (events []store.Event, err error) {
	err = s.useInGaps(ctx, func(db *session) error {
		db.queue(`SELECT set_config('lock_timeout', $1, true)`, briefWait.String())
		db.lockTable("audit")
		events, err = db.events(sql, from, limit)
		return err
	})
	return events, err
}

func (db *session) events(sql string, from, limit int) (events []store.Event, err error) {
	forEachRow(db.queue(sql, from, limit), func(row pgx.Rows) error {
		var event store.Event
		if err := json.Unmarshal(row.RawValues()[1], &event); err != nil {
			return err
		}
		err := row.Scan(&event.ID, nil)
		events = append(events, event)
		return err
	})
	err = db.send()
	return events, err
}
