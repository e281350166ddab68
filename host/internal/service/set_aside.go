package service

import (
	"context"
	"slices"
	"time"

	"cogdiag/host/internal/store"
)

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
		event := store.Event{Key: theServer.ID, Action: "set-model-aside", Model: name, Detail: aside.Name}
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
		if err := s.takeOutOfKey(ctx, theServer, key.ID, name); err != nil {
			return err
		}
	}
	return nil
}
