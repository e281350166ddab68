package service

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/store"
	"cogdiag/sdk"
)

// Served is a version of a named model.
type Served struct {
	Name    string
	Version int
	Model   *model.Model

	rt       model.Runtime
	opening  sync.Mutex
	snapshot atomic.Pointer[model.Snapshot]
	// lives maps the name of a dataset to its *live.
	lives sync.Map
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

// restore serves the current versions. Each opens at its first use, so that a missing plugin fails only the requests
// that need it. A damaged one is left out, so that the server can start and be given another.
func (s *Service) restore() error {
	versions, err := s.store.AllVersions()
	if err != nil {
		return fmt.Errorf("reading the stored models: %w", err)
	}
	for _, version := range versions {
		if !version.Current {
			continue
		}
		if served, err := s.stored(version.Name, version.Number); err != nil {
			s.logger.Error("a stored model is not served", "model", version.Name, "error", err)
		} else {
			s.serve(served)
		}
	}
	return nil
}

func (s *Service) stored(name string, number int) (*Served, error) {
	_, file, err := s.store.ModelFile(name, number)
	if err != nil {
		return nil, err
	}
	m, err := model.Decode(file)
	return &Served{Name: name, Version: number, Model: m, rt: s.rt}, err
}

func (s *Service) serve(served *Served) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.models[served.Name] = served
}

func (s *Service) served() []*Served {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.SortedFunc(maps.Values(s.models), func(a, b *Served) int { return strings.Compare(a.Name, b.Name) })
}

// Models returns the current version of each model, in order of name.
func (s *Service) Models(key auth.Key) []*Served {
	return slices.DeleteFunc(s.served(), func(m *Served) bool { return key.CheckModel(m.Name) != nil })
}

// Model finds a version of a model. Version 0 is the current one.
func (s *Service) Model(key auth.Key, name string, version int) (*Served, error) {
	if err := key.CheckModel(name); err != nil {
		return nil, err
	}
	s.mu.RLock()
	served, ok := s.models[name]
	s.mu.RUnlock()
	switch {
	case ok && (version == 0 || version == served.Version):
		return served, nil
	case version == 0 || s.store == nil:
		return nil, fmt.Errorf("model %q was %w; train it, or see GET /v1/models for the names", name, ErrNotFound)
	default:
		return s.stored(name, version)
	}
}

// ModelForStrangers finds the current version of a model, to score students whom a request names and describes.
func (s *Service) ModelForStrangers(key auth.Key, name string) (*Served, error) {
	served, err := s.Model(key, name, 0)
	if err == nil && key.Teacher() && served.Model.Card.HoldsStudents {
		return nil, fmt.Errorf("%w name students to a model that holds some; ask through the dataset", auth.ErrForbidden)
	}
	return served, err
}

// Load makes m the current version of name, unless it is the file that was loaded last.
func (s *Service) Load(ctx context.Context, name string, m *model.Model) error {
	_, err := s.addVersion(ctx, store.Operator, store.Version{Name: name, Source: store.Loaded}, m)
	return err
}

// Upload stores a model's file as a version.
func (s *Service) Upload(ctx context.Context, key auth.Key, name string, file []byte) (store.Version, error) {
	m, err := model.Decode(file)
	if err != nil {
		return store.Version{}, err
	}
	return s.addVersion(ctx, key.ID, store.Version{Name: name, Source: store.Uploaded}, m)
}

// addVersion stores m once it is known to work, and serves it if the store makes it current.
func (s *Service) addVersion(ctx context.Context, by string, version store.Version, m *model.Model) (store.Version, error) {
	if err := CheckName("name", version.Name); err != nil {
		return version, err
	}
	snapshot, err := m.Open(ctx, s.rt)
	if err == nil {
		err = snapshot.Probe(ctx)
	}
	if err != nil {
		return version, sdk.Invalid("", "model %s cannot be opened: %v", version.Name, err)
	}
	served := &Served{Name: version.Name, Version: 1, Model: m, rt: s.rt}
	served.snapshot.Store(snapshot)
	version.Digest, version.Kind, version.Holds, version.Current = m.Digest(), m.Card.Model, m.Card.HoldsStudents, s.store == nil
	s.promoting.Lock()
	defer s.promoting.Unlock()
	if s.store != nil {
		if version, err = s.store.AddVersion(by, version, m.Encode()); err != nil {
			return version, err
		}
		served.Version = version.Number
	}
	if version.Current {
		s.serve(served)
	}
	return version, nil
}

// Versions returns a model's versions, oldest first.
func (s *Service) Versions(name string) ([]store.Version, error) { return s.store.Versions(name) }

// Download returns a version's file.
func (s *Service) Download(key auth.Key, name string, number int) ([]byte, error) {
	_, file, err := s.store.ModelFile(name, number)
	if err != nil {
		return nil, err
	}
	return file, s.store.Record(store.Event{Key: key.ID, Action: "download-version", Model: name, Detail: fmt.Sprintf("version %d", number)})
}

// Promote serves a version from now on. Requests under way finish on the one before.
func (s *Service) Promote(ctx context.Context, key auth.Key, name string, number int) (*Served, error) {
	s.promoting.Lock()
	defer s.promoting.Unlock()
	return s.switchTo(ctx, name, number, func() error { return s.store.Promote(key.ID, name, number) })
}

// RollBack returns to the version that was served before the last promotion.
func (s *Service) RollBack(ctx context.Context, key auth.Key, name string) (*Served, error) {
	s.promoting.Lock()
	defer s.promoting.Unlock()
	number, err := s.store.Previous(name)
	if err != nil {
		return nil, err
	}
	return s.switchTo(ctx, name, number, func() error { return s.store.RollBack(key.ID, name) })
}

// switchTo serves a version, once it has opened and record has stored the change.
func (s *Service) switchTo(ctx context.Context, name string, number int, record func() error) (*Served, error) {
	served, err := s.stored(name, number)
	if err != nil {
		return nil, err
	}
	if _, err := served.open(ctx); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrConflict, err)
	}
	if err := record(); err != nil {
		return nil, err
	}
	s.serve(served)
	return served, nil
}

// DeleteVersion removes a version that is not being served.
func (s *Service) DeleteVersion(key auth.Key, name string, number int) error {
	s.promoting.Lock()
	defer s.promoting.Unlock()
	if err := s.store.DeleteVersion(key.ID, name, number); err != nil {
		return err
	}
	s.compactLater(key.ID)
	return nil
}

// DeleteModel removes a model with all its versions.
func (s *Service) DeleteModel(key auth.Key, name string) error {
	s.promoting.Lock()
	defer s.promoting.Unlock()
	if err := s.store.DeleteModel(key.ID, name); err != nil {
		return err
	}
	s.mu.Lock()
	delete(s.models, name)
	s.mu.Unlock()
	s.compactLater(key.ID)
	return nil
}
