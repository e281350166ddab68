package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"cogdiag/sdk"
)

const (
	// maxWaiting bounds the jobs that have not ended.
	maxWaiting = 100
	// kept is how many jobs are remembered.
	kept = 1000

	interrupted = "the server stopped before the job ended; start it again"
)

// The errors of a queue.
var (
	ErrNoJob = errors.New("there is no such job")
	ErrFull  = fmt.Errorf("%d jobs are waiting; try again when some have ended", maxWaiting)
)

type entry struct {
	Job
	work   Work
	cancel context.CancelFunc
	// cancelledBy is the key that cancelled the job.
	cancelledBy string
}

// Queue is safe for concurrent use.
type Queue struct {
	store  Store
	logger *slog.Logger
	wake   chan struct{}
	stop   context.CancelFunc
	worker sync.WaitGroup

	// changing is held while a job is added or changes its state, which can wait for a whole compaction.
	// mu is never held that long, so jobs can be read meanwhile. A change to entries or to a state takes both.
	changing sync.Mutex
	mu       sync.Mutex
	entries  []*entry // In order of id.
}

// Open returns a running queue with the store's records. The caller must Close it.
func Open(store Store, logger *slog.Logger) (*Queue, error) {
	stored, err := store.Jobs()
	if err != nil {
		return nil, fmt.Errorf("reading the jobs: %w", err)
	}
	q := &Queue{store: store, logger: logger, wake: make(chan struct{}, 1)}
	for _, job := range stored {
		e := &entry{Job: job}
		if q.entries = append(q.entries, e); e.waiting() {
			q.end(e, Failed, interrupted, nil)
		}
	}
	ctx, stop := context.WithCancel(context.Background())
	q.stop = stop
	q.worker.Go(func() { q.serve(ctx) })
	return q, nil
}

// Close interrupts the running job, and waits for it.
func (q *Queue) Close() {
	q.stop()
	q.worker.Wait()
}

// Add queues work. job gives its kind, dataset and model.
func (q *Queue) Add(by string, job Job, work Work) (Job, error) {
	q.changing.Lock()
	defer q.changing.Unlock()
	var waiting int
	for _, e := range q.entries {
		if e.waiting() {
			waiting++
		}
	}
	if waiting >= maxWaiting {
		return Job{}, ErrFull
	}
	return q.push(by, job, work)
}

// AddOnce is [Queue.Add], unless a job of that kind has yet to start, which is then returned.
func (q *Queue) AddOnce(by string, job Job, work Work) (Job, error) {
	q.changing.Lock()
	defer q.changing.Unlock()
	if i := slices.IndexFunc(q.entries, func(e *entry) bool { return e.State == Queued && e.Kind == job.Kind }); i >= 0 {
		return q.entries[i].Job, nil
	}
	return q.push(by, job, work)
}

func (q *Queue) push(by string, job Job, work Work) (Job, error) {
	job.ID, job.State, job.Created = 1, Queued, time.Now().UTC()
	if len(q.entries) > 0 {
		job.ID = q.entries[len(q.entries)-1].ID + 1
	}
	var forget int
	if len(q.entries) >= kept {
		forget = q.entries[slices.IndexFunc(q.entries, func(e *entry) bool { return !e.waiting() })].ID
	}
	if err := q.store.PutJob(by, job, forget); err != nil {
		return Job{}, fmt.Errorf("storing a job: %w", err)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.entries = append(slices.DeleteFunc(q.entries, func(e *entry) bool { return e.ID == forget }), &entry{Job: job, work: work})
	select {
	case q.wake <- struct{}{}:
	default:
	}
	return job, nil
}

// List returns the jobs, newest first.
func (q *Queue) List() []Job {
	q.mu.Lock()
	defer q.mu.Unlock()
	list := make([]Job, 0, len(q.entries))
	for _, e := range slices.Backward(q.entries) {
		list = append(list, e.Job)
	}
	return list
}

// Get returns a job as it is now.
func (q *Queue) Get(id int) (Job, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if e := q.find(id); e != nil {
		return e.Job, nil
	}
	return Job{}, ErrNoJob
}

// Cancel ends a queued job, and tells a running one to stop. One that has ended stays as it is.
func (q *Queue) Cancel(by string, id int) (Job, error) {
	q.changing.Lock()
	defer q.changing.Unlock()
	if e := q.find(id); e != nil && e.waiting() {
		if e.cancelledBy = by; e.State == Running {
			e.cancel()
		} else {
			q.end(e, Cancelled, "", nil)
		}
	}
	return q.Get(id)
}

func (q *Queue) find(id int) *entry {
	if i := slices.IndexFunc(q.entries, func(e *entry) bool { return e.ID == id }); i >= 0 {
		return q.entries[i]
	}
	return nil
}

func (q *Queue) serve(ctx context.Context) {
	for ctx.Err() == nil {
		if !q.runNext(ctx) {
			select {
			case <-q.wake:
			case <-ctx.Done():
			}
		}
	}
}

// runNext runs the oldest queued job, if there is one.
func (q *Queue) runNext(lifetime context.Context) bool {
	ctx, cancel := context.WithCancel(lifetime)
	defer cancel()
	q.changing.Lock()
	defer q.changing.Unlock()
	i := slices.IndexFunc(q.entries, func(e *entry) bool { return e.State == Queued })
	if i < 0 {
		return false
	}
	e := q.entries[i]
	q.mu.Lock()
	e.State, e.cancel = Running, cancel
	q.mu.Unlock()
	q.changing.Unlock()
	result, err := q.run(ctx, e)
	q.changing.Lock()
	switch {
	case err == nil:
		e.cancelledBy = ""
		q.end(e, Succeeded, "", result)
	case e.cancelledBy != "":
		q.end(e, Cancelled, "", nil)
	case lifetime.Err() != nil:
		q.end(e, Failed, interrupted, nil)
	default:
		q.end(e, Failed, err.Error(), nil)
	}
	return true
}

func (q *Queue) run(ctx context.Context, e *entry) (_ json.RawMessage, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			q.logger.Error("a job panicked", "job", e.ID, "error", fault, "stack", string(debug.Stack()))
			err = errors.New("the server failed; its log has the cause")
		}
	}()
	result, err := e.work(ctx, func(progress sdk.Progress) {
		q.mu.Lock()
		defer q.mu.Unlock()
		e.Stage, e.Done, e.Total = progress.Stage, progress.Done, progress.Total
	})
	if err != nil || result == nil {
		return nil, err
	}
	return json.Marshal(result)
}

// end stores a job's end before anyone can see it. The caller holds changing.
func (q *Queue) end(e *entry, state State, cause string, result json.RawMessage) {
	ended := e.Job
	ended.State, ended.Error, ended.Result, ended.Ended, ended.Stage = state, cause, result, time.Now().UTC(), ""
	q.logger.Info("job ended", "job", e.ID, "kind", e.Kind, "state", state)
	if err := q.store.PutJob(e.cancelledBy, ended, 0); err != nil {
		q.logger.Error("a job's end could not be stored", "job", e.ID, "error", err)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	e.Job, e.work = ended, nil
}
