package lti

import (
	"context"
	"strings"

	"github.com/go-json-experiment/json"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/items"
)

// This file ends the sessions of those who have left a course, or have a lesser role in it than they had.

func originOfLaunch(platform Platform, said *claims) auth.Origin {
	return auth.Origin{
		VouchedBy: voucher(platform.ID),
		Course:    auth.CourseKey(connect.Source(platform.Issuer), said.courseID()),
		Member:    auth.MemberKey(said.User),
	}
}

// roles has what people are in a course, by [auth.MemberKey].
type roles map[string]role

func rolesOf(members []member) roles {
	listed := roles{}
	for _, m := range members {
		key := auth.MemberKey(m.User)
		listed[key] = max(listed[key], m.role())
	}
	return listed
}

func roleOfSession(session auth.OpenSession) role {
	if session.Grant.Role == auth.Student {
		return studentRole
	}
	return instructorRole
}

func instructorKey(course, member string) string { return course + " " + member }

// instructorsOf returns those whose last launch was as an instructor. Each has the role that the platform last gave
// them, at that launch or in a roster since.
func (t *Tool) instructorsOf(ctx context.Context, course string) (roles, error) {
	prefix := instructorKey(course, "")
	stored, err := t.store.Items(ctx, instructorKind, prefix)
	if err != nil {
		return nil, err
	}
	instructors := roles{}
	for _, item := range stored {
		var last role
		if err := json.Unmarshal(item.Value, &last); err != nil {
			return nil, err
		}
		instructors[strings.TrimPrefix(item.Key, prefix)] = last
	}
	return instructors, nil
}

// followLaunch remembers who instructs a course, and ends any session that shows a member more than their role does.
func (t *Tool) followLaunch(ctx context.Context, platform Platform, said *claims) error {
	member, now := auth.MemberKey(said.User), roleOf(said.Roles)
	key := instructorKey(courseKey(platform, said), member)
	if now == instructorRole {
		return items.Put(ctx, t.store, instructorKind, key, now, items.Never)
	}
	_, wasInstructor, err := items.Get[role](ctx, t.store, instructorKind, key)
	if err != nil || now == studentRole && !wasInstructor { // Most launches are these, and list no sessions.
		return err
	}
	open, err := auth.SessionsFrom(ctx, t.store, originOfLaunch(platform, said).Course)
	if err != nil {
		return err
	}
	showsTooMuch := func(session auth.OpenSession) bool {
		return session.Member == member && roleOfSession(session) > now
	}
	if err := open.End(ctx, showsTooMuch); err != nil {
		return err
	}
	_, err = t.store.TakeItem(ctx, instructorKind, key)
	return err
}

// followRoster ends the sessions of those to whom a whole roster gives a lesser role than they last had.
//
// An instructor is compared with the roster before, since not all are listed as what they launch as. Moodle lists a
// teacher who may not edit as a learner, and a manager who is not enrolled not at all.
func (t *Tool) followRoster(ctx context.Context, v visit, open auth.OpenSessions, instructors, listed roles) error {
	launcher := auth.MemberKey(v.said.User) // The platform has vouched for them this moment.
	hasLessThanBefore := func(session auth.OpenSession) bool {
		before, isInstructor := instructors[session.Member]
		if !isInstructor {
			before = roleOfSession(session)
		}
		return session.Member != launcher && listed[session.Member] < before
	}
	if err := open.End(ctx, hasLessThanBefore); err != nil {
		return err
	}
	for member, before := range instructors {
		if listed[member] == before {
			continue
		}
		err := items.Put(ctx, t.store, instructorKind, instructorKey(v.key(), member), listed[member], items.Never)
		if err != nil {
			return err
		}
	}
	return nil
}
