package auth

import (
	"context"
	"slices"

	"cogdiag/host/internal/items"
)

// OpenSession describes a session that carries its own grant. No change to a key ends such a one.
type OpenSession struct {
	Origin
	Grant Grant
	key   string
}

// OpenSessions is those that were open at one moment.
type OpenSessions struct {
	store items.Store
	all   []OpenSession
}

// CourseKey is an [Origin]'s name for a platform's course.
func CourseKey(source, course string) string { return source + " " + course }

// MemberKey stands for a platform's user in an [Origin], and wherever else they need only be recognised.
func MemberKey(user string) string { return tagOf(user) }

// SessionsFrom returns the sessions that have a course as their origin. It reads no others.
func SessionsFrom(ctx context.Context, store items.Store, course string) (OpenSessions, error) {
	return listSessions(ctx, store, tagOf(course))
}

func listSessions(ctx context.Context, store items.Store, prefix string) (OpenSessions, error) {
	open := OpenSessions{store: store}
	stored, err := readSessions(ctx, store, prefix)
	if err != nil {
		return open, err
	}
	for _, one := range stored {
		if one.Grant != nil {
			open.all = append(open.all, OpenSession{Origin: one.Origin, Grant: *one.Grant, key: one.key})
		}
	}
	return open, nil
}

// Has reports whether one of the sessions is a member's.
func (o OpenSessions) Has(member string) bool {
	return slices.ContainsFunc(o.all, func(one OpenSession) bool { return one.Member == member })
}

// End ends the sessions that are picked, on every server.
func (o OpenSessions) End(ctx context.Context, picks func(OpenSession) bool) error {
	var keys []string
	for _, one := range o.all {
		if picks(one) {
			keys = append(keys, one.key)
		}
	}
	if len(keys) == 0 {
		return nil
	}
	return o.store.RemoveItems(ctx, sessionKind, keys)
}

// EndAll ends the sessions that were begun on the word of vouchedBy.
func (s *Sessions) EndAll(ctx context.Context, vouchedBy string) error {
	return endSessions(ctx, s.store, func(open OpenSession) bool { return open.VouchedBy == vouchedBy })
}

// EndSessionsWhose ends each session that carries its own grant, if that is picked. It is for when what a grant names
// is deleted, since something else may take the name.
func EndSessionsWhose(ctx context.Context, store items.Store, picks func(Grant) bool) error {
	return endSessions(ctx, store, func(open OpenSession) bool { return picks(open.Grant) })
}

func endSessions(ctx context.Context, store items.Store, picks func(OpenSession) bool) error {
	open, err := listSessions(ctx, store, "")
	if err != nil {
		return err
	}
	return open.End(ctx, picks)
}
