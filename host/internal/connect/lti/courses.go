package lti

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/items"
	"cogdiag/host/internal/message"
)

// The items about a course. Each key starts with a [courseKey].
const (
	courseKind = "lti-course"
	// rosterKind is apart from the course, so that a launch never writes over the outcome of a roster.
	rosterKind = "lti-roster"
	// instructorKind has those whose last launch was as an instructor, each with the role that they were last given.
	instructorKind = "lti-instructor"
	// readingKind is there while a server reads the course's roster.
	readingKind = "lti-reading"
)

// rosterTimeout is how long the reading of a roster may go on after its launch.
const rosterTimeout = 3 * time.Minute

// LaunchedCourse is one from which somebody has opened the tool.
type LaunchedCourse struct {
	ID      string `json:"id"`
	Title   string `json:"title"`
	Dataset string `json:"dataset"`
	Group   string `json:"group"`
	// IsSynced and Roster are filled in when courses are listed.
	IsSynced bool         `json:"synced,omitzero" required:"false" doc:"A Moodle connection brings its marks."`
	Roster   RosterStatus `json:"roster,omitzero" required:"false"`
}

// RosterStatus says how the reading of a course's roster has gone.
type RosterStatus struct {
	Read     time.Time `json:"read,omitzero" required:"false" doc:"When it was last read whole."`
	Students int       `json:"students" doc:"How many students it had then."`
	Failure  string    `json:"failure,omitempty" doc:"Why the last try failed, if it did."`
}

// Courses returns those of a platform.
func (t *Tool) Courses(ctx context.Context, platform Platform) ([]LaunchedCourse, error) {
	prefix := platform.ID + " "
	courses, err := items.All[LaunchedCourse](ctx, t.store, courseKind, prefix)
	if err != nil {
		return nil, err
	}
	for i, course := range courses {
		courses[i].Roster, _, err = items.Get[RosterStatus](ctx, t.store, rosterKind, prefix+course.ID)
		if err != nil {
			return nil, err
		}
		courses[i].IsSynced, err = t.service.IsSynced(ctx, course.Dataset, connect.Source(platform.Issuer), course.ID)
		if err != nil {
			return nil, err
		}
	}
	return courses, nil
}

func (t *Tool) noteCourse(ctx context.Context, v visit, group string) error {
	title := cmp.Or(connect.PlainName(v.said.Context.Title), group)
	course := LaunchedCourse{ID: v.said.courseID(), Title: title, Dataset: v.dataset, Group: group}
	noted, _, err := items.Get[LaunchedCourse](ctx, t.store, courseKind, v.key())
	if err != nil || noted == course {
		return err
	}
	return items.Put(ctx, t.store, courseKind, v.key(), course, items.Never)
}

func (t *Tool) forgetCourses(ctx context.Context, platformID string) error {
	for _, kind := range []string{courseKind, rosterKind, instructorKind} {
		stored, err := t.store.Items(ctx, kind, platformID+" ")
		if err != nil {
			return err
		}
		for _, item := range stored {
			if _, err := t.store.TakeItem(ctx, kind, item.Key); err != nil {
				return err
			}
		}
	}
	return nil
}

// refreshRoster brings a course's group up to date, and returns what its instructor should know of that. Whatever
// happens the launch goes on, with the group as it was.
func (t *Tool) refreshRoster(ctx context.Context, v visit) []message.Message {
	if v.said.Roster.URL == "" || v.platform.TokenURL == "" {
		return nil
	}
	outcome := make(chan error, 1)
	go func() {
		err := t.syncRoster(context.WithoutCancel(ctx), v)
		if err != nil {
			t.logger.Warn("a roster could not be read", "platform", v.platform.ID, "error", err)
		}
		outcome <- err
	}()
	if v.isSynced { // Its roster only says whose sessions must end, so nobody need wait for it.
		return nil
	}
	select {
	case <-time.After(t.rosterWait):
		return []message.Message{message.New("lti_roster_slow",
			"the class list is still on its way from {platform}, so a new student may be missing", v.platform.Name)}
	case err := <-outcome:
		if err == nil {
			return nil
		}
		return []message.Message{message.New("lti_roster_failed",
			"the class list could not be read from {platform}, so a new student may be missing", v.platform.Name)}
	}
}

// syncRoster reads a roster and notes how that went. One reading at a time keeps an old list from overtaking a new one.
func (t *Tool) syncRoster(ctx context.Context, v visit) (err error) {
	turn := items.Item{Kind: readingKind, Key: v.key(), Value: []byte{1}, Expires: time.Now().Add(rosterTimeout)}
	hasTurn, err := t.store.AddItem(ctx, turn)
	if !hasTurn {
		return err
	}
	defer func() {
		_, failure := t.store.TakeItem(ctx, turn.Kind, turn.Key)
		err = errors.Join(err, failure)
	}()
	status, _, err := items.Get[RosterStatus](ctx, t.store, rosterKind, v.key())
	if err != nil {
		return err
	}
	limited, cancel := context.WithDeadline(ctx, turn.Expires)
	defer cancel()
	students, failure := t.takeRoster(limited, v)
	if failure == nil {
		status = RosterStatus{Read: time.Now().UTC(), Students: students}
	} else {
		status.Failure = connect.PlainName(fmt.Sprint(failure))
	}
	return errors.Join(failure, items.Put(ctx, t.store, rosterKind, v.key(), status, items.Never))
}

// takeRoster reads a roster, ends the sessions of those who have left, and brings the course's group up to date.
func (t *Tool) takeRoster(ctx context.Context, v visit) (students int, err error) {
	// Whoever launches from now on may have joined the course after the platform made its list.
	launcher := originOfLaunch(v.platform, v.said)
	open, err := auth.SessionsFrom(ctx, t.store, launcher.Course)
	if err != nil {
		return 0, err
	}
	members, err := t.readRoster(ctx, v.platform, v.said.Roster.URL, v.said.Context.ID)
	if err != nil {
		return 0, err
	}
	if _, err := t.platform(ctx, v.platform.ID); err != nil { // It may have been removed meanwhile.
		return 0, err
	}
	if len(members) == 0 { // That is more likely a fault than a course that even its instructors have left.
		return 0, nil
	}
	instructors, err := t.instructorsOf(ctx, v.key())
	if err != nil {
		return 0, err
	}
	listed := rolesOf(members)
	if err := t.followRoster(ctx, v, open, instructors, listed); err != nil {
		return 0, err
	}
	enrolment := v.enrolment(studentsAmong(members, instructors)...)
	if v.isSynced {
		if listed[launcher.Member] != otherRole { // They may have left again before a sync lists them.
			err = t.service.NoteTeacher(ctx, launcher.Course, launcher.Member)
		}
		return len(enrolment.Members), err
	}
	enrolment.IsWhole = true
	enrolled, err := t.enrol(ctx, v.dataset, enrolment)
	return len(enrolled.Students), err
}

// studentsAmong leaves out a learner who has launched as an instructor, since that is what Moodle's roster calls a
// teacher who may not edit.
func studentsAmong(members []member, instructors roles) (students []connect.Member) {
	isListed := map[string]bool{} // Someone may be on two pages.
	for _, m := range members {
		_, isInstructor := instructors[auth.MemberKey(m.User)]
		if m.role() == studentRole && !isInstructor && !isListed[m.User] {
			students = append(students, m.asMember(m.User, m.Number))
			isListed[m.User] = true
		}
	}
	return students
}
