// Package jobs runs long work in the background, in order of arrival.
//
// A job is data: a kind, and a request that the [Runner] of that kind understands. It is queued, then running, and ends
// as succeeded, failed or cancelled. Each of those steps is stored, so any server can list a job or cancel it.
//
// The [Queue] has the rules, and a [Dispatcher] only brings each job to one worker. Where servers share a store, a job
// whose server stops is run again from its start by another, so a runner must be safe to repeat. On a store that one
// process owns, a job that a restart interrupts is marked failed.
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
	Kind    string           `json:"kind" enum:"training,evaluation,compaction,sync"`
	Dataset string           `json:"dataset,omitempty"`
	Model   string           `json:"model,omitempty" doc:"The name that a training stores its version under."`
	State   State            `json:"state" enum:"queued,running,succeeded,failed,cancelled"`
	Stage   string           `json:"stage,omitempty" doc:"What a running job is doing."`
	Done    int              `json:"done" doc:"How much of the stage is done, out of total."`
	Total   int              `json:"total"`
	Error   *message.Message `json:"error,omitempty" doc:"Why the job failed, and the remedy."`
	Result  json.RawMessage  `json:"result,omitempty" doc:"For a training, its version and warnings. For an evaluation, its figures. For a compaction, any warnings."`
	Created time.Time        `json:"created"`
	Ended   time.Time        `json:"ended,omitzero" required:"false"`
}

// IsWaiting reports whether the job has yet to end.
func (j *Job) IsWaiting() bool { return j.State == Queued || j.State == Running }

// Record is a job with all that it takes to run it.
type Record struct {
	Job
	// By is the id of whoever asked for it.
	By string `json:"by,omitempty"`
	// Request is dropped when the job ends.
	Request json.RawMessage `json:"request,omitempty"`
	// Starts counts the times that a server has begun it, and HandOvers those that ended in an orderly stop.
	Starts    int `json:"starts,omitzero"`
	HandOvers int `json:"hand_overs,omitzero"`
	// CancelledBy is whoever has asked for it to stop while it was running.
	CancelledBy string `json:"cancelled_by,omitempty"`
}

func (r Record) isLike(other Record) bool {
	return r.Kind == other.Kind && r.Dataset == other.Dataset && r.Model == other.Model
}

func (r Record) sharesSubjectWith(other Record) bool {
	return r.Dataset == other.Dataset || r.Model != "" && r.Model == other.Model
}

// ended returns the job in a final state. cause may be nil.
func (r Record) ended(state State, cause error) Record {
	r.State, r.Ended, r.Request = state, time.Now().UTC(), nil
	if cause != nil {
		r.Error = new(message.Of(cause))
	}
	return r
}

func (r Record) queuedAgain(isHandOver bool) Record {
	r.State, r.Done, r.Total = Queued, 0, 0
	if isHandOver {
		r.HandOvers++
	}
	return r
}

// Runner does the jobs of one kind.
type Runner struct {
	// Lane names the worker. On each server a lane runs one job at a time, and waits for no other lane.
	// Those of its jobs that have a dataset or a model in common run one after another, on whichever server.
	Lane string
	// Run returns soon after ctx ends. Its result is kept as JSON.
	Run func(ctx context.Context, job Record, progress func(sdk.Progress)) (result any, err error)
}
