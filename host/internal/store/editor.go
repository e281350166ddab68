package store

import (
	"errors"

	"cogdiag/host/internal/dataset"
)

// Edit describes a change to a dataset.
type Edit struct {
	Dataset string
	// By and Action are for the audit trail.
	By, Action string
	// Create makes the dataset if there is none, and Replace also empties one that there is.
	Create, Replace bool
}

// Event is what every store records of an edit.
func (e Edit) Event(detail string) Event {
	return Event{Key: e.By, Action: e.Action, Dataset: e.Dataset, Detail: detail}
}

// ErrUnchanged tells [Datasets.Edit] that the change has written nothing, so that there is nothing to record.
var ErrUnchanged = errors.New("nothing changed")

// Editor changes a dataset, and reads its own changes. It checks nothing: the caller has applied the rules.
type Editor interface {
	Reader

	// EventID returns the id that the edit will have in the audit trail.
	EventID() int
	// SetDetail describes the edit in the audit trail. It must not name a student.
	SetDetail(detail string)

	// ChangeBank gives the dataset another bank. An exercise that has responses must not be deleted.
	ChangeBank(change BankChange) error

	// PutStudents adds students, or replaces those with the same ids.
	PutStudents(students []dataset.Student) error
	// AddMissingStudents adds, with nothing but an id, each of these that is not there.
	AddMissingStudents(ids []string) error
	// Erase removes a student with their responses and records. The bytes may stay on disk until [Store.Compact].
	Erase(student string) error

	// NewResponseIDs sets aside count ids in a row, and returns the first.
	NewResponseIDs(count int) int64
	// AddResponses stores responses by stored students to the bank's exercises. Each has a new id, and a student's
	// come in order of id.
	AddResponses(responses []dataset.Response) error
	// ReplaceResponses puts each in the place of the stored one that has its student and id.
	ReplaceResponses(responses []dataset.Response) error
	// RemoveResponses removes each stored response that has the student and id of one of these.
	RemoveResponses(responses []dataset.Response) error
	// Related returns, for each student among the responses who has any, the stored responses that are to the same
	// exercises as theirs, in order of id.
	Related(responses []dataset.Response) (map[string][]dataset.Response, error)
	// ByEvent returns the stored responses that have these events, by event.
	ByEvent(events []string) (map[string]dataset.Response, error)

	// PutRecords adds records, or replaces those with the same kinds and keys.
	PutRecords(records []Record) error
	// DeleteRecords removes the records with these keys, where there are any.
	DeleteRecords(kind string, keys []string) error

	// Receipt returns what [Editor.PutReceipt] kept under a key, or nil. A receipt lasts at least a day.
	Receipt(key string) ([]byte, error)
	PutReceipt(key string, receipt []byte) error
}
