// Package jobs runs long work in the background, in order of arrival.
//
// A job is data: a kind, and a request that the [Runner] of that kind understands. It is queued, then running, and ends
// as succeeded, failed or cancelled. It is stored when it is queued and when it ends, and one that a restart
// interrupts is marked failed.
package jobs

import (
	"context"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/host/internal/message"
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

// Job is what a client is told about a piece of work. It holds nothing about any student.
type Job struct {
	ID      int              `json:"id"`
	Kind    string           `json:"kind" enum:"training,evaluation,compaction"`
	Dataset string           `json:"dataset,omitempty"`
	Model   string           `json:"model,omitempty" doc:"The name that a training stores its version under."`
	State   State            `json:"state" enum:"queued,running,succeeded,failed,cancelled"`
	Stage   string           `json:"stage,omitempty" doc:"What a running job is doing."`
	Done    int              `json:"done" doc:"How much of the stage is done, out of total."`
	Total   int              `json:"total"`
	Error   *message.Message `json:"error,omitempty" doc:"Why the job failed, and the remedy."`
	Result  json.RawMessage  `json:"result,omitempty" doc:"For a training, its version and warnings. For an evaluation, its figures."`
	Created time.Time        `json:"created"`
	Ended   time.Time        `json:"ended,omitzero" required:"false"`
}

func (j *Job) waiting() bool { return j.State == Queued || j.State == Running }

// Record is a job with all that it takes to run it.
type Record struct {
	Job
	// By is the id of whoever asked for it.
	By string `json:"by,omitempty"`
	// Request is dropped when the job ends.
	Request json.RawMessage `json:"request,omitempty"`
}

// Runner does the jobs of one kind.
type Runner struct {
	// Lane names the worker. A lane runs one job at a time, and waits for no other lane.
	Lane string
	// Run returns soon after ctx ends. Its result is kept as JSON.
	Run func(ctx context.Context, job Record, progress func(sdk.Progress)) (result any, err error)
}

// Store keeps the records of jobs.
type Store interface {
	// PutJob stores a job and forgets the one whose id is forget. by is who made the change, if anyone did.
	PutJob(ctx context.Context, by string, job Record, forget int) error
	// Jobs returns the records in order of id.
	Jobs(ctx context.Context) ([]Record, error)
}
