package service

import (
	"context"
	"maps"
	"slices"
	"strings"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/peers"
	"cogdiag/host/internal/store"
	"cogdiag/sdk"
)

// mostEarlierOpen is how many versions stay open besides the current ones. The longest unused is closed first.
const mostEarlierOpen = 8

// unusableVersion returns the number of a model's current version if that cannot answer until somebody acts, as when
// its plugin has changed or gone, and otherwise 0. A plugin that has only crashed is restarted, and does not count.
func (s *Service) unusableVersion(ctx context.Context, name string) int {
	served, err := s.Model(ctx, auth.Operator, name, 0)
	if err != nil {
		return 0
	}
	snapshot, err := served.load(ctx)
	if err == nil {
		err = snapshot.Probe(ctx)
	}
	if err == nil || ctx.Err() != nil || sdk.CodeOf(err) == sdk.CodeUnavailable {
		return 0
	}
	return served.Version
}

// openNewModels opens, in the background, the served versions that it has not tried before.
func (s *Service) openNewModels() {
	untried := slices.DeleteFunc(s.served(), func(m *Served) bool { return m.isTried.Swap(true) })
	if len(untried) == 0 {
		return
	}
	s.inGoroutine(func() {
		for _, served := range untried {
			if _, err := served.open(s.lifetime); err != nil && s.lifetime.Err() == nil {
				s.logger.Error("a served model cannot answer", "model", served.Name, "error", err)
			}
		}
	})
}

// outdatedMark stands for one change to a model. It has a size so that each has an address of its own.
type outdatedMark struct{ _ byte }

// followModel reads a model again if another server may have changed it.
func (s *Service) followModel(ctx context.Context, name string) error {
	if _, isOutdated := s.outdated.Load(name); !isOutdated {
		return nil
	}
	if err := s.promoting.LockWithin(ctx); err != nil {
		return err
	}
	defer s.promoting.Unlock()
	mark, isOutdated := s.outdated.Load(name)
	if !isOutdated {
		return nil
	}
	if err := s.reloadModel(ctx, name); err != nil {
		return err
	}
	s.outdated.CompareAndDelete(name, mark)
	return nil
}

func (s *Service) reloadModels(ctx context.Context, names ...string) error {
	s.promoting.Lock()
	defer s.promoting.Unlock()
	for _, name := range names {
		if err := s.reloadModel(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

// reloadModel serves a model's current version, and closes those that it no longer has. The caller holds promoting.
//
// The version opens at its first use, so that a missing plugin fails only the requests that need it. A damaged one is
// left out, so that the server can start and be given another.
func (s *Service) reloadModel(ctx context.Context, name string) error {
	m, err := s.store.Model(ctx, name)
	if err != nil {
		return err
	}
	defer s.closeRemoved(&m)
	version := m.Find(m.Current())
	if version == nil {
		return nil
	}
	if current := s.current(name); current != nil && current.checksum == version.Checksum {
		same := s.newServed(*version, current.Model)
		same.snapshot.Store(current.snapshot.Load())
		s.serve(same)
		return nil
	}
	served, err := s.decode(ctx, *version)
	switch {
	case err == nil:
		s.serve(served)
	case peers.IsAway(err) || ctx.Err() != nil:
		return err
	default:
		s.logger.Error("a stored model is not served", "model", name, "error", err)
		s.mu.Lock()
		delete(s.models, name)
		s.mu.Unlock()
	}
	return nil
}

// current returns the version that is served under a name, or nil.
func (s *Service) current(name string) *Served {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.models[name]
}

func (s *Service) stored(ctx context.Context, name string, number int) (*Served, error) {
	version, err := s.storedVersion(ctx, name, number)
	if err != nil {
		return nil, err
	}
	return s.decode(ctx, version)
}

func (s *Service) decode(ctx context.Context, version store.Version) (*Served, error) {
	file, err := s.modelFile(ctx, version)
	if err != nil {
		return nil, err
	}
	m, err := model.Decode(file)
	return s.newServed(version, m), err
}

// serve makes a version the current one. The caller holds promoting.
func (s *Service) serve(served *Served) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if current := s.models[served.Name]; current != nil && current.isSameAs(served) {
		return
	}
	s.models[served.Name] = served
	s.prepareResults(served.Name)
	if k := s.keepers[served.Name]; k != nil {
		signal(k.wake)
	}
}

// closeRemoved closes the versions that a model no longer has. The caller holds promoting.
func (s *Service) closeRemoved(m *store.Model) {
	s.mu.Lock()
	defer s.mu.Unlock()
	isRemoved := func(served *Served) bool {
		stored := m.Find(served.Version)
		return served.Name == m.Name && (stored == nil || stored.Checksum != served.checksum)
	}
	s.earlier = slices.DeleteFunc(s.earlier, isRemoved)
	if current := s.models[m.Name]; current != nil && isRemoved(current) {
		delete(s.models, m.Name)
	}
}

func (s *Service) served() []*Served {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.SortedFunc(maps.Values(s.models), func(a, b *Served) int { return strings.Compare(a.Name, b.Name) })
}

// opened returns every open version, current or not.
func (s *Service) opened() []*Served {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.AppendSeq(slices.Clone(s.earlier), maps.Values(s.models))
}

// Models returns the current version of each model, in order of name.
func (s *Service) Models(who auth.Identity) []*Served {
	return slices.DeleteFunc(s.served(), func(m *Served) bool { return who.CheckModel(m.Name) != nil })
}

// Model finds a version of a model. Version 0 is the current one.
func (s *Service) Model(ctx context.Context, who auth.Identity, name string, version int) (*Served, error) {
	if err := who.CheckModel(name); err != nil {
		return nil, err
	}
	served, err := s.freshCurrent(ctx, name)
	switch {
	case err != nil:
		return nil, err
	case served != nil && (version == 0 || version == served.Version):
		return served, nil
	case version == 0 || s.store == nil:
		return nil, store.NoModel(name)
	default:
		return s.earlierVersion(ctx, name, version)
	}
}

// freshCurrent is [Service.current], after what other servers did up to a second ago. Before it says that there is no
// such model it looks again, since one of them may have stored it this moment.
func (s *Service) freshCurrent(ctx context.Context, name string) (*Served, error) {
	refresh := s.peers.Fresh
	if s.current(name) == nil {
		refresh = s.peers.CatchUp
	}
	if err := refresh(ctx); err != nil {
		return nil, err
	}
	err := s.followModel(ctx, name)
	return s.current(name), err
}

// earlierVersion finds a version that is not the current one, and keeps it open.
func (s *Service) earlierVersion(ctx context.Context, name string, number int) (*Served, error) {
	if served := s.reuse(name, number); served != nil {
		return served, nil
	}
	s.promoting.Lock() // So that it is not deleted between being read and being kept.
	defer s.promoting.Unlock()
	if served := s.reuse(name, number); served != nil {
		return served, nil
	}
	served, err := s.stored(ctx, name, number)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.earlier = append(s.earlier, served)
	s.earlier = slices.Delete(s.earlier, 0, max(0, len(s.earlier)-mostEarlierOpen))
	return served, nil
}

// reuse returns an earlier version if it is open, and marks it as the last one used.
func (s *Service) reuse(name string, number int) *Served {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.earlier, func(m *Served) bool { return m.Name == name && m.Version == number })
	if i < 0 {
		return nil
	}
	served := s.earlier[i]
	s.earlier = append(slices.Delete(s.earlier, i, i+1), served)
	return served
}
