package service

import (
	"context"
	"sync"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/items"
	"cogdiag/host/internal/lock"
	"cogdiag/host/internal/wait"
)

// A start, a new model or a new bank leaves a server with no results. If someone has lately asked about a large dataset
// as a whole, its results are then worked out before anyone asks again.

const (
	// wholeSchool is the number of students from which working out everyone's results keeps a page waiting.
	wholeSchool = 2000
	// interestKind is the kind of the item that says, under a dataset's name, that its results are to be prepared.
	interestKind = "interest"
	// lastingInterest is how long that item lasts, and interestRenewal how often further questions write it again.
	lastingInterest, interestRenewal = 7 * 24 * time.Hour, time.Hour
	// preparingPause lets a run of edits end first.
	preparingPause = 2 * time.Second
	// preparedAtOnce bounds the students for whose results a question about one class may have to wait.
	preparedAtOnce = 1000
)

// preparations is the state of this work on one server. Its maps go by a dataset's name.
type preparations struct {
	// renewed has the time at which the interest in a dataset was last written.
	renewed sync.Map
	// queued has the datasets whose preparation has yet to begin.
	queued sync.Map
	turn   lock.Mutex
}

// noteInterest follows a question about some students. The store keeps the interest, so that it outlasts a restart and
// holds for every server.
func (s *Service) noteInterest(who auth.Identity, q Question, students int) {
	isUsual := !who.Teacher() && q.Version == 0 && (q.Model == "" || q.Model == q.Dataset) && q.scope().IsWhole()
	if !isUsual || students < wholeSchool {
		return
	}
	now := time.Now()
	if last, ok := s.preparations.renewed.Load(q.Dataset); ok && now.Sub(last.(time.Time)) < interestRenewal {
		return
	}
	s.preparations.renewed.Store(q.Dataset, now)
	// The question does not wait for this write, which may be queued behind a long one.
	s.untilDone("the interest in a school's results is not stored", func(ctx context.Context) error {
		return s.storeInterest(ctx, q.Dataset)
	})
}

func (s *Service) storeInterest(ctx context.Context, name string) error {
	return items.Put(ctx, s.store, interestKind, name, true, time.Now().Add(lastingInterest))
}

// prepareResults follows a change of a dataset's bank, or the opening of the model of its name.
func (s *Service) prepareResults(name string) {
	if s.Stateless() {
		return
	}
	if _, isQueued := s.preparations.queued.LoadOrStore(name, true); isQueued {
		return
	}
	s.inGoroutine(func() {
		if !wait.For(s.lifetime, preparingPause) || s.preparations.turn.LockWithin(s.lifetime) != nil {
			return
		}
		defer s.preparations.turn.Unlock()
		s.preparations.queued.Delete(name)
		defer func() { // Nothing else stands between a fault here and the end of the process.
			if fault := recover(); fault != nil {
				s.logger.Error("results could not be prepared", "dataset", name, "fault", fault)
			}
		}()
		_ = s.prepareIfWanted(s.lifetime, name) // A failure is left to be met by whoever asks next.
	})
}

func (s *Service) prepareIfWanted(ctx context.Context, name string) error {
	_, isWanted, err := items.Get[bool](ctx, s.store, interestKind, name)
	if err != nil || !isWanted {
		return err
	}
	q := Question{Selection: Selection{Dataset: name, Limit: preparedAtOnce}}
	for {
		err := s.inBackground(ctx, func(ctx context.Context) error {
			loaded, err := s.loadResults(ctx, auth.Operator, q, diagnosed)
			q.After = loaded.Page.Next
			return err
		})
		if err != nil || q.After == "" {
			return err
		}
	}
}
