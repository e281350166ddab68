package service

import (
	"context"
	"errors"
	"slices"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/set"
	"cogdiag/host/internal/store"
	"cogdiag/sdk"
)

// Erasure says what is left to do after data has been hidden.
type Erasure struct {
	Job      int               `json:"job,omitzero" required:"false" doc:"The compaction after which the data is gone from the store's file, unless that job's result has a warning."`
	Warnings []message.Message `json:"warnings,omitempty"`
}

// Erase removes a student at once, and queues the compaction that takes them out of the file.
func (s *Service) Erase(ctx context.Context, who auth.Identity, name, id string) (Erasure, error) {
	if err := s.inheritErasures(ctx, who, name, false); err != nil {
		return Erasure{}, err
	}
	var (
		ids      []string
		warnings []message.Message
	)
	err := s.edit(ctx, who, store.Edit{Dataset: name, Action: "erase-student"}, func(e store.Editor) error {
		students, err := findStudents(e, who, []string{id})
		if err != nil {
			return err
		}
		if ids, err = idsNowAndFormer(e, id); err != nil {
			return err
		}
		if err := rememberErased(e, students[0]); err != nil {
			return err
		}
		mentions := mentionOf(students[0])
		if err := eraseFromChanges(e, mentions); err != nil {
			return err
		}
		warnings = quizWarnings(e.Bank(), mentions)
		return e.Erase(id)
	})
	if err != nil {
		return Erasure{}, err
	}
	s.dropViews(name)
	s.reads.forget(name, id)
	s.interruptOwnKeeper(name) // An automatic training starts again, without the student.
	if err := s.endStudentsAccess(context.WithoutCancel(ctx), who, name, set.Of(ids).Has); err != nil {
		return Erasure{}, err
	}
	erasure, err := s.erasure(ctx, who, name)
	erasure.Warnings = append(erasure.Warnings, warnings...)
	return erasure, err
}

// DeleteDataset removes a dataset with its jobs and its place in any key, and queues the compaction that takes it out
// of the file.
func (s *Service) DeleteDataset(ctx context.Context, who auth.Identity, name string) (Erasure, error) {
	isDeleted := false
	err := s.peers.Exclusively(ctx, namesLock, func(ctx context.Context) error {
		if err := s.bequeathErasures(ctx, who, name); err != nil {
			return err
		}
		if err := s.store.DeleteDataset(ctx, who.ID, name); err != nil {
			return err
		}
		isDeleted = true
		ctx = context.WithoutCancel(ctx) // The rest follows even if the client has left.
		s.cancelJobs(ctx, who, func(job jobs.Record) bool { return job.Dataset == name })
		return s.endAccessToDataset(ctx, who, name)
	})
	ctx = context.WithoutCancel(ctx)
	if isDeleted {
		s.abandon(name)
		_ = s.peers.Post(ctx, upkeepNoteName(name), nil) // It holds nothing that must not outlast the dataset.
	}
	if err != nil {
		return Erasure{}, err
	}
	return s.erasure(ctx, who, name)
}

// endAccessToDataset follows a deletion, so that no key or session reaches a later dataset of the same name.
func (s *Service) endAccessToDataset(ctx context.Context, who auth.Identity, name string) error {
	return errors.Join(
		s.revokeKeysWhose(ctx, who, func(grant auth.Grant) bool { return isStudentsGrant(grant, name) }),
		s.endGrantsToDeletedDatasets(ctx, who),
		auth.EndSessionsWhose(ctx, s.store, func(grant auth.Grant) bool {
			return slices.Contains(grant.Datasets, name)
		}),
	)
}

func (s *Service) erasure(ctx context.Context, who auth.Identity, name string) (Erasure, error) {
	erasure := Erasure{Job: s.compactLater(ctx, who)}
	if erasure.Job == 0 {
		erasure.Warnings = append(erasure.Warnings, message.New("compaction_not_queued",
			"no compaction could be queued, so the data is still in the store's file; "+
				"see the server's log, and ask for one"))
	}
	// Jobs come before versions, so that a training which ends in between is not missed by both.
	waiting, err := s.jobs.Waiting(ctx)
	if err != nil {
		return erasure, err
	}
	for _, job := range waiting {
		if job.Kind == training && job.State == jobs.Running && job.Dataset == name && reaches(who, job.Job) {
			erasure.Warnings = append(erasure.Warnings, message.New("training_has_erased_data",
				"job {job} is training model {model} on the data as it was; "+
					"if its version holds students, train again, and delete it",
				job.ID, job.Model))
		}
	}
	models, err := s.store.Models(ctx)
	for _, m := range models {
		for _, version := range m.Versions {
			mayBeOfDataset := version.Dataset == name || version.Dataset == ""
			if version.HoldsStudents && mayBeOfDataset && who.CheckModel(m.Name) == nil {
				erasure.Warnings = append(erasure.Warnings, message.New("version_holds_students",
					"version {version} of model {model} holds the students that it was trained on; "+
						"train again, and delete it",
					version.Number, m.Name))
			}
		}
	}
	return erasure, err
}

// Compact queues a compaction, unless one has yet to start.
func (s *Service) Compact(ctx context.Context, who auth.Identity) (jobs.Job, error) {
	return s.jobs.AddOnce(ctx, jobs.Record{Job: jobs.Job{Kind: compaction}, By: who.ID})
}

// Compacted is the result of a compaction that could not remove everything. One that could has none.
type Compacted struct {
	Warnings []message.Message `json:"warnings"`
}

func (s *Service) runCompaction(ctx context.Context, job jobs.Record, _ func(sdk.Progress)) (any, error) {
	warnings, err := s.store.Compact(ctx)
	if err != nil || len(warnings) == 0 {
		return nil, err
	}
	for _, warning := range warnings { // Whoever can act on it reads the log, and may not be whoever erased.
		s.logger.Warn("a compaction may have left erased data on disk", "job", job.ID, "warning", warning.String())
	}
	return Compacted{warnings}, nil
}

// compactLater follows a deletion, which stands even if this fails: the next start then tries again.
func (s *Service) compactLater(ctx context.Context, who auth.Identity) (job int) {
	queued, err := s.Compact(context.WithoutCancel(ctx), who)
	if err != nil {
		s.logger.Error("a compaction could not be queued", "error", err)
	}
	return queued.ID
}
