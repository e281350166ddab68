// Package service is what the routes call: the named models of a server, and the questions put to them.
//
// It knows nothing of HTTP. With a store, models and their version numbers outlast the process; without one,
// a model lasts as long as the process and is version 1. Errors carry an [sdk.Code], or wrap [ErrNotFound].
package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"cogdiag/host/internal/model"
	"cogdiag/host/internal/store"
	"cogdiag/sdk"
)

// ErrNotFound is wrapped by the error for a name that nothing has.
var ErrNotFound = errors.New("not found")

var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// Service is safe for concurrent use.
type Service struct {
	rt    model.Runtime
	store *store.Store

	mu     sync.RWMutex
	models map[string]*Served
}

// Served is the current version of a named model.
type Served struct {
	Name    string
	Version int
	Model   *model.Model

	rt       model.Runtime
	opening  sync.Mutex
	snapshot atomic.Pointer[model.Snapshot]
}

// New returns a service with no models. kept may be nil.
func New(rt model.Runtime, kept *store.Store) *Service {
	return &Service{rt: rt, store: kept, models: map[string]*Served{}}
}

// CheckName refuses a name that a model cannot have.
func CheckName(name string) error {
	if !validName.MatchString(name) {
		return sdk.Invalid("name", "%q cannot name a model; use up to 64 letters, digits, dots, hyphens and underscores, "+
			"starting with a letter or digit", name)
	}
	return nil
}

// Load makes m the current version of name, once it is known to open. The same model again makes no new version.
func (s *Service) Load(ctx context.Context, name string, m *model.Model) error {
	if err := CheckName(name); err != nil {
		return err
	}
	served := &Served{Name: name, Version: 1, Model: m, rt: s.rt}
	if _, err := served.open(ctx); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.store != nil {
		version, err := s.store.AddModel(name, m.Encode())
		if err != nil {
			return err
		}
		served.Version = version.Number
	}
	s.models[name] = served
	return nil
}

// Restore serves the stored models that have not been loaded. Each opens at its first use, so that a missing plugin
// fails only the requests that need it.
func (s *Service) Restore() error {
	if s.store == nil {
		return nil
	}
	versions, err := s.store.Models()
	if err != nil {
		return fmt.Errorf("reading the stored models: %w", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, version := range versions {
		if _, loaded := s.models[version.Name]; loaded {
			continue
		}
		file, err := s.store.ModelFile(version)
		if err != nil {
			return err
		}
		m, err := model.Decode(file)
		if err != nil {
			return fmt.Errorf("stored model %s: %w", version.Name, err)
		}
		s.models[version.Name] = &Served{Name: version.Name, Version: version.Number, Model: m, rt: s.rt}
	}
	return nil
}

// Models returns every model, in order of name.
func (s *Service) Models() []*Served {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.SortedFunc(maps.Values(s.models), func(a, b *Served) int { return strings.Compare(a.Name, b.Name) })
}

// Model finds a model by name.
func (s *Service) Model(name string) (*Served, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	served, ok := s.models[name]
	if !ok {
		return nil, fmt.Errorf("model %q was %w", name, ErrNotFound)
	}
	return served, nil
}

// open returns the model's snapshot. A failure is not remembered, so installing a missing plugin cures it.
func (m *Served) open(ctx context.Context) (*model.Snapshot, error) {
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
		return nil, sdk.Unavailable("model %s cannot be opened: %v", m.Name, err)
	}
	m.snapshot.Store(snapshot)
	return snapshot, nil
}
