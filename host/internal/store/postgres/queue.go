package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"

	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/wait"
)

// River is the queue. What it carries is only a ticket with a job's id: the job's state and result are in the table of
// jobs, which is the same on every store and goes into a backup.
//
// River takes a worker for dead only when its job has run for too long, and a training may rightly take hours. So a
// worker holds a lock on its job, and a ticket that is out without that lock is put back.

// queuePause is how often the queue is looked at without a notice, and how soon a job that was handed on is taken.
const queuePause = 500 * time.Millisecond

type ticket struct {
	Job int `json:"job"`
}

func (ticket) Kind() string { return "job" }

// Dispatcher gives out jobs among the servers that share the database.
func (s *Store) Dispatcher() jobs.Dispatcher { return dispatcher{s} }

type dispatcher struct{ *Store }

func (d dispatcher) Offer(ctx context.Context, lane string, id int) error {
	l := d.link.Load()
	ctx, cancel := l.within(ctx)
	defer cancel(nil)
	client, err := river.NewClient(riverpgxv5.New(l.sidePool), &river.Config{})
	if err != nil {
		return err
	}
	whileUnfinished := []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRetryable,
		rivertype.JobStateRunning, rivertype.JobStateScheduled,
	}
	once := river.UniqueOpts{ByArgs: true, ByState: whileUnfinished}
	_, err = client.Insert(ctx, ticket{Job: id}, &river.InsertOpts{Queue: lane, UniqueOpts: once})
	return err
}

// Work also returns when the link to the database ends.
func (d dispatcher) Work(
	ctx context.Context, lanes []string, run func(context.Context, int) error, logger *slog.Logger,
) error {
	l := d.link.Load()
	if l.ctx.Err() != nil {
		return nil // Requests and the check of readiness report that the database is away.
	}
	ctx, cancel := l.within(ctx)
	defer cancel(nil)
	worker := &ticketWorker{store: d.Store, run: run}
	config := &river.Config{
		Workers: river.NewWorkers(), Queues: map[string]river.QueueConfig{}, Logger: slog.New(quiet{logger.Handler()}),
		JobTimeout: -1, FetchCooldown: 10 * time.Millisecond, FetchPollInterval: queuePause,
	}
	river.AddWorker(config.Workers, worker)
	for _, lane := range lanes {
		config.Queues[lane] = river.QueueConfig{MaxWorkers: 1}
	}
	client, err := river.NewClient(riverpgxv5.New(l.sidePool), config)
	if err != nil {
		return err
	}
	if err := client.Start(ctx); err != nil {
		return err
	}
	for wait.For(ctx, time.Second) {
		if err := d.putBackLostTickets(ctx); err != nil && ctx.Err() == nil {
			logger.Warn("the jobs of servers that have died could not be looked for", "error", err)
		}
	}
	worker.working.Lock() // This waits for the runs.
	defer worker.working.Unlock()
	select {
	case <-client.Stopped():
	case <-l.ctx.Done(): // River cannot return its tickets, so they will be found to be lost.
	case <-time.After(patience):
	}
	return nil
}

type ticketWorker struct {
	river.WorkerDefaults[ticket]
	store *Store
	run   func(context.Context, int) error
	// working is held for reading by each run.
	working sync.RWMutex
}

// Work never fails, since package jobs decides how often a job is tried.
func (w *ticketWorker) Work(ctx context.Context, taken *river.Job[ticket]) error {
	w.working.RLock()
	defer w.working.RUnlock()
	id := taken.Args.Job
	run := func(ctx context.Context) error { return w.run(ctx, id) }
	if err := (sharing{w.store}).Hold(ctx, fmt.Sprint("job/", id), false, run); err != nil {
		return river.JobSnooze(queuePause)
	}
	return nil
}

// putBackLostTickets gives a worker two seconds to take its lock. If it is slower, its job is just offered twice, and
// the lock still lets only one run it.
func (d dispatcher) putBackLostTickets(ctx context.Context) error {
	return d.use(ctx, func(db *session) error {
		return db.exec(`
			WITH taken AS MATERIALIZED (
				SELECT id, args FROM river_job WHERE state = 'running' AND attempted_at < now() - interval '2 seconds'
			), lost AS MATERIALIZED (
				SELECT id FROM taken WHERE pg_try_advisory_xact_lock(` + lockNumber(`'job/' || (args->>'job')`) + `)
			)
			UPDATE river_job SET state = 'available' WHERE id IN (SELECT id FROM lost) AND state = 'running'`)
	})
}

// quiet passes on only warnings and errors.
type quiet struct{ slog.Handler }

func (q quiet) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && ctx.Err() == nil && q.Handler.Enabled(ctx, level)
}

// migrateQueue brings River's tables up to date. Servers that start together take turns.
func migrateQueue(ctx context.Context, conn *pgx.Conn, host *pgxpool.Config) error {
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock(`+lockNumber(`'migrating the queue'`)+`)`); err != nil {
		return fmt.Errorf("waiting for another server's migration: %w", err)
	}
	pool := newSidePool(ctx, host)
	defer pool.Close()
	migrator, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	if err != nil {
		return errors.New("the queue's tables cannot be brought up to date: " + wordsOf(err))
	}
	_, err = conn.Exec(ctx, `SELECT pg_advisory_unlock_all()`)
	return err
}

// newSidePool returns the connections for the queue and for locks, which are held too long to come from the requests'.
func newSidePool(ctx context.Context, host *pgxpool.Config) *pgxpool.Pool {
	const connections = 20
	config := host.Copy()
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		if err := configure(ctx, conn); err != nil {
			return err
		}
		// River locks a ticket's row whenever its job is offered again. A server that freezes just then must not keep
		// the job from the others for ever.
		_, err := conn.Exec(ctx, `SET idle_in_transaction_session_timeout = '`+databasesPatience+`'`)
		return err
	}
	config.MinConns, config.MinIdleConns = 0, 0
	config.MaxConns = connections
	config.MaxConnIdleTime = time.Minute
	pool, _ := pgxpool.NewWithConfig(ctx, config) // It refuses only a size under 1.
	return pool
}
