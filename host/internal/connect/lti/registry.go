package lti

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/items"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
)

const platformKind = "lti-platform"

// Platforms returns those that are registered, oldest first.
func (t *Tool) Platforms(ctx context.Context) ([]Platform, error) {
	platforms, err := items.All[Platform](ctx, t.store, platformKind, "")
	slices.SortFunc(platforms, func(a, b Platform) int { return a.Created.Compare(b.Created) })
	return platforms, err
}

func (t *Tool) platform(ctx context.Context, id string) (Platform, error) {
	platform, found, err := items.Get[Platform](ctx, t.store, platformKind, id)
	if err == nil && !found {
		err = message.NotFound("lti_platform_not_found", "this platform is not registered here, or no longer")
	}
	return platform, err
}

// FrameOrigins returns the origins whose pages may frame the console.
func (t *Tool) FrameOrigins(ctx context.Context) ([]string, error) {
	platforms, err := t.Platforms(ctx)
	var origins []string
	for _, platform := range platforms {
		origins = append(origins, platform.origins()...)
	}
	return originsOf(origins...), err
}

// AddPlatform registers a platform by hand.
func (t *Tool) AddPlatform(ctx context.Context, who auth.Identity, given PlatformRegistration) (Platform, error) {
	if err := given.tidyTyped(); err != nil {
		return Platform{}, err
	}
	if err := t.makeDatasets(ctx, who, given); err != nil {
		return Platform{}, err
	}
	return t.addPlatform(ctx, who.ID, given)
}

// makeDatasets makes those of a registration's datasets that are missing. A launch never does, so that it cannot
// bring back one that was deleted.
func (t *Tool) makeDatasets(ctx context.Context, who auth.Identity, given PlatformRegistration) error {
	for _, name := range given.datasets() {
		if err := t.service.CreateDataset(ctx, who, name); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tool) addPlatform(ctx context.Context, by string, given PlatformRegistration) (Platform, error) {
	id := digest(given.Issuer, given.ClientID)
	platform := Platform{ID: id, PlatformRegistration: given, Created: time.Now().UTC()}
	item, err := items.Of(platformKind, platform.ID, platform, items.Never)
	if err != nil {
		return Platform{}, err
	}
	added, err := t.store.AddItem(ctx, item)
	if err != nil {
		return Platform{}, err
	}
	if !added {
		return Platform{}, message.Conflict("lti_platform_exists",
			"a platform with this issuer and client id is registered already; edit that one, or remove it first")
	}
	return platform, t.record(ctx, by, "add-platform", platform)
}

// EditPlatform replaces a registration. Its sessions end, since what let them in may be what was wrong.
func (t *Tool) EditPlatform(
	ctx context.Context, who auth.Identity, id string, given PlatformRegistration,
) (Platform, error) {
	platform, err := t.platform(ctx, id)
	if err != nil {
		return Platform{}, err
	}
	if err := given.tidyTyped(); err != nil {
		return Platform{}, err
	}
	if given.Issuer != platform.Issuer || given.ClientID != platform.ClientID {
		return Platform{}, message.Invalid("", "lti_platform_identity_fixed",
			"the issuer and the client id cannot change; add another platform, and remove this one")
	}
	if err := t.makeDatasets(ctx, who, given); err != nil {
		return Platform{}, err
	}
	platform.PlatformRegistration = given
	if err := items.Put(ctx, t.store, platformKind, id, platform, items.Never); err != nil {
		return Platform{}, err
	}
	if err := t.sessions.EndAll(ctx, voucher(id)); err != nil {
		return Platform{}, err
	}
	return platform, t.record(ctx, who.ID, "edit-platform", platform)
}

// RemovePlatform stops a platform's launches, and ends its sessions. Its students and their groups stay.
func (t *Tool) RemovePlatform(ctx context.Context, who auth.Identity, id string) error {
	// Once it has begun, it must not stop halfway because the administrator has left.
	ctx = context.WithoutCancel(ctx)
	platform, notFound := t.platform(ctx, id)
	if _, err := t.store.TakeItem(ctx, platformKind, id); err != nil {
		return err
	}
	// This is done even for a platform that has gone, so that a second try finishes what a failure left.
	if err := t.sessions.EndAll(ctx, voucher(id)); err != nil {
		return err
	}
	if err := t.forgetCourses(ctx, id); err != nil {
		return err
	}
	if notFound != nil {
		return notFound
	}
	return t.record(ctx, who.ID, "remove-platform", platform)
}

// voucher is what a platform's sessions know it by.
func voucher(platformID string) string { return "lti " + platformID }

func (t *Tool) record(ctx context.Context, by, action string, platform Platform) error {
	origins := strings.Join(platform.origins(), " ")
	detail := fmt.Sprintf("%q at %s, client %q", platform.Name, origins, platform.ClientID)
	return t.store.AddEvent(ctx, store.Event{Key: by, Action: action, Dataset: platform.Dataset, Detail: detail})
}
