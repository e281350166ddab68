package service

import (
	"context"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/message"
	"cogdiag/sdk"
)

// The kinds of job.
const training, evaluation, compaction, syncing = "training", "evaluation", "compaction", "sync"

// runners gives a compaction a lane of its own, so that an erasure waits for no training.
func (s *Service) runners() map[string]jobs.Runner {
	const models, disk, platforms = "models", "disk", "platforms"
	return map[string]jobs.Runner{
		training:   {Lane: models, Run: withRequest(s, s.train)},
		evaluation: {Lane: models, Run: withRequest(s, s.evaluate)},
		syncing:    {Lane: platforms, Run: s.runSync},
		compaction: {Lane: disk, Run: s.runCompaction},
	}
}

// work is what a job does, given its request.
type work[Request any] func(
	ctx context.Context, job jobs.Record, request Request, progress func(sdk.Progress),
) (any, error)

func withRequest[Request any](
	s *Service, do work[Request],
) func(context.Context, jobs.Record, func(sdk.Progress)) (any, error) {
	return func(ctx context.Context, job jobs.Record, progress func(sdk.Progress)) (any, error) {
		var request Request
		if err := json.Unmarshal(job.Request, &request); err != nil {
			return nil, err
		}
		var result any
		err := s.inBackground(ctx, func(ctx context.Context) (err error) {
			result, err = do(ctx, job, request, progress)
			return err
		})
		return result, err
	}
}

func (s *Service) queue(ctx context.Context, who auth.Identity, job jobs.Job, request any) (jobs.Job, error) {
	encoded, err := json.Marshal(request)
	if err != nil {
		return jobs.Job{}, err
	}
	return s.jobs.Add(ctx, jobs.Record{Job: job, By: who.ID, Request: encoded})
}

// requester returns whoever queued a job, if they may still do what it does.
func (s *Service) requester(ctx context.Context, job jobs.Record, role auth.Role) (auth.Identity, error) {
	if job.By == auth.Operator.ID {
		return auth.Operator, nil
	}
	who, valid, err := s.keys.IdentifyNow(ctx, job.By)
	if err != nil {
		return who, err
	}
	if !valid || who.CheckRole(role) != nil || !reaches(who, job.Job) {
		return who, message.Forbidden("requester_gone", "whoever queued the job may no longer do this; queue it again")
	}
	return who, nil
}

// reaches reports whether someone may know of a job. A compaction says nothing, and anyone's erasure may wait on one.
func reaches(who auth.Identity, job jobs.Job) bool {
	if job.Kind == compaction {
		return true
	}
	return who.CheckDataset(job.Dataset) == nil && (job.Model == "" || who.CheckModel(job.Model) == nil)
}

// Jobs returns the jobs that who reaches, newest first.
func (s *Service) Jobs(ctx context.Context, who auth.Identity) ([]jobs.Job, error) {
	list, err := s.jobs.List(ctx)
	return slices.DeleteFunc(list, func(job jobs.Job) bool { return !reaches(who, job) }), err
}

// Job returns a job as it is now.
func (s *Service) Job(ctx context.Context, who auth.Identity, id int) (jobs.Job, error) {
	job, err := s.jobs.Get(ctx, id)
	if err == nil && !reaches(who, job) {
		return jobs.Job{}, jobs.ErrNoJob
	}
	return job, err
}

// cancelJobs follows a revocation or a deletion, which stands even if this fails: the jobs then fail by themselves.
func (s *Service) cancelJobs(ctx context.Context, who auth.Identity, picks func(jobs.Record) bool) {
	if err := s.jobs.Cancel(context.WithoutCancel(ctx), who.ID, picks); err != nil {
		s.logger.Error("jobs could not be cancelled", "error", err)
	}
}

// Cancel stops a job. A compaction cannot be stopped, since an erasure may wait on it.
func (s *Service) Cancel(ctx context.Context, who auth.Identity, id int) (jobs.Job, error) {
	job, err := s.Job(ctx, who, id)
	if err != nil {
		return job, err
	}
	if job.Kind == compaction {
		return job, message.Invalid("job", "compaction_not_cancelled",
			"a compaction cannot be cancelled, since an erasure may depend on it")
	}
	if err := s.jobs.Cancel(ctx, who.ID, func(job jobs.Record) bool { return job.ID == id }); err != nil {
		return job, err
	}
	return s.jobs.Get(ctx, id)
}
