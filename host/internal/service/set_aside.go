package service

import (
	"context"
	"errors"
	"slices"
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
	s.stopKeeper(name)
	s.reads.forget(name, everyone)
	s.livesOf(name, func(*live) bool { return true })
}

// setAsideName returns the name for the model of a dataset that was deleted at some time.
func setAsideName(name string, deleted time.Time) string {
	const longestName = 64
	suffix := ".deleted-" + deleted.UTC().Format("20060102-150405.000")
	return name[:min(len(name), longestName-len(suffix))] + suffix
}

// setAside moves the versions that a model had when its dataset was deleted to a name of their own.
// They are copied before they are removed, so it can be done again if the server stops in between.
func (s *Service) setAside(ctx context.Context, name string, deleted time.Time) error {
	m, err := s.store.Model(ctx, name)
	if err != nil {
		return err
	}
	aside := store.Model{Name: setAsideName(name, deleted), LastNumber: m.LastNumber}
	for _, version := range m.Versions {
		if version.Created.Before(deleted) && (version.Dataset == "" || version.Dataset == name) {
			version.Name = aside.Name
			aside.Versions = append(aside.Versions, version)
		}
	}
	if len(aside.Versions) == 0 {
		return s.peers.CatchUp(ctx) // Another server may just have moved them.
	}
	aside.Served = slices.DeleteFunc(slices.Clone(m.Served), func(number int) bool { return aside.Find(number) == nil })
	serveLastIfNone(&aside)
	if err := s.endGrantsToModel(ctx, name, deleted); err != nil {
		return err
	}
	err = s.editModel(ctx, aside.Name, func(e *store.ModelEdit) error {
		e.Model = aside
		return nil
	})
	if err != nil {
		return err
	}
	err = s.editModel(ctx, name, func(e *store.ModelEdit) error {
		for _, version := range aside.Versions {
			e.Remove(version.Number)
		}
		serveLastIfNone(&e.Model)
		event := store.Event{Key: server.ID, Action: "set-model-aside", Model: name, Detail: aside.Name}
		e.Events = append(e.Events, event)
		return nil
	})
	if err != nil {
		return err
	}
	s.logger.Info("the model of a deleted dataset has a new name", "model", name, "name", aside.Name)
	return s.reloadModels(ctx, name, aside.Name)
}

func serveLastIfNone(m *store.Model) {
	if len(m.Served) == 0 && len(m.Versions) > 0 {
		m.Served = []int{m.Versions[len(m.Versions)-1].Number}
	}
}

// endGrantsToModel takes a model's name out of the keys that had it before its dataset was deleted.
func (s *Service) endGrantsToModel(ctx context.Context, name string, deleted time.Time) error {
	if err := s.keys.CatchUp(ctx); err != nil {
		return err
	}
	for _, key := range s.keys.List() {
		// A key that names the dataset has been given the new one, since the deletion took the old one out.
		if key.Created.After(deleted) || !slices.Contains(key.Models, name) || slices.Contains(key.Datasets, name) {
			continue
		}
		if err := s.takeOutOfKey(ctx, server, key.ID, name); err != nil {
			return err
		}
	}
	return nil
}
