package postgres

import (
	"context"

	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/store"
)

const (
	allJobs     = `SELECT value FROM jobs ORDER BY id`
	waitingJobs = `SELECT value FROM jobs WHERE waiting ORDER BY id`
)

// EditJobs implements [jobs.Store].
func (s *Store) EditJobs(ctx context.Context, keep int, change func(*jobs.Edit) error) error {
	return s.write(ctx, func(tx *session) (err error) {
		var edit jobs.Edit
		tx.lockTable("jobs")
		scanInto(tx.queue(`SELECT coalesce(max(id), 0) FROM jobs`), &edit.LastID)
		if edit.Waiting, err = all[jobs.Record](tx, waitingJobs); err != nil {
			return err
		}
		if err := change(&edit); err != nil {
			return err
		}
		for _, changed := range edit.Changes {
			tx.putJob(changed.Job)
			if changed.By != "" {
				tx.audit(store.JobEvent(changed.By, changed.Job.Job))
			}
		}
		for _, id := range edit.Forgotten {
			tx.queue(`DELETE FROM jobs WHERE id = $1`, id)
		}
		tx.queue(`
			DELETE FROM jobs WHERE id = ANY (array(
				SELECT id FROM jobs WHERE NOT waiting ORDER BY id LIMIT greatest((SELECT count(*) FROM jobs) - $1, 0)
			))`, keep)
		return nil
	})
}

func (db *session) putJob(job jobs.Record) {
	db.queue(`INSERT INTO jobs VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET waiting = $2, value = $3`,
		job.ID, job.IsWaiting(), db.encode(job))
}

// Job implements [jobs.Store].
func (s *Store) Job(ctx context.Context, id int) (jobs.Record, error) {
	found, err := s.jobs(ctx, `SELECT value FROM jobs WHERE id = $1`, id)
	switch {
	case err != nil:
		return jobs.Record{}, err
	case len(found) == 0:
		return jobs.Record{}, jobs.ErrNoJob
	default:
		return found[0], nil
	}
}

// Jobs implements [jobs.Store].
func (s *Store) Jobs(ctx context.Context) ([]jobs.Record, error) { return s.jobs(ctx, allJobs) }

// WaitingJobs implements [jobs.Store].
func (s *Store) WaitingJobs(ctx context.Context) ([]jobs.Record, error) {
	return s.jobs(ctx, waitingJobs)
}

func (s *Store) jobs(ctx context.Context, sql string, args ...any) (list []jobs.Record, err error) {
	err = s.use(ctx, func(db *session) error {
		list, err = all[jobs.Record](db, sql, args...)
		return err
	})
	return list, err
}
