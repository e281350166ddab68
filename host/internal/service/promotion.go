package service

import (
	"context"
	"slices"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
)

// Promote serves a version from now on, and pins it. Requests under way finish on the one before.
func (s *Service) Promote(ctx context.Context, who auth.Identity, name string, number int) (*Served, error) {
	s.promoting.Lock()
	defer s.promoting.Unlock()
	return s.switchTo(ctx, name, number, func(e *store.ModelEdit) error {
		promote(e, who, number, true)
		return nil
	})
}

func promote(e *store.ModelEdit, who auth.Identity, number int, pin bool) {
	if number != e.Current() {
		handOver(&e.Model, number)
		e.Served = append(e.Served, number)
		auditVersion(e, who, "promote-version", number)
	}
	setPin(e, who, pin)
}

// handOver notes the moment at which a version takes the place of the current one.
func handOver(m *store.Model, number int) {
	now := time.Now().UTC()
	if current := m.Find(m.Current()); current != nil {
		current.ServedUntil = now
	}
	next := m.Find(number)
	next.ServedSince, next.ServedUntil = now, time.Time{}
}

func setPin(e *store.ModelEdit, who auth.Identity, pin bool) {
	current := e.Find(e.Current())
	if pin && current.Unpinned {
		auditVersion(e, who, "pin-version", current.Number)
	}
	current.Unpinned = !pin
}

// RollBack returns to the version that was served before the current one, and pins it.
func (s *Service) RollBack(ctx context.Context, who auth.Identity, name string) (*Served, error) {
	s.promoting.Lock()
	defer s.promoting.Unlock()
	m, err := s.store.Model(ctx, name)
	switch {
	case err != nil:
		return nil, err
	case len(m.Served) == 0:
		return nil, store.NoModel(name)
	case len(m.Served) == 1:
		return nil, message.Conflict("no_earlier_version",
			"model {model:q} has no earlier version to return to; promote one by its number", name)
	}
	earlier := m.Served[:len(m.Served)-1]
	number := earlier[len(earlier)-1]
	return s.switchTo(ctx, name, number, func(e *store.ModelEdit) error {
		if !slices.Equal(e.Served, m.Served) {
			return errModelChanged
		}
		handOver(&e.Model, number)
		e.Served = earlier
		auditVersion(e, who, "roll-back", number)
		setPin(e, who, true)
		return nil
	})
}

var errModelChanged = message.Conflict("model_changed_meanwhile",
	"somebody else changed the model at the same moment; look at its versions, and try again")

// switchTo serves a version, once it has opened and the change has been stored. The caller holds promoting.
func (s *Service) switchTo(
	ctx context.Context, name string, number int, change func(*store.ModelEdit) error,
) (*Served, error) {
	served, err := s.stored(ctx, name, number)
	if err != nil {
		return nil, err
	}
	if _, err := served.open(ctx); err != nil {
		return nil, message.Conflict("version_not_served", "the version cannot be served: {cause}", err)
	}
	err = s.store.EditModel(ctx, name, func(e *store.ModelEdit) error {
		version, err := e.Version(number)
		if err != nil {
			return err
		}
		if version.Checksum != served.checksum {
			return errModelChanged
		}
		if err := change(e); err != nil {
			return err
		}
		served.since = e.Find(number).ServedSince
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.serve(served)
	return served, nil
}

// Pin keeps the current version in use, or lets automatic training replace it again.
func (s *Service) Pin(ctx context.Context, who auth.Identity, name string, pin bool) (*Served, error) {
	err := s.editModel(ctx, name, func(e *store.ModelEdit) error {
		if len(e.Versions) == 0 {
			return store.NoModel(name)
		}
		if e.Pinned() && !pin {
			auditVersion(e, who, "unpin-version", e.Current())
		}
		setPin(e, who, pin)
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.wakeKeeper(name)
	return s.Model(ctx, who, name, 0)
}
