package service

import (
	"context"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/items"
	"cogdiag/host/internal/store"
)

// launcherKind is the items that have the name of each teacher who has come from a platform, by the id of their
// identity. They have no key that would name them in the audit trail.
const launcherKind = "launcher"

// RecordLaunch adds to the audit trail that a teacher has come from a platform, and keeps their name for its readers.
func (s *Service) RecordLaunch(ctx context.Context, who auth.Identity, dataset, detail string) error {
	if err := s.store.PutItem(ctx, items.Item{Kind: launcherKind, Key: who.ID, Value: []byte(who.Name)}); err != nil {
		return err
	}
	return s.store.AddEvent(ctx, store.Event{Key: who.ID, Action: "launch", Dataset: dataset, Detail: detail})
}

// nameLaunchers gives each event of a teacher who came from a platform their name.
func (s *Service) nameLaunchers(ctx context.Context, events []AuditEvent) error {
	names := map[string]string{}
	for i, event := range events {
		if _, isKnown := names[event.Key]; !isKnown {
			name, err := s.store.Item(ctx, launcherKind, event.Key)
			if err != nil {
				return err
			}
			names[event.Key] = string(name)
		}
		events[i].Name = names[event.Key]
	}
	return nil
}
