package jobs

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"cogdiag/host/internal/message"
	"cogdiag/host/internal/peers"
	"cogdiag/sdk"
)

const (
	// maxWaiting bounds the jobs that have not ended.
	maxWaiting = 100
	// remembered is how many jobs are kept.
	remembered = 1000
)

// ErrNoJob is the error for an id that no job has.
var ErrNoJob = message.NotFound("no_job", "there is no such job")

// Queue is the jobs of a store. It is safe for concurrent use, also by several servers.
type Queue struct {
	store      Store
	peers      *peers.Group
	dispatcher Dispatcher
	runners    map[string]Runner
	logger     *slog.Logger

	lifetime context.Context
	stop     context.CancelFunc
	workers  sync.WaitGroup
	// running maps the id of each job that this server is running to its *attempt.
	running sync.Map
}

// Open returns a store's queue, which runs nothing on this server until [Queue.Work]. runners goes by kind.
// The caller must Close the queue.
func Open(ctx context.Context, store Store, runners map[string]Runner, logger *slog.Logger) (*Queue, error) {
	q := &Queue{store: store, peers: peers.Of(store), dispatcher: dispatcherOf(store), runners: runners, logger: logger}
	q.lifetime, q.stop = context.WithCancel(context.WithoutCancel(ctx))
	if q.peers.IsShared() {
		return q, nil
	}
	left, err := store.WaitingJobs(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading the jobs: %w", err)
	}
	if len(left) == 0 {
		return q, nil
	}
	err = store.EditJobs(ctx, remembered, func(e *Edit) error {
		for _, job := range e.Waiting {
			e.Put("", job.ended(Failed, errInterrupted))
		}
		return nil
	})
	if err != nil { // A server on a full disk must still start. The jobs are then run when there is room.
		logger.Error("the jobs that a stop interrupted could not be ended", "error", err)
	}
	return q, nil
}

// Close interrupts the jobs that this server is running, and waits for them.
func (q *Queue) Close() {
	q.stop()
	q.workers.Wait()
}

// Add queues a job. The record gives its kind, dataset and model, who asks for it, and its request.
func (q *Queue) Add(ctx context.Context, job Record) (Job, error) {
	return q.add(ctx, job, func(waiting []Record) (*Record, error) {
		if len(waiting) >= maxWaiting {
			return nil, message.Busy("too_many_jobs",
				"{limit} jobs are waiting; try again when some have ended", maxWaiting)
		}
		return nil, nil
	})
}

// AddOnce is [Queue.Add], unless a job of that kind, dataset and model has yet to start, which is then returned.
func (q *Queue) AddOnce(ctx context.Context, job Record) (Job, error) {
	return q.add(ctx, job, func(waiting []Record) (*Record, error) {
		return first(waiting, func(other Record) bool { return other.State == Queued && other.isLike(job) }), nil
	})
}

// AddScheduled is [Queue.AddOnce] for a job that nobody asked for, and makes do with one that is running too. Of its
// earlier rounds only the last is remembered, or they would crowd out every other job.
func (q *Queue) AddScheduled(ctx context.Context, job Job) (Job, error) {
	round := Record{Job: job}
	instead := func(waiting []Record) (*Record, error) { return first(waiting, round.isLike), nil }
	added, err := q.add(ctx, round, instead)
	if err != nil {
		return added, err
	}
	all, err := q.store.Jobs(ctx)
	var earlier []int
	for _, other := range all {
		if other.isLike(round) && other.By == "" && !other.IsWaiting() {
			earlier = append(earlier, other.ID)
		}
	}
	if err != nil || len(earlier) < 2 {
		return added, err
	}
	return added, q.store.EditJobs(ctx, remembered, func(e *Edit) error {
		e.Forgotten = earlier[:len(earlier)-1]
		return nil
	})
}

func first(records []Record, picks func(Record) bool) *Record {
	if i := slices.IndexFunc(records, picks); i >= 0 {
		return &records[i]
	}
	return nil
}

// add stores a job, unless instead refuses it or finds a waiting one that will do in its place.
func (q *Queue) add(ctx context.Context, job Record, instead func(waiting []Record) (*Record, error)) (Job, error) {
	var added Job
	err := q.store.EditJobs(ctx, remembered, func(e *Edit) error {
		other, err := instead(e.Waiting)
		if err != nil {
			return err
		}
		if other != nil {
			added = other.Job
			return nil
		}
		job.ID, job.State, job.Created = e.LastID+1, Queued, time.Now().UTC()
		e.Put(job.By, job)
		added = job.Job
		return nil
	})
	if err != nil {
		return Job{}, err
	}
	q.offerReady(context.WithoutCancel(ctx))
	return added, nil
}

// offerReady offers each job that waits for no earlier one. If that fails, the workers' next round of offers mends it.
func (q *Queue) offerReady(ctx context.Context) {
	waiting, err := q.store.WaitingJobs(ctx)
	for i := 0; i < len(waiting) && err == nil; i++ {
		job := waiting[i]
		runner, isKnown := q.runners[job.Kind] // A newer server may have queued it.
		goesFirst := func(earlier Record) bool {
			return q.runners[earlier.Kind].Lane == runner.Lane && earlier.sharesSubjectWith(job)
		}
		if isKnown && !slices.ContainsFunc(waiting[:i], goesFirst) {
			err = q.dispatcher.Offer(ctx, runner.Lane, job.ID)
		}
	}
	if err != nil && ctx.Err() == nil {
		q.logger.Warn("the waiting jobs could not be given out", "error", err)
	}
}

// List returns the jobs, newest first.
func (q *Queue) List(ctx context.Context) ([]Job, error) {
	records, err := q.store.Jobs(ctx)
	list := make([]Job, 0, len(records))
	for _, record := range slices.Backward(records) {
		list = append(list, q.withProgress(ctx, record.Job))
	}
	return list, err
}

// Waiting returns the jobs that have not ended, oldest first and without their progress.
func (q *Queue) Waiting(ctx context.Context) ([]Record, error) { return q.store.WaitingJobs(ctx) }

// Get returns a job as it is now.
func (q *Queue) Get(ctx context.Context, id int) (Job, error) {
	record, err := q.store.Job(ctx, id)
	return q.withProgress(ctx, record.Job), err
}

func (q *Queue) withProgress(ctx context.Context, job Job) Job {
	if job.State != Running {
		return job
	}
	var progress sdk.Progress
	if own, isOwn := q.running.Load(job.ID); isOwn {
		progress = own.(*attempt).lastProgress()
	} else {
		_ = q.peers.Read(ctx, progressNote(job.ID), &progress) // The job is worth showing without it.
	}
	job.Stage, job.Done, job.Total = progress.Stage, progress.Done, progress.Total
	return job
}

// Cancel ends each queued job that is picked, and tells each running one to stop, on whichever server that is.
// Those that have ended stay as they are.
func (q *Queue) Cancel(ctx context.Context, by string, picks func(Record) bool) error {
	var picked []int
	err := q.store.EditJobs(ctx, remembered, func(e *Edit) error {
		picked = nil
		for _, job := range e.Waiting {
			if !picks(job) {
				continue
			}
			picked = append(picked, job.ID)
			if job.State == Running {
				job.CancelledBy = by
				e.Put("", job)
			} else {
				e.Put(by, job.ended(Cancelled, nil))
			}
		}
		return nil
	})
	if err != nil || len(picked) == 0 {
		return err
	}
	for _, id := range picked {
		if own, isOwn := q.running.Load(id); isOwn {
			own.(*attempt).cancel()
		}
	}
	q.offerReady(context.WithoutCancel(ctx))
	return nil
}
