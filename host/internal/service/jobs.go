package service

import (
	"slices"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/jobs"
	"cogdiag/sdk"
)

// The kinds of job.
const training, evaluation, compaction = "training", "evaluation", "compaction"

// reaches reports whether a key may know of a job. A compaction says nothing, and any key's erasure may wait on one.
func reaches(key auth.Key, job jobs.Job) bool {
	return job.Kind == compaction || key.CheckDataset(job.Dataset) == nil && (job.Model == "" || key.CheckModel(job.Model) == nil)
}

// Jobs returns the jobs that the key reaches, newest first.
func (s *Service) Jobs(key auth.Key) []jobs.Job {
	return slices.DeleteFunc(s.jobs.List(), func(job jobs.Job) bool { return !reaches(key, job) })
}

// Job returns a job as it is now.
func (s *Service) Job(key auth.Key, id int) (jobs.Job, error) {
	job, err := s.jobs.Get(id)
	if err != nil || !reaches(key, job) {
		return jobs.Job{}, jobs.ErrNoJob
	}
	return job, nil
}

// Cancel stops a job. A compaction cannot be stopped, since an erasure may wait on it.
func (s *Service) Cancel(key auth.Key, id int) (jobs.Job, error) {
	job, err := s.Job(key, id)
	switch {
	case err != nil:
		return job, err
	case job.Kind == compaction:
		return job, sdk.Invalid("job", "a compaction cannot be cancelled, since an erasure may depend on it")
	}
	return s.jobs.Cancel(key.ID, id)
}
