package service

import (
	"context"
	"errors"
	"slices"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/change"
	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/set"
	"cogdiag/host/internal/store"
)

// The records of a platform's courses and members. Each key is the platform's source, a space, and its own id.
const (
	// courseKind has the name of a course's group, which stays when the course is renamed, since grants name it.
	courseKind = "platform-course"
	// memberKind has the student that a member last was. It only saves a search: the student's aliases decide.
	memberKind = "platform-member"
)

func platformKey(source, id string) string { return source + " " + id }

// Enrolled says who a platform's members are in a dataset.
type Enrolled struct {
	// Group is the course's, or empty if the enrolment had none.
	Group string
	// Students has each member's student, by the member's id. One who was erased has none.
	Students map[string]string
	// Change is the id by which to undo it, or 0 if no student changed.
	Change int
	// The counts are as in a [change.Roll].
	Added, Left, Erased, Namesakes int
}

// Enrol puts a platform's members into a dataset, which is made if there is none, and into their course's group.
// If that changes nothing it only reads, and leaves no entry in the audit trail.
func (s *Service) Enrol(
	ctx context.Context, who auth.Identity, name string, enrolment connect.Enrolment,
) (Enrolled, error) {
	if err := errors.Join(checkSeesEveryone(who), enrolment.Check()); err != nil {
		return Enrolled{}, err
	}
	if err := s.inheritErasures(ctx, who, name, true); err != nil {
		return Enrolled{}, err
	}
	var plan enrolmentPlan
	err := s.read(ctx, who, name, func(r store.Reader) (err error) {
		plan, err = planEnrolment(r, enrolment)
		return err
	})
	if err != nil && !errors.Is(err, message.ErrNotFound) {
		return Enrolled{}, err
	}
	if err == nil && len(plan.roll.Students)+len(plan.records) == 0 {
		return plan.result(0), nil
	}
	edit := store.Edit{Dataset: name, Action: "enrol-students", Create: true}
	id, err := s.editUndoably(ctx, who, edit, func(h *historyEditor) (err error) {
		if plan, err = planEnrolment(h, enrolment); err != nil {
			return err
		}
		return errors.Join(h.PutStudents(plan.roll.Students), h.PutRecords(plan.records))
	})
	if err != nil {
		return Enrolled{}, err
	}
	return plan.result(id), s.mergeTwins(ctx, who, name, plan.roll.Twins)
}

// DropTeacher removes the student that a roster has made of a course's teacher, unless they have marks or are in some
// other group. Nothing is remembered of that, since they may be a student elsewhere one day.
func (s *Service) DropTeacher(ctx context.Context, who auth.Identity, name, source, member, group string) error {
	var id string
	find := func(r store.Reader) (err error) {
		id, err = idleStudent(r, platformKey(source, member), group)
		return err
	}
	if err := s.read(ctx, who, name, find); err != nil || id == "" {
		return err
	}
	err := s.edit(ctx, who, store.Edit{Dataset: name, Action: "enrol-students"}, func(e store.Editor) error {
		if err := find(e); err != nil || id == "" {
			return err
		}
		e.SetDetail("a teacher is no longer listed as a student")
		return e.Erase(id)
	})
	if err != nil {
		return err
	}
	s.dropViews(name)
	return s.endStudentsAccess(context.WithoutCancel(ctx), who, name, set.Of([]string{id}).Has)
}

// idleStudent returns a member's student if they have no marks and no group outside a course's, or else "".
func idleStudent(r store.Reader, memberKey, group string) (string, error) {
	id, err := r.Record(memberKind, memberKey)
	if err != nil || id == nil {
		return "", err
	}
	students, err := r.Students([]string{string(id)})
	isElsewhere := func(other string) bool { return !connect.IsInCourse(other, group) }
	if err != nil || len(students) == 0 || slices.ContainsFunc(students[0].Groups, isElsewhere) {
		return "", err
	}
	responses, err := responsesOf(r, students[0].ID)
	if err != nil || len(responses) > 0 {
		return "", err
	}
	return students[0].ID, nil
}

// mergeTwins leaves apart those whose marks say that they are two.
func (s *Service) mergeTwins(ctx context.Context, who auth.Identity, name string, twins [][2]string) error {
	for _, pair := range twins {
		_, err := s.MergeStudents(ctx, who, name, pair[0], MergeRequest{Student: pair[1]}, false)
		if err != nil && !errors.Is(err, message.ErrConflict) && !errors.Is(err, message.ErrNotFound) {
			return err
		}
	}
	return nil
}

// enrolmentPlan is what an enrolment has to store.
type enrolmentPlan struct {
	group   string
	roll    change.Roll
	records []store.Record
}

func (p enrolmentPlan) result(change int) Enrolled {
	return Enrolled{
		Group: p.group, Students: p.roll.IDs, Change: change,
		Added: p.roll.Added, Left: p.roll.Left, Erased: p.roll.Erased, Namesakes: p.roll.Namesakes,
	}
}

func planEnrolment(r store.Reader, enrolment connect.Enrolment) (plan enrolmentPlan, err error) {
	if enrolment.Course.ID != "" {
		if err := plan.nameGroup(r, enrolment); err != nil {
			return plan, err
		}
	}
	lastKnown := map[string]string{}
	for _, member := range enrolment.Members {
		student, err := r.Record(memberKind, platformKey(enrolment.Source, member.ID))
		if err != nil {
			return plan, err
		}
		lastKnown[member.ID] = string(student)
	}
	known, err := knownIn(r)
	if err != nil {
		return plan, err
	}
	if plan.roll, err = change.Enrol(known, enrolment, plan.group, lastKnown); err != nil {
		return plan, err
	}
	for member, student := range plan.roll.IDs {
		if lastKnown[member] != student {
			key := platformKey(enrolment.Source, member)
			record := store.Record{Kind: memberKind, Key: key, Student: student, Value: []byte(student)}
			plan.records = append(plan.records, record)
		}
	}
	return plan, nil
}

// nameGroup finds the course's group, or gives it one that no student and no other course has.
func (p *enrolmentPlan) nameGroup(r store.Reader, enrolment connect.Enrolment) error {
	key := platformKey(enrolment.Source, enrolment.Course.ID)
	stored, err := r.Record(courseKind, key)
	if err != nil || stored != nil {
		p.group = string(stored)
		return err
	}
	groups, err := r.Groups()
	if err != nil {
		return err
	}
	courses, err := r.Records(courseKind, store.Span{})
	if err != nil {
		return err
	}
	var taken []string
	for _, group := range groups {
		taken = append(taken, group.Name)
	}
	for _, course := range courses {
		taken = append(taken, string(course.Value))
	}
	p.group = enrolment.Course.GroupName(taken)
	p.records = append(p.records, store.Record{Kind: courseKind, Key: key, Value: []byte(p.group)})
	return nil
}
