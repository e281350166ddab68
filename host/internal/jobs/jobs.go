// Package jobs runs long work in the background, one piece at a time and in order of arrival.
//
// A job is queued, then running, and ends as succeeded, failed or cancelled. Its record is stored when it is queued
// and when it ends. The work itself is not, so a job that a restart interrupts is marked failed.
package jobs

import (
	"context"
	"encoding/json"
	"time"

	"cogdiag/sdk"
)

// State is how far a job has come.
type State string

// The states. The last three are final.
const (
	Queued    State = "queued"
	Running   State = "running"
	Succeeded State = "succeeded"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// Job describes a piece of work. It holds nothing about any student.
type Job struct {
	ID      int    `json:"id"`
	Kind    string `json:"kind" enum:"training,evaluation,compaction"`
	Dataset string `json:"dataset,omitempty"`
	Model   string `json:"model,omitempty" doc:"The name that a training stores its version under."`
	State   State  `json:"state" enum:"queued,running,succeeded,failed,cancelled"`
	Stage   string `json:"stage,omitempty" doc:"What a running job is doing."`
	Done    int    `json:"done" doc:"How much of the stage is done, out of total."`
	Total   int    `json:"total"`
	Error   string `json:"error,omitempty" doc:"Why the job failed, and the remedy."`
	// Result is what the work returned.
	Result  json.RawMessage `json:"result,omitempty" doc:"For a training, its version and warnings. For an evaluation, its figures."`
	Created time.Time       `json:"created"`
	Ended   time.Time       `json:"ended,omitzero" required:"false"`
}

func (j *Job) waiting() bool { return j.State == Queued || j.State == Running }

// Work does a job, and returns soon after ctx ends. Its result is kept as JSON.
type Work func(ctx context.Context, progress func(sdk.Progress)) (result any, err error)

// Store keeps the records of jobs.
type Store interface {
	// PutJob stores a job and forgets the one whose id is forget. by is the key behind the change, if any is.
	PutJob(by string, job Job, forget int) error
	// Jobs returns the records in order of id.
	Jobs() ([]Job, error)
}
