package store

import (
	"context"
	"fmt"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/jobs"
)

// Audit is the part of a store that says who did what.
type Audit interface {
	// AddEvent records something that changes nothing else, such as an export. The store sets its id and time.
	AddEvent(ctx context.Context, event Event) error
	// Events returns up to limit events whose ids follow after, oldest first.
	Events(ctx context.Context, after, limit int) ([]Event, error)
	// EventsBefore returns up to limit events whose ids are under before, newest first.
	EventsBefore(ctx context.Context, before, limit int) ([]Event, error)
}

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

// The actions on a key.
const (
	IssueKey  = "issue-key"
	EditKey   = "edit-key"
	RevokeKey = "revoke-key"
)

// DeleteDataset is the action of a [DeletionEvent].
const DeleteDataset = "delete-dataset"

// DeletionEvent is what every store records of a dataset's deletion.
func DeletionEvent(by, name string) Event {
	return Event{Key: by, Action: DeleteDataset, Dataset: name}
}

// KeyEvent is what every store records of a change to a key.
func KeyEvent(by, action string, key auth.Key) Event {
	if key.Role == auth.Student {
		return Event{Key: by, Action: action, Detail: "student key " + key.ID} // An erasure could not take back a name.
	}
	detail := fmt.Sprintf("%s key %s for %q", key.Role, key.ID, key.Name)
	if key.Account != "" {
		detail += fmt.Sprintf(", who signs in as %q", key.Account)
	}
	return Event{Key: by, Action: action, Detail: detail}
}

// JobEvent is what every store records of a job that somebody has started or cancelled.
func JobEvent(by string, job jobs.Job) Event {
	action := "start-job"
	if job.State == jobs.Cancelled {
		action = "cancel-job"
	}
	detail := fmt.Sprintf("%s job %d", job.Kind, job.ID)
	return Event{Key: by, Action: action, Dataset: job.Dataset, Model: job.Model, Detail: detail}
}
