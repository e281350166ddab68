package store

import (
	"time"

	"github.com/go-json-experiment/json"
	bolt "go.etcd.io/bbolt"
)

// Event is a line of the audit trail. It never names a student.
type Event struct {
	ID      int       `json:"id"`
	Time    time.Time `json:"time"`
	Key     string    `json:"key" doc:"The id of the key that acted, or operator for a command."`
	Action  string    `json:"action"`
	Dataset string    `json:"dataset,omitempty"`
	Model   string    `json:"model,omitempty"`
	Detail  string    `json:"detail,omitempty"`
}

// Operator stands for the key of a change that a command makes.
const Operator = "operator"

func audit(tx *bolt.Tx, event Event) error {
	trail := tx.Bucket(auditBucket)
	id, err := trail.NextSequence()
	if err != nil {
		return err
	}
	trail.FillPercent, event.ID, event.Time = 1, int(id), time.Now().UTC()
	return put(trail, numberKey(event.ID), event)
}

// Record adds an event that changes nothing else, such as an export.
func (s *Store) Record(event Event) error {
	return s.update(func(tx *bolt.Tx) error { return audit(tx, event) })
}

// Events returns up to limit events whose ids follow after, oldest first.
func (s *Store) Events(after, limit int) (events []Event, err error) {
	err = s.view(func(tx *bolt.Tx) error {
		cursor := tx.Bucket(auditBucket).Cursor()
		for key, value := cursor.Seek(numberKey(after + 1)); key != nil && len(events) < limit; key, value = cursor.Next() {
			var event Event
			if err := json.Unmarshal(value, &event); err != nil {
				return err
			}
			events = append(events, event)
		}
		return nil
	})
	return events, err
}
