package service

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/peers"
	"cogdiag/host/internal/store"
	"cogdiag/host/internal/wait"
	"cogdiag/sdk"
)

// upkeepNote is what came of a dataset's automatic trainings, for every server to read. Whoever writes it holds the
// training's lock. If it is lost, a training that has failed is just tried again sooner.
type upkeepNote struct {
	// RestsUntil is when the next training may start, unless it is urgent.
	RestsUntil time.Time
	Last       *Trained
	// Failure is nil unless the last Failures trainings failed, the last of them on the dataset as it was at FailedOn.
	Failure  *message.Message
	Failures int
	FailedOn store.Checkpoint
	// AwaitsStudents means that the answers up to AwaitedOn were of too few students to train on.
	AwaitsStudents bool
	AwaitedOn      int64
	// Progress is that of the training under way.
	Progress sdk.Progress
}

func upkeepNoteName(dataset string) string { return "upkeep/" + dataset }

func (s *Service) upkeepNoteOf(ctx context.Context, dataset string) (note upkeepNote, err error) {
	err = s.peers.Read(ctx, upkeepNoteName(dataset), &note)
	return note, err
}

func (n upkeepNote) lacksStudentsFor(plan upkeepPlan) bool {
	return n.AwaitsStudents && plan.reason == store.Answers && plan.checkpoint.LastResponse == n.AwaitedOn
}

// untilTraining returns how long the plan's training has to wait, which is a long time if there is none.
func (k *keeper) untilTraining(ctx context.Context, plan upkeepPlan, note upkeepNote) time.Duration {
	isFirst := plan.current.Number == 0
	switch {
	case plan.reason == "", note.lacksStudentsFor(plan):
		return idlePause
	case k.hasRequestedTraining(ctx, k.name):
		return time.Second
	case note.Failures == 0 && (isFirst || plan.reason != store.Answers && plan.reason != store.Exercises):
		return 0
	case note.Failures > 0 && plan.checkpoint.BankRevision != note.FailedOn.BankRevision:
		return 0
	case note.Failures > 0 && isFirst && plan.checkpoint.LastResponse != note.FailedOn.LastResponse:
		return 0
	default:
		return time.Until(note.RestsUntil)
	}
}

// hasRequestedTraining reports whether a training that somebody asked for may have yet to end. That one goes first.
func (s *Service) hasRequestedTraining(ctx context.Context, name string) bool {
	waiting, err := s.jobs.Waiting(ctx)
	isForModel := func(job jobs.Record) bool { return job.Kind == training && job.Model == name }
	return err != nil || slices.ContainsFunc(waiting, isForModel)
}

// trainInTurn waits for this server's other automatic trainings, and then trains if that is still due.
// It returns [peers.ErrHeld] if another server is at it.
func (k *keeper) trainInTurn(ctx context.Context, plan upkeepPlan) error {
	interruptible, cancel := context.WithCancel(ctx)
	defer cancel()
	k.withState(func() { k.cancel = cancel })
	defer k.withState(func() { k.cancel = nil })
	// Somebody may be waiting for a first model, so those do not queue behind retrainings.
	turn := &k.retrainingTurn
	if plan.current.Number == 0 || plan.reason == "" {
		turn = &k.firstTrainingTurn
	}
	err := turn.LockWithin(interruptible)
	if err == nil {
		defer turn.Unlock()
		err = k.peers.UnlessHeld(interruptible, "training/"+k.name, k.trainIfDue)
	}
	if interruptible.Err() != nil {
		return nil // The next round looks again.
	}
	return err
}

// trainIfDue runs with the training's lock held, so what it reads includes all that another server has done.
func (k *keeper) trainIfDue(ctx context.Context) error {
	plan, err := k.planFor(ctx, k.name)
	if err != nil {
		return err
	}
	note, err := k.upkeepNoteOf(ctx, k.name)
	if err != nil {
		return err
	}
	note.Progress = sdk.Progress{}
	switch {
	case plan.reason == "":
		note.Failure, note.Failures = nil, 0
	case k.untilTraining(ctx, plan, note) <= 0:
		began := time.Now()
		result, err := k.trainShowingProgress(ctx, plan, note)
		if peers.IsAway(err) {
			return err
		}
		if ctx.Err() == nil && !errors.Is(err, errOvertaken) {
			note = k.afterTraining(note, plan, result, err, time.Since(began))
		}
	}
	k.withState(func() { k.isFailing = note.Failure != nil })
	return k.peers.Post(context.WithoutCancel(ctx), upkeepNoteName(k.name), note)
}

func (k *keeper) trainShowingProgress(
	ctx context.Context, plan upkeepPlan, note upkeepNote,
) (result *Trained, err error) {
	const showingPause = 250 * time.Millisecond
	var latest atomic.Pointer[sdk.Progress]
	var showing sync.WaitGroup
	defer showing.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	showing.Go(func() {
		for wait.For(ctx, showingPause) {
			if progress := latest.Load(); progress != nil {
				note.Progress = *progress
				_ = k.peers.Post(context.WithoutCancel(ctx), upkeepNoteName(k.name), note) // The next may get through.
			}
		}
	})
	work := retraining{Service: k.Service, name: k.name, reason: plan.reason, base: plan.current}
	work.progress = func(progress sdk.Progress) { latest.Store(&progress) }
	err = k.inBackground(ctx, func(ctx context.Context) (err error) {
		result, err = work.run(ctx)
		return err
	})
	return result, err
}

// afterTraining returns the note as a training leaves it.
func (k *keeper) afterTraining(
	note upkeepNote, plan upkeepPlan, result *Trained, err error, took time.Duration,
) upkeepNote {
	if plan.checkpoint.Responses < largeDataset {
		took = 0 // A small dataset takes long only by waiting, for a core or a provider.
	}
	rest := trainingRest * took
	note.Failure = nil
	note.AwaitsStudents, note.AwaitedOn = errors.Is(err, errTooFewStudents), plan.checkpoint.LastResponse
	switch {
	case note.AwaitsStudents:
		rest = max(rest, firstRetry)
	case err != nil:
		const mostDoublings = 10
		backoff := firstRetry << min(note.Failures, mostDoublings)
		rest = max(rest, min(backoff, slowestRetry))
		note.Failure = new(message.Of(err))
		note.Failures++
		note.FailedOn = plan.checkpoint
		k.logger.Warn("an automatic training failed", "dataset", k.name, "error", err, "retry", rest)
	default:
		note.Failures = 0
		k.logger.Info("trained", "model", k.name,
			"version", result.Version, "reason", plan.reason, "outcome", result.Outcome)
	}
	note.RestsUntil = time.Now().Add(rest)
	if result != nil {
		note.Last = result
	}
	return note
}
