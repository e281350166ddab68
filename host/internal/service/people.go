package service

import (
	"context"
	"errors"
	"reflect"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/message"
)

// signInActor stands in the audit trail for the changes that a rule of the configuration makes.
const signInActor = "sign-in"

// Admit returns what a person who has signed in may do. A grant that an administrator made for them comes first.
// One that a rule gives is stored too, so that it is listed, and names them in the audit trail. A student's is
// not: their identity has all that it needs, and is on no keyring.
func (s *Service) Admit(ctx context.Context, person auth.Person) (auth.Identity, error) {
	who, err := s.admit(ctx, person)
	if errors.Is(err, message.ErrConflict) { // They are signing in twice at once, and the other has stored their grant.
		return s.admit(ctx, person)
	}
	return who, err
}

func (s *Service) admit(ctx context.Context, person auth.Person) (auth.Identity, error) {
	if err := s.keys.CatchUp(ctx); err != nil {
		return auth.Identity{}, err
	}
	key, isStored := s.keys.Account(person.Account)
	followsRules := !isStored || key.ByRule
	isRuledStudent := followsRules && person.Ruled != nil && person.Ruled.Role == auth.Student
	var err error
	switch {
	case !followsRules:
	case isStored && (person.Ruled == nil || isRuledStudent):
		err = s.RevokeKey(ctx, auth.Identity{ID: signInActor}, key.ID)
	case isStored && !reflect.DeepEqual(key.Grant, *person.Ruled):
		asRuled := func(auth.Grant) (auth.Grant, error) { return *person.Ruled, nil }
		_, err = s.keys.Edit(ctx, signInActor, key.ID, asRuled)
	case !isStored && person.Ruled != nil && !isRuledStudent:
		key, _, err = s.keys.Issue(ctx, signInActor, *person.Ruled)
	}
	if err != nil {
		return auth.Identity{}, err
	}
	if isRuledStudent {
		return s.admitStudent(ctx, person)
	}
	who, hasAccess := s.keys.Identify(key.ID)
	if !hasAccess {
		return who, message.Forbidden("account_without_access",
			"{account} has no access here, or it has ended; ask your administrator to give it", person.Account)
	}
	return who, nil
}
