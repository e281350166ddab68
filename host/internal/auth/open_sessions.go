package auth

import (
	"context"

	"github.com/go-json-experiment/json"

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

// FromCourse returns the sessions that have a course as their origin. It reads no others.
func (s *Sessions) FromCourse(ctx context.Context, course string) (OpenSessions, error) {
	return listSessions(ctx, s.store, tagOf(course))
}

func listSessions(ctx context.Context, store items.Store, prefix string) (OpenSessions, error) {
	open := OpenSessions{store: store}
	stored, err := store.Items(ctx, sessionKind, prefix)
	if err != nil {
		return open, err
	}
	for _, item := range stored {
		var one session
		if err := json.Unmarshal(item.Value, &one); err != nil {
			return open, err
		}
		if one.Grant != nil {
			open.all = append(open.all, OpenSession{Origin: one.Origin, Grant: *one.Grant, key: item.Key})
		}
	}
	return open, nil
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
