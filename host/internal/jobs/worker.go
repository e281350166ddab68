package jobs

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/host/internal/message"
	"cogdiag/host/internal/peers"
	"cogdiag/host/internal/wait"
	"cogdiag/sdk"
)

const (
	// offerPause is how soon a job is offered that a backup brought, or whose server died just after storing it.
	offerPause = 5 * time.Second
	// reportPause is how often a running job's progress reaches other servers, and their cancellations reach it.
	reportPause = 300 * time.Millisecond
	// retryPause is the wait before something that failed is tried again.
	retryPause = time.Second
	// mostLosses is how often a job may lose its server or its database. The job itself may be what brings them down.
	mostLosses = 5
)

var (
	errInterrupted = message.Unavailable("job_interrupted", "the server stopped before the job ended; start it again")
	errUnfinished  = errors.New("the job is left to another server")
)

// attempt is one run of a job on this server.
type attempt struct {
	job      Record
	cancel   context.CancelFunc
	progress atomic.Pointer[sdk.Progress]
}

func (a *attempt) lastProgress() sdk.Progress {
	if progress := a.progress.Load(); progress != nil {
		return *progress
	}
	return sdk.Progress{}
}

func progressNote(id int) string { return fmt.Sprint("job/", id) }

// Work has this server run jobs until the queue is closed.
func (q *Queue) Work() {
	var lanes []string
	for _, runner := range q.runners {
		if !slices.Contains(lanes, runner.Lane) {
			lanes = append(lanes, runner.Lane)
		}
	}
	ctx := q.lifetime
	q.workers.Go(func() {
		wait.Repeat(ctx, retryPause, func() {
			if err := q.dispatcher.Work(ctx, lanes, q.take, q.logger); err != nil && ctx.Err() == nil {
				q.logger.Error("jobs cannot be taken from the queue", "error", err)
			}
		})
	})
	q.workers.Go(func() {
		wait.Repeat(ctx, offerPause, func() { q.offerReady(ctx) })
	})
}

// take runs a job that the dispatcher has given to this server. It returns nil only if the job has ended.
func (q *Queue) take(held context.Context, id int) error {
	ctx, cancel := context.WithCancel(held)
	defer cancel()
	a := &attempt{cancel: cancel}
	q.running.Store(id, a) // This comes first, so that whoever finds the job running can cancel it.
	defer q.running.CompareAndDelete(id, a)

	var err error
	a.job, err = q.start(held, id)
	if err == nil && a.job.State == Running {
		result, failure := q.run(ctx, a)
		err = q.finish(held, a, result, failure)
	}
	if err == nil {
		q.offerReady(held)
	} else if held.Err() == nil {
		q.logger.Warn("a job will be tried again", "job", id, "error", err)
	}
	return err
}

// start marks a job as running, unless it has ended or ends now. One that is marked so already has lost its server.
func (q *Queue) start(ctx context.Context, id int) (started Record, err error) {
	err = q.store.EditJobs(ctx, remembered, func(e *Edit) error {
		started = Record{}
		job, isWaiting := e.waiting(id)
		_, isKnown := q.runners[job.Kind]
		switch {
		case !isWaiting:
		case !isKnown:
			return errUnfinished
		case job.CancelledBy != "":
			e.Put(job.CancelledBy, job.ended(Cancelled, nil))
		case job.Starts-job.HandOvers >= mostLosses:
			e.Put("", job.ended(Failed, errInterrupted))
		default:
			job.State, job.Starts = Running, job.Starts+1
			e.Put("", job)
			started = job
		}
		return nil
	})
	return started, err
}

func (q *Queue) run(ctx context.Context, a *attempt) (_ json.RawMessage, err error) {
	q.logger.Info("job started", "job", a.job.ID, "kind", a.job.Kind, "attempt", a.job.Starts)
	if q.peers.IsShared() {
		reporting := make(chan struct{})
		go func() {
			defer close(reporting)
			q.keepReporting(ctx, a)
		}()
		defer func() {
			a.cancel()
			<-reporting
		}()
	}
	defer func() {
		if fault := recover(); fault != nil {
			q.logger.Error("a job panicked", "job", a.job.ID, "error", fault, "stack", string(debug.Stack()))
			err = message.Unavailable("server_failed", "the server failed; its log has the cause")
		}
	}()
	result, err := q.runners[a.job.Kind].Run(ctx, a.job, func(progress sdk.Progress) { a.progress.Store(&progress) })
	if err != nil || result == nil {
		return nil, err
	}
	return json.Marshal(result)
}

// keepReporting tells other servers of a job's progress, and stops it if one of them has cancelled it or taken it over.
// While the database is away there is nobody to tell, so failures are passed over.
func (q *Queue) keepReporting(ctx context.Context, a *attempt) {
	uncut := context.WithoutCancel(ctx) // A note that was cut short might still arrive after its removal.
	defer func() { _ = q.peers.Post(uncut, progressNote(a.job.ID), nil) }()
	for wait.For(ctx, reportPause) {
		_ = q.peers.Post(uncut, progressNote(a.job.ID), a.lastProgress())
		stored, err := q.store.Job(ctx, a.job.ID)
		if err == nil && (stored.CancelledBy != "" || stored.State != Running || stored.Starts != a.job.Starts) {
			a.cancel()
		}
	}
}

// finish stores what came of an attempt. It keeps trying for as long as the job is this server's.
func (q *Queue) finish(held context.Context, a *attempt, result json.RawMessage, failure error) error {
	isCutShort := held.Err() != nil || peers.IsAway(failure)
	var after Record
	change := func(e *Edit) error {
		after = Record{}
		job, isWaiting := e.waiting(a.job.ID)
		if !isWaiting {
			return nil
		}
		progress, by := a.lastProgress(), ""
		job.Done, job.Total = progress.Done, progress.Total
		switch {
		case failure == nil: // Any cancellation came too late.
			after = job.ended(Succeeded, nil)
			after.Result = result
		case job.Starts != a.job.Starts: // Another server has taken it over.
			after = job
			return nil
		case job.CancelledBy != "":
			after, by = job.ended(Cancelled, nil), job.CancelledBy
		case !isCutShort:
			after = job.ended(Failed, failure)
		case q.peers.IsShared():
			after = job.queuedAgain(q.lifetime.Err() != nil)
		default:
			after = job.ended(Failed, errInterrupted)
		}
		e.Put(by, after)
		return nil
	}
	for {
		err := q.store.EditJobs(context.WithoutCancel(held), remembered, change)
		if err == nil {
			break
		}
		q.logger.Error("a job's end could not be stored", "job", a.job.ID, "error", err)
		if !wait.For(held, retryPause) {
			return err
		}
	}
	if after.IsWaiting() {
		q.logger.Info("job handed on", "job", a.job.ID, "kind", a.job.Kind)
		return errUnfinished
	}
	q.logger.Info("job ended", "job", a.job.ID, "kind", a.job.Kind, "state", after.State)
	return nil
}
