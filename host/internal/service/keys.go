package service

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/set"
	"cogdiag/host/internal/store"
)

// KeyChange edits a key. A field that is left out keeps its value.
type KeyChange struct {
	Name     *string    `json:"name,omitempty" maxLength:"200"`
	Role     *auth.Role `json:"role,omitempty" enum:"student,read,write,admin"`
	Datasets []string   `json:"datasets,omitzero" required:"false" doc:"All that it reaches. Unless models is given too, it then reaches the models of these names."`
	Models   []string   `json:"models,omitzero" required:"false"`
	Groups   []string   `json:"groups,omitzero" required:"false"`
	Student  *string    `json:"student,omitempty" doc:"For the role student: their id."`
	Expires  *string    `json:"expires,omitempty" doc:"An RFC 3339 time, or empty for never."`
}

// Keys returns every key, oldest first.
func (s *Service) Keys(ctx context.Context) ([]auth.Key, error) {
	err := s.keys.CatchUp(ctx)
	return s.keys.List(), err
}

// Describe returns an identity as a key is listed.
func (s *Service) Describe(who auth.Identity) auth.Key {
	if key, err := s.keys.Key(who.ID); err == nil {
		return key
	}
	return auth.Key{ID: who.ID, Grant: who.Grant}
}

// IssueKey makes a key, and returns its secret, which is never seen again.
func (s *Service) IssueKey(ctx context.Context, who auth.Identity, grant auth.Grant) (auth.Key, string, error) {
	grant.Deleted, grant.ByRule, grant.CanTag = nil, false, false
	grant.Account = strings.TrimSpace(grant.Account)
	if grant.Models == nil {
		grant.Models = grant.Datasets
	}
	if err := s.checkGrant(ctx, grant, auth.Grant{}); err != nil {
		return auth.Key{}, "", err
	}
	return s.keys.Issue(ctx, who.ID, grant)
}

// EditKey changes what a key may do. Its holder keeps the same secret.
func (s *Service) EditKey(ctx context.Context, who auth.Identity, id string, change KeyChange) (auth.Key, error) {
	return s.keys.Edit(ctx, who.ID, id, func(earlier auth.Grant) (auth.Grant, error) {
		grant, err := change.appliedTo(earlier)
		if err != nil {
			return grant, err
		}
		return grant, s.checkGrant(ctx, grant, earlier)
	})
}

func (c KeyChange) appliedTo(grant auth.Grant) (_ auth.Grant, err error) {
	grant.ByRule = false // An administrator's edit outlasts the next sign-in.
	overwrite(&grant.Name, c.Name)
	overwrite(&grant.Role, c.Role)
	if grant.Role != auth.Student {
		grant.Student = ""
	}
	overwrite(&grant.Student, c.Student)
	if c.Datasets != nil {
		grant.Datasets, grant.Models, grant.Deleted = c.Datasets, c.Datasets, nil
	}
	if c.Models != nil {
		grant.Models = c.Models
	}
	if c.Groups != nil {
		grant.Groups = c.Groups
	}
	switch {
	case c.Expires == nil:
	case *c.Expires == "":
		grant.Expires = time.Time{}
	default:
		if grant.Expires, err = time.Parse(time.RFC3339, *c.Expires); err != nil {
			return grant, message.Invalid("expires", "not_a_time",
				"{text:q} is not a time; write it as 2027-07-31T00:00:00Z", *c.Expires)
		}
	}
	return grant, nil
}

// checkGrant refuses a grant that names what is not there. A misspelt name would show nothing today, and might show
// somebody else's students tomorrow. What the earlier grant had is not checked again.
func (s *Service) checkGrant(ctx context.Context, grant, earlier auth.Grant) error {
	if err := grant.Check(); err != nil {
		return err
	}
	if grant.HasExpired() && !grant.Expires.Equal(earlier.Expires) {
		return message.Invalid("expires", "expires_in_the_past",
			"that time has passed; give a later one, or revoke the key")
	}
	groups, earlierDatasets := set.Of(earlier.Groups), set.Of(earlier.Datasets)
	for name := range set.Of(grant.Datasets) {
		err := s.store.Read(ctx, name, func(r store.Reader) error {
			stored, err := r.Groups()
			for _, group := range stored {
				groups[group.Name] = true
			}
			return err
		})
		switch {
		case !errors.Is(err, message.ErrNotFound):
		case earlierDatasets.Has(name):
			err = nil
		default:
			err = message.Invalid("datasets", "grant_of_no_dataset",
				"there is no dataset {dataset:q}; check the name, or make it first", name)
		}
		if err != nil {
			return err
		}
	}
	if i := slices.IndexFunc(grant.Groups, groups.Lacks); i >= 0 {
		return message.Invalid("groups", "grant_of_no_group",
			"no student of these datasets is in {group:q}; check the name, or add the group's students first",
			grant.Groups[i])
	}
	return s.checkStudentGrant(ctx, grant)
}

// RevokeKey ends a key at once, with the trainings and evaluations that it has queued.
func (s *Service) RevokeKey(ctx context.Context, who auth.Identity, id string) error {
	if err := s.keys.Revoke(ctx, who.ID, id); err != nil {
		return err
	}
	s.cancelJobs(ctx, who, func(job jobs.Record) bool { return job.By == id && job.Kind != compaction })
	return nil
}

// endGrantsToDeletedDatasets takes each deleted dataset out of the keys that had it, so that they do not reach a new
// one of the same name. A start does it too, in case the server stopped just after a deletion.
func (s *Service) endGrantsToDeletedDatasets(ctx context.Context, who auth.Identity) error {
	// Keys come before datasets, so that one which has been given a new dataset of the name finds that there.
	keys, err := s.Keys(ctx)
	if err != nil {
		return err
	}
	names, err := s.store.DatasetNames(ctx)
	if err != nil {
		return err
	}
	stored := set.Of(names)
	for _, key := range keys {
		for _, name := range key.Datasets {
			if stored.Has(name) {
				continue
			}
			deleted, err := s.store.DeletedAt(ctx, name)
			if err == nil && deleted.After(key.Created) {
				err = s.takeOutOfKey(ctx, who, key.ID, name)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// takeOutOfKey leaves a key without the dataset and the model of a name, unless the key has been revoked meanwhile.
func (s *Service) takeOutOfKey(ctx context.Context, who auth.Identity, id, name string) error {
	without := func(grant auth.Grant) (auth.Grant, error) { return grant.Without(name), nil }
	if _, err := s.keys.Edit(ctx, who.ID, id, without); !errors.Is(err, message.ErrNotFound) {
		return err
	}
	return nil
}
