package service

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
)

// adoption is what a server knew of a dataset when it took it up.
type adoption struct {
	// deleted is when a dataset of that name had last been deleted.
	created, deleted time.Time
	// isDoubted means that the name may since have gone to another dataset.
	isDoubted atomic.Bool
}

func (s *Service) adoptionOf(name string) *adoption {
	found, _ := s.adopted.Load(name)
	known, _ := found.(*adoption)
	return known
}

func (s *Service) doubtAdoption(name string) {
	if known := s.adoptionOf(name); known != nil {
		known.isDoubted.Store(true)
	}
}

func (s *Service) isAdopted(name string) bool {
	known := s.adoptionOf(name)
	return known != nil && !known.isDoubted.Load()
}

// namesLock is held while a name passes from one dataset to none, or from none to the next.
const namesLock = "dataset-names"

// adopt follows the first sight of a dataset: it makes sure that nothing of a deleted one of that name reaches it, and
// starts its upkeep.
func (s *Service) adopt(ctx context.Context, name string) error {
	if s.isAdopted(name) {
		return nil
	}
	return s.readopt(ctx, name)
}

// readopt is [Service.adopt], whatever is known of the dataset already.
func (s *Service) readopt(ctx context.Context, name string) error {
	if err := s.adopting.LockWithin(ctx); err != nil {
		return err
	}
	defer s.adopting.Unlock()
	now := &adoption{}
	err := s.store.Read(ctx, name, func(r store.Reader) error {
		now.created = r.Info().Created
		return nil
	})
	if errors.Is(err, message.ErrNotFound) && s.adoptionOf(name) != nil {
		s.forgetDataset(name)
	}
	if err != nil {
		return err
	}
	if now.deleted, err = s.store.DeletedAt(ctx, name); err != nil {
		return err
	}
	if known := s.adoptionOf(name); known != nil && !known.deleted.Equal(now.deleted) {
		s.forgetDataset(name)
	}
	if !now.deleted.IsZero() && !now.created.Before(now.deleted) {
		setAside := func(ctx context.Context) error { return s.setAside(ctx, name, now.deleted) }
		if err := s.peers.Exclusively(ctx, namesLock, setAside); err != nil {
			return err
		}
	}
	s.startKeeper(name)
	s.adopted.Store(name, now)
	return nil
}

// abandon follows the deletion of a dataset. Its model stays until the name is used again.
func (s *Service) abandon(name string) {
	s.adopting.Lock()
	defer s.adopting.Unlock()
	s.forgetDataset(name)
}

// forgetDataset drops what this server has in memory of a dataset. The caller holds adopting.
func (s *Service) forgetDataset(name string) {
	s.adopted.Delete(name)
	s.emails.Delete(name)
	s.stopKeeper(name)
	s.reads.forget(name, everyone)
	s.closeViews(name, func(*viewCache) bool { return true })
}
