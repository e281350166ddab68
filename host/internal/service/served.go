package service

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"cogdiag/host/internal/lock"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/store"
)

// Served is an open version of a named model.
type Served struct {
	Name    string
	Version int
	Model   *model.Model

	// checksum is that of its file. A number may be used again after its model has been deleted.
	checksum string
	// dataset is what this server trained it on, if anything, and seen is how far that had come.
	dataset string
	seen    store.Checkpoint
	// since is when it became the current version.
	since     time.Time
	isStandIn bool

	rt       model.Runtime
	store    store.Store
	opening  sync.Mutex
	snapshot atomic.Pointer[model.Snapshot]
	// isTried is set once [Service.openNewModels] has taken it up.
	isTried atomic.Bool
	// viewCaches maps a viewKey to its *viewCache, and forTeachers maps a groupsKey to its teachersSnapshot.
	viewCaches, forTeachers sync.Map
	// respondents says how many students each exercise was fitted to. Whoever may have to count them holds counting.
	counting    lock.Mutex
	respondents atomic.Pointer[map[string]int]
}

func (s *Service) newServed(version store.Version, m *model.Model) *Served {
	return &Served{
		Name: version.Name, Version: version.Number, Model: m, rt: s.rt, store: s.store,
		checksum: version.Checksum, dataset: version.Dataset, seen: version.Seen,
		since: version.ServedSince, isStandIn: version.Reason == store.StandIn,
	}
}

// isSameAs reports whether two open versions would give the same answers.
func (m *Served) isSameAs(other *Served) bool {
	return m.Version == other.Version && m.checksum == other.checksum && m.since.Equal(other.since) &&
		m.isStandIn == other.isStandIn && m.seen.LastResponse == other.seen.LastResponse
}

// isFor reports whether the version was trained on a dataset or, if it came from elsewhere, is named like it.
func (m *Served) isFor(dataset string) bool { return cmp.Or(m.dataset, m.Name) == dataset }

// open returns the model's snapshot. A failure is not remembered, so installing a missing plugin cures it.
func (m *Served) open(ctx context.Context) (*model.Snapshot, error) {
	snapshot, err := m.load(ctx)
	if err == nil || errors.Is(err, message.ErrConflict) { // That the plugin has changed, whoever asks must be told.
		return snapshot, err
	}
	return nil, message.Unavailable("model_not_opened", "model {model} cannot be opened: {cause}", m.Name, err)
}

func (m *Served) load(ctx context.Context) (*model.Snapshot, error) {
	if snapshot := m.snapshot.Load(); snapshot != nil {
		return snapshot, nil
	}
	m.opening.Lock()
	defer m.opening.Unlock()
	if snapshot := m.snapshot.Load(); snapshot != nil {
		return snapshot, nil
	}
	snapshot, err := m.Model.Open(ctx, m.rt)
	if err != nil {
		return nil, err
	}
	m.snapshot.Store(snapshot)
	return snapshot, nil
}
