package bolt

import (
	"context"
	"time"

	"cogdiag/host/internal/store"

	"github.com/go-json-experiment/json"
	"go.etcd.io/bbolt"
)

func audit(tx *bbolt.Tx, event store.Event) error {
	trail := tx.Bucket(auditBucket)
	id, err := trail.NextSequence()
	if err != nil {
		return err
	}
	trail.FillPercent = 1
	event.ID, event.Time = int(id), time.Now().UTC()
	return put(trail, numberKey(event.ID), event)
}

// AddEvent implements [store.Audit].
func (s *Store) AddEvent(ctx context.Context, event store.Event) error {
	return s.update(ctx, func(tx *bbolt.Tx) error { return audit(tx, event) })
}

// Events implements [store.Audit].
func (s *Store) Events(ctx context.Context, after, limit int) (events []store.Event, err error) {
	err = s.view(ctx, func(tx *bbolt.Tx) error {
		events, err = eventsAfter(tx, after, limit)
		return err
	})
	return events, err
}

func eventsAfter(tx *bbolt.Tx, after, limit int) ([]store.Event, error) {
	cursor := tx.Bucket(auditBucket).Cursor()
	_, first := cursor.Seek(numberKey(after + 1))
	return readEvents(first, cursor.Next, limit)
}

// EventsBefore implements [store.Audit].
func (s *Store) EventsBefore(ctx context.Context, before, limit int) (events []store.Event, err error) {
	err = s.view(ctx, func(tx *bbolt.Tx) error {
		cursor := tx.Bucket(auditBucket).Cursor()
		stepBack := cursor.Prev
		if key, _ := cursor.Seek(numberKey(before)); key == nil {
			stepBack = cursor.Last
		}
		_, first := stepBack()
		events, err = readEvents(first, cursor.Prev, limit)
		return err
	})
	return events, err
}

// readEvents decodes up to limit events: the first, and then those that a cursor's step gives.
func readEvents(first []byte, step func() (key, value []byte), limit int) (events []store.Event, err error) {
	for value := first; value != nil && len(events) < limit; _, value = step() {
		var event store.Event
		if err := json.Unmarshal(value, &event); err != nil {
			return nil, err
		}
		events = append(events, event)
	}
	return events, nil
}
