package lti

import (
	"context"
	"sync"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/items"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
)

// NewKey describes the tool's signing key, once it has been replaced.
type NewKey struct {
	ID       string            `json:"id" doc:"The key's id in the tool's public key set."`
	Warnings []message.Message `json:"warnings,omitempty" doc:"One for each platform that did not accept the key."`
}

// ReplaceKey gives the tool a new signing key, and stops publishing the old one.
//
// The key that signs states stays, so launches that have begun can finish. It lets nobody in: anyone can get a state
// by beginning a login.
func (t *Tool) ReplaceKey(ctx context.Context, who auth.Identity) (NewKey, error) {
	// Once it has begun, it must not stop halfway because the administrator has left.
	ctx = context.WithoutCancel(ctx)
	platforms, err := t.Platforms(ctx)
	if err != nil {
		return NewKey{}, err
	}
	key, err := newSigningKey()
	if err != nil {
		return NewKey{}, err
	}
	if err := items.Put(ctx, t.store, keyKind, signingKeyName, key, items.Never); err != nil {
		return NewKey{}, err
	}
	event := store.Event{Key: who.ID, Action: "replace-tool-key", Detail: "the new key is " + key.KeyID}
	err = t.store.AddEvent(ctx, event)
	return NewKey{ID: key.KeyID, Warnings: t.showKey(ctx, platforms)}, err
}

// showKey asks each platform for an access token, only so that it reads the key set again. Moodle trusts the set that
// it has, with no limit of time, until a request is signed by a key that is not in it.
func (t *Tool) showKey(ctx context.Context, platforms []Platform) (warnings []message.Message) {
	failures := make([]error, len(platforms))
	var asking sync.WaitGroup
	for i, platform := range platforms {
		if platform.TokenURL != "" {
			asking.Go(func() { _, failures[i] = t.rosterToken(ctx, clientFor(platform.origins()), platform) })
		}
	}
	asking.Wait()
	for i, failure := range failures {
		if failure == nil {
			continue
		}
		t.logger.Warn("a platform did not accept the new key", "platform", platforms[i].ID, "error", failure)
		warnings = append(warnings, message.New("lti_new_key_not_accepted",
			"{platform} did not accept the new key, and may still trust the old one; "+
				"see the server's log, and replace the key again once that is mended", platforms[i].Name))
	}
	return warnings
}
