package service

import (
	"context"
	"slices"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/connect/moodle"
)

// endLeaversSessions ends the sessions that were launched from a course by those who no longer have that role in it.
//
// A teacher's session stays if no sync has ever listed them: a manager may open a course without being enrolled.
func (r *siteSync) endLeaversSessions(ctx context.Context, open auth.OpenSessions, course moodle.Course) error {
	if len(course.Members)+len(course.Teachers) == 0 { // That is more likely a fault than a course with nobody in it.
		return nil
	}
	isStudent := map[string]bool{}
	for _, member := range course.Members {
		isStudent[auth.MemberKey(member.ID)] = true
	}
	signedIn := slices.DeleteFunc(slices.Clone(course.Teachers), func(teacher string) bool {
		return !open.Has(auth.MemberKey(teacher))
	})
	suspended, askErr := r.site.Suspended(ctx, signedIn)
	teachers := memberKeys(course.Teachers)
	lockedOut := memberKeys(suspended)
	hasLeft := func(session auth.OpenSession) bool {
		member := session.Member
		switch {
		case slices.Contains(teachers, member):
			return slices.Contains(lockedOut, member)
		case session.Grant.Role == auth.Student:
			return course.IsWhole && !isStudent[member]
		default:
			return isStudent[member] || slices.Contains(r.state.Teachers[course.Course.ID], member)
		}
	}
	if err := open.End(ctx, hasLeft); err != nil {
		return err
	}
	r.state.Teachers[course.Course.ID] = teachers
	return askErr
}

func memberKeys(users []string) (keys []string) {
	for _, user := range users {
		keys = append(keys, auth.MemberKey(user))
	}
	return keys
}
