package lti

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/service"
)

// registrar stands in the audit trail for the enrolments that launches and rosters make.
var registrar = auth.Identity{ID: "lti", Grant: auth.Grant{Name: "a learning platform", Role: auth.Write}}

// visit is a launch that has been verified, with the place that its course has here.
type visit struct {
	platform Platform
	said     *claims
	dataset  string
	// isSynced says that a Moodle connection keeps the course's members, which it knows better than a roster does.
	isSynced bool
}

// courseKey is what the items of a launch's course are stored under.
func courseKey(platform Platform, said *claims) string { return platform.ID + " " + said.courseID() }

func (v visit) key() string { return courseKey(v.platform, v.said) }

func (v visit) enrolment(members ...connect.Member) connect.Enrolment {
	return connect.Enrolment{
		Source:  connect.Source(v.platform.Issuer),
		Course:  connect.Course{ID: v.said.courseID(), Label: v.said.Context.Label, Title: v.said.Context.Title},
		Members: members,
		LinkBy:  v.platform.LinkBy,
	}
}

// admit says what someone who has launched may see.
func (t *Tool) admit(ctx context.Context, platform Platform, said *claims) (auth.Identity, Arrival, error) {
	role := roleOf(said.Roles)
	if err := t.followLaunch(ctx, platform, said); err != nil {
		return auth.Identity{}, Arrival{}, err
	}
	if role == otherRole {
		return auth.Identity{}, Arrival{}, message.Forbidden("lti_role_without_page",
			"there is a page here for a course's teachers, and one for each of its students; "+
				"the platform says that you are neither in this course")
	}
	v, err := t.place(ctx, platform, said)
	if err != nil {
		return auth.Identity{}, Arrival{}, err
	}
	if role == instructorRole {
		return t.admitInstructor(ctx, v)
	}
	who, err := t.admitStudent(ctx, v)
	return who, Arrival{}, err
}

// place finds the dataset of a launch's course.
func (t *Tool) place(ctx context.Context, platform Platform, said *claims) (visit, error) {
	source, course := connect.Source(platform.Issuer), said.courseID()
	dataset := cmp.Or(platform.CourseDatasets[course], t.service.SyncedDataset(source, course), platform.Dataset)
	isSynced, err := t.service.IsSynced(ctx, dataset, source, course)
	return visit{platform: platform, said: said, dataset: dataset, isSynced: isSynced}, err
}

// enrol refuses a dataset that has been deleted, which an enrolment would make again.
func (t *Tool) enrol(ctx context.Context, dataset string, enrolment connect.Enrolment) (service.Enrolled, error) {
	_, err := t.service.Dataset(ctx, registrar, dataset)
	if errors.Is(err, message.ErrNotFound) {
		err = message.NotFound("lti_dataset_missing",
			"the dataset for this course has been deleted, or has not been made yet; tell your administrator")
	}
	if err != nil {
		return service.Enrolled{}, err
	}
	return t.service.Enrol(ctx, registrar, dataset, enrolment)
}

func (t *Tool) admitStudent(ctx context.Context, v visit) (auth.Identity, error) {
	enrolled, err := t.enrol(ctx, v.dataset, v.enrolment(v.said.asMember(v.said.User, v.said.Records.Number)))
	if err != nil {
		return auth.Identity{}, err
	}
	student, isThere := enrolled.Students[v.said.User]
	if !isThere {
		return auth.Identity{}, message.Forbidden("lti_student_erased",
			"your records here have been erased, so there is no page to show; ask your teacher if that is a surprise")
	}
	return auth.StudentIdentity(v.dataset, student), t.noteCourse(ctx, v, enrolled.Group)
}

func (t *Tool) admitInstructor(ctx context.Context, v visit) (who auth.Identity, arrival Arrival, err error) {
	enrolled, err := t.enrol(ctx, v.dataset, v.enrolment())
	if err != nil {
		return who, arrival, err
	}
	if err := t.noteCourse(ctx, v, enrolled.Group); err != nil {
		return who, arrival, err
	}
	source := connect.Source(v.platform.Issuer)
	if err := t.service.FollowCourse(ctx, v.dataset, source, v.said.courseID()); err != nil {
		return who, arrival, err
	}
	if err := t.service.DropTeacher(ctx, registrar, v.dataset, source, v.said.User, enrolled.Group); err != nil {
		return who, arrival, err
	}
	arrival.Notes = t.refreshRoster(ctx, v)
	summary, err := t.service.Dataset(ctx, registrar, v.dataset)
	if err != nil {
		return who, arrival, err
	}
	who = v.instructor(enrolled.Group)
	for _, group := range summary.Groups {
		if group.Name == enrolled.Group {
			arrival.Group = group.Name
		} else if connect.IsInCourse(group.Name, enrolled.Group) {
			who.Groups = append(who.Groups, group.Name)
		}
	}
	if v.isSynced && arrival.Group == "" {
		arrival.Notes = append(arrival.Notes, message.New("lti_sync_awaited",
			"no students or marks have come from {platform} yet; if this link is new, open it again in a few minutes",
			v.platform.Name))
	}
	detail := fmt.Sprintf("%s, as an instructor of %q", who.Name, enrolled.Group)
	return who, arrival, t.service.RecordLaunch(ctx, who, v.dataset, detail)
}

// instructor returns a teacher of one group. Their name has their id too, since two people may share a name.
func (v visit) instructor(group string) auth.Identity {
	name := cmp.Or(connect.PlainName(v.said.fullName()), "An instructor")
	datasets := []string{v.dataset}
	return auth.Identity{
		ID: "lti-" + digest(connect.Source(v.platform.Issuer), v.said.User),
		Grant: auth.Grant{
			Name:     fmt.Sprintf("%s (user %s of %s)", name, connect.PlainName(v.said.User), v.platform.Name),
			Role:     auth.Read,
			Datasets: datasets,
			Models:   datasets,
			Groups:   []string{group},
			CanTag:   true,
		},
	}
}
