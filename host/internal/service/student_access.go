package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
)

// OwnProgress returns a student's own page. It is all that the role student may ask for, and only of themselves.
func (s *Service) OwnProgress(
	ctx context.Context, who auth.Identity, name, id string,
) (*analysis.OwnProgress, error) {
	isOwn := who.Role == auth.Student
	if isOwn && id != who.Student {
		return nil, notFound("student", id)
	}
	var student dataset.Student
	var title string
	var answers int
	var withheld map[string]bool
	err := s.read(ctx, who, name, func(r store.Reader) error {
		if isOwn { // Their access may be older than a merge that gave them another id.
			current, _, err := currentStudent(r, id)
			if err != nil {
				return err
			}
			who.Student = cmp.Or(current.ID, id)
			id = who.Student
		}
		found, err := findStudents(r, who, []string{id})
		if err != nil {
			return err
		}
		student, title = found[0], cmp.Or(r.Bank().Settings.Title, name)
		if withheld, err = withheldSittings(r, student); err != nil {
			return err
		}
		return r.CountInSittings([]string{id}, func(_ int, sitting string, responses int) {
			if !withheld[sitting] {
				answers += responses
			}
		})
	})
	if err != nil {
		return nil, err
	}
	q := Question{Selection: Selection{Dataset: name, Students: []string{id}}, namesNobody: isOwn}
	answer, err := ask(ctx, s, who, q, func(class analysis.Class) (*analysis.OwnProgress, error) {
		if all := class.Data; len(withheld) > 0 {
			class.Data = all.Where(func(i int) bool { return !withheld[all.Response(i).Sitting] })
		}
		return analysis.OwnProgressOf(ctx, class, id)
	})
	if errors.Is(err, message.ErrNotFound) { // There is no model yet, which is nothing that a student could mend.
		answer.Value, err = &analysis.OwnProgress{Answers: answers}, nil
	}
	if err != nil {
		return nil, err
	}
	answer.Value.Name, answer.Value.Title = student.Name, title
	return answer.Value, nil
}

// admitStudent finds the student whom a rule names, by their id or else by their email address.
func (s *Service) admitStudent(ctx context.Context, person auth.Person) (auth.Identity, error) {
	name, claimed := person.Ruled.Datasets[0], person.Ruled.Student
	var ids []string
	err := s.store.Read(ctx, name, func(r store.Reader) error {
		student, isStored, err := currentStudent(r, claimed)
		if isStored {
			ids = []string{student.ID}
		}
		return err
	})
	if err == nil && ids == nil && strings.Contains(claimed, "@") {
		ids, err = s.studentsWithEmail(ctx, name, claimed)
	}
	switch {
	case err != nil && !errors.Is(err, message.ErrNotFound):
		return auth.Identity{}, err
	case len(ids) == 0:
		return auth.Identity{}, message.Forbidden("student_not_listed",
			"there are no marks for {student} here yet; ask your teacher", claimed)
	case len(ids) > 1:
		return auth.Identity{}, message.Forbidden("student_ambiguous",
			"several students here have the address {student}; tell your teacher", claimed)
	default:
		return auth.StudentIdentity(name, ids[0]), nil
	}
}

// checkStudentGrant refuses access for a student who is not there.
func (s *Service) checkStudentGrant(ctx context.Context, grant auth.Grant) error {
	if grant.Student == "" || len(grant.Datasets) == 0 {
		return nil
	}
	return s.store.Read(ctx, grant.Datasets[0], func(r store.Reader) error {
		_, isStored, err := currentStudent(r, grant.Student)
		if err == nil && !isStored {
			return message.Invalid("student", "grant_of_no_student",
				"{dataset} has no student with the id {student:q}; check the id", grant.Datasets[0], grant.Student)
		}
		return err
	})
}

// endStudentsAccess revokes the keys and ends the sessions of a dataset's students whose ids are picked. Those name a
// child, and would show whoever gets the same id later.
func (s *Service) endStudentsAccess(
	ctx context.Context, who auth.Identity, name string, picks func(id string) bool,
) error {
	isPicked := func(grant auth.Grant) bool { return isStudentsGrant(grant, name) && picks(grant.Student) }
	if err := s.revokeKeysWhose(ctx, who, isPicked); err != nil {
		return err
	}
	return auth.EndSessionsWhose(ctx, s.store, isPicked)
}

func isStudentsGrant(grant auth.Grant, name string) bool {
	return grant.Role == auth.Student && slices.Contains(grant.Datasets, name)
}

// revokeKeysWhose revokes each key whose grant is picked.
func (s *Service) revokeKeysWhose(ctx context.Context, who auth.Identity, picks func(auth.Grant) bool) error {
	keys, err := s.Keys(ctx)
	if err != nil {
		return err
	}
	for _, key := range keys {
		if !picks(key.Grant) {
			continue
		}
		if err := s.keys.Revoke(ctx, who.ID, key.ID); err != nil && !errors.Is(err, message.ErrNotFound) {
			return err
		}
	}
	return nil
}
