package service

import (
	"context"
	"errors"
	"time"

	"cogdiag/host/internal/message"
	"cogdiag/host/internal/peers"
	"cogdiag/host/internal/wait"
)

// This file keeps what a service has in memory in step with what other servers do to the store.

// What one server tells the others, beside what the store stamps by itself.
const (
	// interruptions stops the automatic training of the model that it names.
	interruptions peers.Topic = "interruptions"
	// readsWanted has every server store who has read students.
	readsWanted peers.Topic = "reads"
)

// followPeers starts to hear of changes. It comes before anything is read, so that none is missed in between.
func (s *Service) followPeers(ctx context.Context) error {
	for topic, handle := range map[peers.Topic]func(name string){
		peers.Models:   s.modelChangedElsewhere,
		peers.Datasets: s.datasetChangedElsewhere,
		peers.Banks:    s.bankChangedElsewhere,
		peers.Edits:    s.answersChanged,
		peers.Erasures: s.erasedElsewhere,
		peers.Eras:     func(string) { s.eraChanged() },
		interruptions:  s.interruptOwnKeeper,
		readsWanted:    func(string) { signal(s.reads.wanted) },
	} {
		cancel, err := s.peers.On(ctx, topic, func(_ context.Context, name string) error {
			handle(name)
			return nil
		})
		if err != nil {
			return err
		}
		s.unfollow = append(s.unfollow, cancel)
	}
	return nil
}

// CatchUp takes in every change that other servers have made to the models so far.
func (s *Service) CatchUp(ctx context.Context) error {
	if err := s.peers.CatchUp(ctx); err != nil {
		return err
	}
	for name := range s.outdated.Range {
		if err := s.followModel(ctx, name.(string)); err != nil {
			return err
		}
	}
	return nil
}

// tellPeers follows a change that stands even if this fails.
func (s *Service) tellPeers(ctx context.Context, topic peers.Topic, name string) {
	if err := s.peers.Signal(context.WithoutCancel(ctx), topic, name); err != nil {
		s.logger.Warn("the other servers could not be told of a change", "topic", topic, "error", err)
	}
}

func (s *Service) modelChangedElsewhere(name string) {
	s.outdated.Store(name, new(outdatedMark))
	s.untilDone("a model could not be read again", func(ctx context.Context) error {
		s.wakeKeeper(name) // It may have been unpinned.
		return s.followModel(ctx, name)
	})
}

// datasetChangedElsewhere follows the making, replacing or deleting of a dataset.
func (s *Service) datasetChangedElsewhere(name string) {
	s.doubtAdoption(name)
	s.untilDone("a dataset is not looked after", func(ctx context.Context) error {
		if err := s.readopt(ctx, name); !errors.Is(err, message.ErrNotFound) {
			return err
		}
		// The server that deleted it may have died before it was done.
		return s.peers.Exclusively(ctx, namesLock, func(ctx context.Context) error {
			if _, err := s.Bank(ctx, theServer, name); !errors.Is(err, message.ErrNotFound) {
				return err
			}
			return s.endAccessToDataset(ctx, theServer, name)
		})
	})
}

func (s *Service) erasedElsewhere(name string) {
	s.interruptOwnKeeper(name)
	signal(s.reads.wanted) // That drops the reads of the student before somebody else can get their id.
	s.inGoroutine(func() { s.dropViews(name) })
}

// eraChanged drops all that was worked out from the store, which may have gone back in time. It goes by what this
// server has in memory, since what it stored just before the loss may be gone before any stamp has told of it.
func (s *Service) eraChanged() {
	s.preparations.renewed.Clear()
	for _, served := range s.opened() {
		served.viewCaches.Clear()
		served.forTeachers.Clear()
		served.respondents.Store(nil)
		s.modelChangedElsewhere(served.Name)
	}
	for name := range s.adopted.Range {
		s.interruptOwnKeeper(name.(string))
		s.datasetChangedElsewhere(name.(string))
	}
}

// inGoroutine starts work that [Service.Close] waits for, unless that has been called.
func (s *Service) inGoroutine(work func()) {
	s.starting.Lock()
	defer s.starting.Unlock()
	if s.lifetime.Err() == nil {
		s.background.Go(work)
	}
}

// untilDone works in the background, and tries again for as long as the database is away.
func (s *Service) untilDone(failure string, work func(context.Context) error) {
	s.inGoroutine(func() {
		err := work(s.lifetime)
		for peers.IsAway(err) && wait.For(s.lifetime, time.Second) {
			err = work(s.lifetime)
		}
		if err != nil && s.lifetime.Err() == nil {
			s.logger.Error(failure, "error", err)
		}
	})
}

// regularly calls work after each pause, unless this server runs no jobs or another is at that work just then.
// Every server has its own clock, so work must find out from the store what is due.
func (s *Service) regularly(name string, pause time.Duration, work func(context.Context) error) {
	if !s.runsJobs {
		return
	}
	s.inGoroutine(func() {
		wait.Repeat(s.lifetime, pause, func() {
			err := s.peers.UnlessHeld(s.lifetime, "regularly/"+name, work)
			if err != nil && !errors.Is(err, peers.ErrHeld) && s.lifetime.Err() == nil {
				s.logger.Error("regular work failed, and will be tried again", "work", name, "error", err)
			}
		})
	})
}
