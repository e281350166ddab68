package api

import (
	"context"
	"io"
	"net/http"
	"strconv"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/service"
)

// KeyList is every key, oldest first.
type KeyList struct {
	Keys []auth.Key `json:"keys"`
}

// IssuedKey is a new key.
type IssuedKey struct {
	auth.Key
	Secret string `json:"secret,omitempty" doc:"What to send as the bearer token. It is never shown again. An account has none."`
}

// EventPage is some of the audit trail.
type EventPage struct {
	Next   string               `json:"next,omitempty" doc:"Send this as after to get the next page. The last page has none."`
	Events []service.AuditEvent `json:"events"`
}

// ReaderList is who has been shown a student, the latest first.
type ReaderList struct {
	Readers []service.StudentReader `json:"readers"`
}

type keyPath struct {
	Key string `path:"key" doc:"The key's id, which is not its secret."`
}

type auditInput struct {
	After int    `query:"after" minimum:"0" maximum:"9007199254740991" doc:"Only the events that follow the one with this id."`
	Order string `query:"order" enum:"oldest,newest" default:"oldest" doc:"Which come first."`
	Limit int    `query:"limit" default:"100" minimum:"1" maximum:"10000"`
}

func (s *server) addAdministration() {
	r := s.section("Administration").unlimited()
	add(r, auth.Admin, "GET /v1/keys", "list-keys", "List the keys",
		func(ctx context.Context, _, _ *none) (list KeyList, err error) {
			list.Keys, err = s.service.Keys(ctx)
			return list, err
		})
	add(r.answering(http.StatusCreated), auth.Admin, "POST /v1/keys", "issue-key", "Issue a key",
		func(ctx context.Context, _ *none, grant *auth.Grant) (issued IssuedKey, err error) {
			issued.Key, issued.Secret, err = s.service.IssueKey(ctx, identityOf(ctx), *grant)
			return issued, err
		})
	add(r, auth.Admin, "PATCH /v1/keys/{key}", "edit-key", "Change what a key may do, or when it expires",
		func(ctx context.Context, path *keyPath, change *service.KeyChange) (auth.Key, error) {
			return s.service.EditKey(ctx, identityOf(ctx), path.Key, *change)
		})
	add(r, auth.Admin, "DELETE /v1/keys/{key}", "revoke-key", "Revoke a key, and cancel its jobs",
		func(ctx context.Context, path *keyPath, _ *none) (none, error) {
			return none{}, s.service.RevokeKey(ctx, identityOf(ctx), path.Key)
		})
	add(r, auth.Admin, "GET /v1/audit", "list-events", "Read the audit trail",
		func(ctx context.Context, in *auditInput, _ *none) (EventPage, error) {
			events, more, err := s.service.Events(ctx, in.After, in.Limit, in.Order == "newest")
			page := EventPage{Events: events}
			if more {
				page.Next = strconv.Itoa(events[len(events)-1].ID)
			}
			return page, err
		})
	add(r, auth.Admin, "GET /v1/datasets/{dataset}/students/{student}/readers", "list-readers",
		"List who has been shown a student",
		func(ctx context.Context, path *StudentPath, _ *none) (list ReaderList, err error) {
			list.Readers, err = s.service.Readers(ctx, identityOf(ctx), path.Dataset, path.Student)
			return list, err
		})
	add(r.inBulk().giving("application/gzip"), auth.Admin, "GET /v1/backup", "back-up",
		"Download a backup of the running store",
		func(ctx context.Context, _, _ *none) (file, error) {
			write := func(out io.Writer) error { return s.service.Backup(ctx, identityOf(ctx), out) }
			return file{name: "cogdiag.backup", write: write}, nil
		})
	add(r.answering(http.StatusAccepted), auth.Admin, "POST /v1/compactions", "compact",
		"Queue a compaction of the store",
		func(ctx context.Context, _, _ *none) (jobs.Job, error) {
			return s.service.Compact(ctx, identityOf(ctx))
		})
}
