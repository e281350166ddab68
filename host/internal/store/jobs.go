package store

import (
	"fmt"

	bolt "go.etcd.io/bbolt"

	"cogdiag/host/internal/jobs"
)

// PutJob implements [jobs.Store].
func (s *Store) PutJob(by string, job jobs.Job, forget int) error {
	return s.update(func(tx *bolt.Tx) error {
		bucket := tx.Bucket(jobsBucket)
		if err := bucket.Delete(numberKey(forget)); err != nil {
			return err
		}
		if err := put(bucket, numberKey(job.ID), job); err != nil || by == "" {
			return err
		}
		action := "start-job"
		if job.State == jobs.Cancelled {
			action = "cancel-job"
		}
		return audit(tx, Event{Key: by, Action: action, Dataset: job.Dataset, Model: job.Model, Detail: fmt.Sprintf("%s job %d", job.Kind, job.ID)})
	})
}

// Jobs implements [jobs.Store].
func (s *Store) Jobs() (list []jobs.Job, err error) {
	err = s.view(func(tx *bolt.Tx) error {
		list, err = all[jobs.Job](tx.Bucket(jobsBucket))
		return err
	})
	return list, err
}
