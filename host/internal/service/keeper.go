package service

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"cogdiag/host/internal/message"
	"cogdiag/host/internal/peers"
	"cogdiag/host/internal/store"
)

const (
	// idlePause is how often a keeper looks at a dataset that has not changed, for what time alone makes due.
	idlePause = time.Minute
	// A failure is tried again after firstRetry, and then after twice as long each time, up to slowestRetry.
	firstRetry, slowestRetry = 2 * time.Second, 5 * time.Minute
	// Work is followed by a rest that is so many times as long, which leaves the processor to requests.
	trainingRest, tallyRest = 4, 20
)

// keeper looks after the model that is named like one dataset. It keeps nothing that a restart would miss: what is due
// follows from the dataset and from what is noted on the version in use.
//
// Every server has a keeper for each dataset. They take a lock for each piece of work, so whichever comes first does
// it, and another finds it still due if that server dies.
type keeper struct {
	*Service
	name string
	stop context.CancelFunc
	// wake asks for a round soon, and hurry for one at once.
	wake, hurry chan struct{}

	// tallyAfter belongs to the keeper's own goroutine.
	tallyAfter time.Time

	// stateMu guards what other goroutines see.
	stateMu sync.Mutex
	// nextRound is closed when a round that has yet to start has ended.
	nextRound chan struct{}
	// cancel stops the training under way on this server, and is nil if there is none.
	cancel    context.CancelFunc
	isFailing bool
}

func signal(to chan struct{}) {
	select {
	case to <- struct{}{}:
	default: // It has been signalled already.
	}
}

func (k *keeper) run(ctx context.Context) {
	var pause time.Duration
	for k.sleep(ctx, pause) {
		k.stateMu.Lock()
		round := k.nextRound
		k.nextRound = make(chan struct{})
		k.stateMu.Unlock()

		var err error
		pause, err = k.round(ctx)
		switch {
		case errors.Is(err, peers.ErrHeld), peers.IsAway(err):
			pause = time.Second
		case err != nil && ctx.Err() == nil && !errors.Is(err, message.ErrNotFound):
			k.logger.Error("a model could not be kept current", "dataset", k.name, "error", err)
		}
		close(round)
	}
}

// sleep waits for the next round, and reports whether there is one.
func (k *keeper) sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-k.wake:
	case <-time.After(pause):
	case <-k.hurry:
		return true
	case <-ctx.Done():
		return false
	}
	// Changes come in runs, and a program that asks for a training does so straight after its upload.
	select {
	case <-time.After(k.upkeep.Settle):
	case <-k.hurry:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// round does all that is due, and returns how long to wait if nothing changes.
func (k *keeper) round(ctx context.Context) (pause time.Duration, err error) {
	pause = idlePause
	defer func() { // Work in the background has nothing else between a fault and the end of the process.
		if fault := recover(); fault != nil {
			pause, err = idlePause, fmt.Errorf("%v\n%s", fault, debug.Stack())
		}
	}()
	k.closeIdleViews(k.name)
	note, err := k.upkeepNoteOf(ctx, k.name)
	if err != nil {
		return pause, err
	}
	k.withState(func() { k.isFailing = note.Failure != nil })
	if !k.runsJobs {
		return pause, nil
	}
	plan, err := k.planFor(ctx, k.name)
	if err != nil {
		return pause, err
	}
	if err := k.prune(ctx, plan.model); err != nil {
		return pause, err
	}
	if plan.needsTallyStart() {
		return 0, k.startTally(ctx, plan.current, plan.checkpoint)
	}
	untilTraining := k.untilTraining(ctx, plan, note)
	if plan.hasUntalliedAnswers() {
		// A version's last answers are counted before another takes its place.
		if wait := time.Until(k.tallyAfter); wait > 0 && untilTraining > 0 {
			pause = min(pause, wait)
		} else {
			k.tallyNow(ctx, plan.current)
		}
	}
	isCured := plan.reason == "" && note.Failures > 0
	if untilTraining > 0 && !isCured {
		return min(pause, untilTraining), nil
	}
	if err := k.trainInTurn(ctx, plan); err != nil {
		return pause, err
	}
	return 0, nil
}

func (k *keeper) tallyNow(ctx context.Context, version store.Version) {
	if k.tallyTurn.LockWithin(ctx) != nil {
		return
	}
	defer k.tallyTurn.Unlock()
	began := time.Now()
	err := k.peers.UnlessHeld(ctx, "tally/"+k.name, func(ctx context.Context) error {
		return k.inBackground(ctx, func(ctx context.Context) error { return k.tally(ctx, version) })
	})
	k.tallyAfter = time.Now().Add(tallyRest * time.Since(began))
	if err != nil && ctx.Err() == nil && !errors.Is(err, peers.ErrHeld) {
		k.logger.Warn("live accuracy waits", "model", k.name, "error", err)
		k.tallyAfter = k.tallyAfter.Add(idlePause)
	}
}

// withState calls use while it holds the lock on what other goroutines see.
func (k *keeper) withState(use func()) {
	k.stateMu.Lock()
	defer k.stateMu.Unlock()
	use()
}

// prune removes the automatic versions that have been out of use for longer than they are kept.
func (k *keeper) prune(ctx context.Context, m store.Model) error {
	expired := func(m *store.Model) []store.Version {
		return slices.DeleteFunc(slices.Clone(m.Versions), func(version store.Version) bool {
			unused := min(time.Since(version.Created), time.Since(version.ServedUntil))
			return version.Source != store.Automatic || version.Number == m.Current() || unused < k.upkeep.KeepFor
		})
	}
	if len(expired(&m)) == 0 {
		return nil
	}
	var heldStudents bool
	err := k.editModel(ctx, k.name, func(e *store.ModelEdit) error {
		for _, version := range expired(&e.Model) {
			e.Remove(version.Number)
			auditVersion(e, theServer, "prune-version", version.Number)
			heldStudents = heldStudents || version.HoldsStudents
		}
		return nil
	})
	if err == nil && heldStudents {
		k.compactLater(ctx, theServer)
	}
	return err
}
