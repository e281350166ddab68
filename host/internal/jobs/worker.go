package jobs

import (
	"context"
	"runtime/debug"
	"slices"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/host/internal/message"
	"cogdiag/sdk"
)

var errInterrupted = message.Unavailable("job_interrupted", "the server stopped before the job ended; start it again")

// work runs a lane's jobs until lifetime ends.
func (q *Queue) work(lifetime context.Context, lane string) {
	for lifetime.Err() == nil {
		ctx, cancel := context.WithCancel(lifetime)
		if e := q.start(lane, cancel); e != nil {
			result, err := q.run(ctx, e)
			q.finish(e, result, err, lifetime.Err() != nil)
		} else {
			select {
			case <-q.wake[lane]:
			case <-lifetime.Done():
			}
		}
		cancel()
	}
}

// start marks a lane's oldest queued job as running, and returns nil if there is none.
func (q *Queue) start(lane string, cancel context.CancelFunc) *entry {
	q.changing.Lock()
	defer q.changing.Unlock()
	q.mu.Lock()
	defer q.mu.Unlock()
	next := slices.IndexFunc(q.entries, func(e *entry) bool { return e.State == Queued && q.runners[e.Kind].Lane == lane })
	if next < 0 {
		return nil
	}
	e := q.entries[next]
	e.State, e.cancel = Running, cancel
	return e
}

func (q *Queue) run(ctx context.Context, e *entry) (_ json.RawMessage, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			q.logger.Error("a job panicked", "job", e.ID, "error", fault, "stack", string(debug.Stack()))
			err = message.Unavailable("server_failed", "the server failed; its log has the cause")
		}
	}()
	result, err := q.runners[e.Kind].Run(ctx, e.Record, func(progress sdk.Progress) {
		q.mu.Lock()
		defer q.mu.Unlock()
		e.Stage, e.Done, e.Total = progress.Stage, progress.Done, progress.Total
	})
	if err != nil || result == nil {
		return nil, err
	}
	return json.Marshal(result)
}

func (q *Queue) finish(e *entry, result json.RawMessage, err error, stopping bool) {
	q.changing.Lock()
	defer q.changing.Unlock()
	switch {
	case err == nil:
		e.cancelledBy = "" // That came too late.
		q.end(e, Succeeded, result, nil)
	case e.cancelledBy != "":
		q.end(e, Cancelled, nil, nil)
	case stopping:
		q.end(e, Failed, nil, errInterrupted)
	default:
		q.end(e, Failed, nil, err)
	}
}

// end stores a job's end before anyone can see it. The caller holds changing.
func (q *Queue) end(e *entry, state State, result json.RawMessage, cause error) {
	ended := e.Record
	ended.State, ended.Result, ended.Ended = state, result, time.Now().UTC()
	ended.Stage, ended.Request = "", nil
	if cause != nil {
		ended.Error = new(message.Of(cause))
	}
	q.logger.Info("job ended", "job", e.ID, "kind", e.Kind, "state", state)
	if err := q.store.PutJob(context.Background(), e.cancelledBy, ended, 0); err != nil {
		q.logger.Error("a job's end could not be stored", "job", e.ID, "error", err)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	e.Record = ended
}
