package service

import (
	"context"
	"slices"
	"strings"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/connect/moodle"
	"cogdiag/host/internal/items"
)

// teacherKind has an item for each teacher whom a synced course has listed. That tells one who has left from a manager,
// who may open a course without being enrolled.
const teacherKind = "listed-teacher"

func teacherKey(course, member string) string { return course + " " + member }

// NoteTeacher records that a course, by its [auth.CourseKey], lists a teacher, by their [auth.MemberKey].
func (s *Service) NoteTeacher(ctx context.Context, course, member string) error {
	return s.store.PutItem(ctx, items.Item{Kind: teacherKind, Key: teacherKey(course, member), Value: []byte{1}})
}

// courseAccess is who could see a course just before its members were read. Whoever launches later may have joined
// after Moodle made its list.
type courseAccess struct {
	course   string
	sessions auth.OpenSessions
	teachers []string
}

func (s *Service) accessTo(ctx context.Context, course string) (access courseAccess, err error) {
	access.course = course
	if access.sessions, err = auth.SessionsFrom(ctx, s.store, course); err != nil {
		return access, err
	}
	prefix := teacherKey(course, "")
	listed, err := s.store.Items(ctx, teacherKind, prefix)
	for _, item := range listed {
		access.teachers = append(access.teachers, strings.TrimPrefix(item.Key, prefix))
	}
	return access, err
}

// endLeaversSessions ends the sessions that were launched from a course by those who no longer have that role in it.
func (r *siteSync) endLeaversSessions(ctx context.Context, before courseAccess, now moodle.Course) error {
	if len(now.Members)+len(now.Teachers) == 0 { // That is more likely a fault than a course with nobody in it.
		return nil
	}
	isStudent := map[string]bool{}
	for _, member := range now.Members {
		isStudent[auth.MemberKey(member.ID)] = true
	}
	signedIn := slices.DeleteFunc(slices.Clone(now.Teachers), func(teacher string) bool {
		return !before.sessions.Has(auth.MemberKey(teacher))
	})
	suspended, askErr := r.site.Suspended(ctx, signedIn) // The leavers are known even if this fails.
	teachers, lockedOut := memberKeys(now.Teachers), memberKeys(suspended)
	hasLeft := func(session auth.OpenSession) bool {
		member := session.Member
		switch {
		case slices.Contains(teachers, member):
			return slices.Contains(lockedOut, member)
		case session.Grant.Role == auth.Student:
			return now.IsWhole && !isStudent[member]
		default:
			return isStudent[member] || slices.Contains(before.teachers, member)
		}
	}
	if err := before.sessions.End(ctx, hasLeft); err != nil {
		return err
	}
	if err := r.replaceTeachers(ctx, before, teachers); err != nil {
		return err
	}
	return askErr
}

func (s *Service) replaceTeachers(ctx context.Context, before courseAccess, teachers []string) error {
	for _, member := range before.teachers {
		if slices.Contains(teachers, member) {
			continue
		}
		if _, err := s.store.TakeItem(ctx, teacherKind, teacherKey(before.course, member)); err != nil {
			return err
		}
	}
	for _, member := range teachers {
		if slices.Contains(before.teachers, member) {
			continue
		}
		if err := s.NoteTeacher(ctx, before.course, member); err != nil {
			return err
		}
	}
	return nil
}

func memberKeys(users []string) (keys []string) {
	for _, user := range users {
		keys = append(keys, auth.MemberKey(user))
	}
	return keys
}
