package bolt

import (
	"context"

	"github.com/go-json-experiment/json"
	"go.etcd.io/bbolt"

	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/store"
)

// The sequence of the jobs' bucket is an id under which every job has ended, so the waiting ones are found quickly.

// EditJobs implements [jobs.Store].
func (s *Store) EditJobs(ctx context.Context, keep int, change func(*jobs.Edit) error) error {
	return s.update(ctx, func(tx *bbolt.Tx) (err error) {
		bucket := tx.Bucket(jobsBucket)
		var edit jobs.Edit
		if last, _ := bucket.Cursor().Last(); last != nil {
			edit.LastID = numberOf(last)
		}
		if edit.Waiting, err = waitingJobs(bucket); err != nil {
			return err
		}
		oldestWaiting := edit.LastID + 1
		if len(edit.Waiting) > 0 {
			oldestWaiting = edit.Waiting[0].ID
		}
		if err := change(&edit); err != nil {
			return err
		}
		for _, changed := range edit.Changes {
			if err := putJob(tx, changed); err != nil {
				return err
			}
		}
		for _, id := range edit.Forgotten {
			if err := bucket.Delete(numberKey(id)); err != nil {
				return err
			}
		}
		if err := bucket.SetSequence(uint64(oldestWaiting)); err != nil {
			return err
		}
		return forgetJobs(bucket, keep)
	})
}

func putJob(tx *bbolt.Tx, changed jobs.Change) error {
	if err := put(tx.Bucket(jobsBucket), numberKey(changed.Job.ID), changed.Job); err != nil || changed.By == "" {
		return err
	}
	return audit(tx, store.JobEvent(changed.By, changed.Job.Job))
}

// forgetJobs removes the oldest jobs that have ended, until at most keep are left.
func forgetJobs(bucket *bbolt.Bucket, keep int) error {
	keys := keysAfter(bucket, "", 0)
	excess := len(keys) - keep
	for i := 0; i < len(keys) && excess > 0; i++ {
		job, _, err := get[jobs.Record](bucket, []byte(keys[i]))
		if err == nil && !job.IsWaiting() {
			err = bucket.Delete([]byte(keys[i]))
			excess--
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func waitingJobs(bucket *bbolt.Bucket) (waiting []jobs.Record, err error) {
	cursor := bucket.Cursor()
	for key, encoded := cursor.Seek(numberKey(int(bucket.Sequence()))); key != nil; key, encoded = cursor.Next() {
		var job jobs.Record
		if err := json.Unmarshal(encoded, &job); err != nil {
			return nil, err
		}
		if job.IsWaiting() {
			waiting = append(waiting, job)
		}
	}
	return waiting, nil
}

// WaitingJobs implements [jobs.Store].
func (s *Store) WaitingJobs(ctx context.Context) (waiting []jobs.Record, err error) {
	err = s.view(ctx, func(tx *bbolt.Tx) error {
		waiting, err = waitingJobs(tx.Bucket(jobsBucket))
		return err
	})
	return waiting, err
}

// Job implements [jobs.Store].
func (s *Store) Job(ctx context.Context, id int) (job jobs.Record, err error) {
	err = s.view(ctx, func(tx *bbolt.Tx) error {
		var found bool
		if job, found, err = get[jobs.Record](tx.Bucket(jobsBucket), numberKey(id)); !found {
			return jobs.ErrNoJob
		}
		return err
	})
	return job, err
}

// Jobs implements [jobs.Store].
func (s *Store) Jobs(ctx context.Context) (list []jobs.Record, err error) {
	err = s.view(ctx, func(tx *bbolt.Tx) error {
		list, err = all[jobs.Record](tx.Bucket(jobsBucket))
		return err
	})
	return list, err
}
