package lti_test

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"cogdiag/host/internal/connect/lti/ltitest"
	"cogdiag/host/internal/connect/moodle/moodletest"
	"cogdiag/host/internal/jobs"
)

func instructor(user string) visit { return visit{User: user, Role: "Instructor", Course: "M7"} }
func learner(user string) visit    { return visit{User: user, Role: "Learner", Course: "M7"} }

func fromMoodle(v visit) visit {
	return claiming(v, ltitest.Claim+"tool_platform", object{"product_family_code": "moodle"})
}

// areOpen and haveEnded ask twice, so that each of the two servers answers.
func (s *school) areOpen(secrets ...string) {
	s.t.Helper()
	for _, secret := range secrets {
		s.get(secret, "/v1/me", http.StatusOK)
		s.get(secret, "/v1/me", http.StatusOK)
	}
}

func (s *school) haveEnded(secrets ...string) {
	s.t.Helper()
	for _, secret := range secrets {
		s.get(secret, "/v1/me", http.StatusUnauthorized)
		s.get(secret, "/v1/me", http.StatusUnauthorized)
	}
}

func TestARosterEndsTheSessionsOfThoseWhoHaveLeft(t *testing.T) {
	s := connectedSchool(t)
	as := ltitest.Member
	s.SetRoster("M7", as("t1", "Instructor"), as("leaver", "Instructor"), as("demoted", "Instructor"),
		as("suspended", "Instructor"), as("p1", "Learner"), as("p2", "Learner"))
	s.SetRoster("S7", as("leaver", "Instructor"), as("p2", "Learner"))
	staying := []string{
		s.enter(teacher), s.enter(pupil),
		s.enter(visit{User: "leaver", Role: "Instructor", Course: "S7"}),
		s.enter(visit{User: "p2", Role: "Learner", Course: "S7"}),
	}
	going := []string{
		s.enter(instructor("leaver")), s.enter(instructor("leaver")), s.enter(instructor("demoted")),
		s.enter(instructor("suspended")), s.enter(learner("p2")),
	}
	s.SetRoster("M7")
	s.enter(teacher)
	s.areOpen(going...)

	s.SetRoster("M7", as("t1", "Instructor"), as("demoted", "Learner"), as("p1", "Learner"),
		with(as("suspended", "Instructor"), object{"status": "Inactive"}))
	s.enter(teacher)
	s.haveEnded(going...)
	s.areOpen(staying...)
}

func TestAnInstructorWhomTheRosterNeverCalledOneStaysUntilItSaysLess(t *testing.T) {
	s := connectedSchool(t)
	s.SetRoster("M7", ltitest.Member("t1", "Instructor"), ltitest.Member("aide", "Learner"))
	aide, manager := s.enter(instructor("aide")), s.enter(instructor("manager"))
	s.enter(instructor("aide"))
	s.enter(teacher)
	s.areOpen(aide, manager)

	s.SetRoster("M7", ltitest.Member("t1", "Instructor"))
	s.enter(teacher)
	s.haveEnded(aide)
	s.areOpen(manager)
}

func TestALaunchInALesserRoleEndsTheEarlierSessions(t *testing.T) {
	s := connectedSchool(t)
	s.edit(object{"token_url": ""})
	demoted, colleague := s.enter(teacher), s.enter(instructor("t2"))
	elsewhere := s.enter(visit{User: "t1", Role: "Instructor", Course: "S7"})
	asStudent := s.enter(learner("t1"))
	s.haveEnded(demoted)
	s.enter(learner("t1"))
	s.areOpen(asStudent, colleague)

	for _, user := range []string{"t1", "t2"} {
		s.refused(s.Launch(visit{User: user, Role: "Mentor", Course: "M7"}), "lti_role_without_page")
	}
	s.haveEnded(asStudent, colleague)
	s.areOpen(elsewhere)
}

func (s *school) awaitRosterAfter(last time.Time) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); !s.rosterStatus().Read.After(last); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("no roster was read: %+v", s.rosterStatus())
		}
	}
}

func TestARosterEndsNoSessionThatBeganWhileItWasRead(t *testing.T) {
	s := connectedSchool(t)
	for _, tool := range s.tools {
		tool.SetRosterWait(time.Millisecond)
	}
	asked, joined := make(chan struct{}), make(chan struct{})
	tellAsked := sync.OnceFunc(func() { close(asked) })
	s.Replace("/members", func(w http.ResponseWriter, r *http.Request, usual http.HandlerFunc) {
		tellAsked()
		select {
		case <-joined:
			usual(w, r)
		case <-t.Context().Done():
		}
	})
	s.enter(teacher)
	<-asked
	withoutRoster := claiming(instructor("t9"), ltitest.RosterClaim, nil)
	newcomers := []string{s.enter(learner("p9")), s.enter(withoutRoster)}
	close(joined)
	s.awaitRosterAfter(time.Time{})
	s.areOpen(newcomers...)
}

func TestTheRosterOfASyncedCourseEndsSessionsAndEnrolsNobody(t *testing.T) {
	s := connectedSchool(t)
	inSynced := func(v visit) visit {
		v.Course = "12"
		return fromMoodle(v)
	}
	s.SetRoster("12", ltitest.Member("leaver", "Instructor"))
	leaver := s.enter(inSynced(instructor("leaver")))
	before := s.rosterStatus().Read

	s.configure("[[moodle]]\nurl = '" + s.URL + "/'\nkey_file = 'token'\n" +
		"dataset = 'maths'\ncourses = [12]\nevery_minutes = 0\n")
	s.SetRoster("12", ltitest.Member("t1", "Instructor"), ltitest.Member("aide", "Learner"))
	successor := s.enter(inSynced(teacher))
	s.awaitRosterAfter(before)
	s.haveEnded(leaver)
	s.areOpen(successor)
	s.sees(adminKey)
}

// withWebServices makes the platform a Moodle site too, which has one course and fills the dataset.
func (s *school) withWebServices() (*moodletest.Site, *moodletest.Course) {
	site := moodletest.Start(s.t)
	site.URL = s.URL
	s.Replace("/webservice/rest/server.php", func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
		site.ServeHTTP(w, r)
	})
	must(0, os.WriteFile(filepath.Join(filepath.Dir(s.settings), "token"), []byte(moodletest.Token), 0o600))
	s.configure("[[moodle]]\nurl = '" + s.URL + "'\nkey_file = 'token'\n" +
		"dataset = 'maths'\ncourses = [2]\nevery_minutes = 0\n")
	return site, site.AddCourse("MATH7")
}

// sync asks for one with no body, and waits until it has gone well.
func (s *school) sync() {
	s.t.Helper()
	job := decode[jobs.Job](s.call(adminKey, http.MethodPost, "/v1/datasets/maths/syncs", nil, http.StatusAccepted))
	for deadline := time.Now().Add(time.Minute); job.State != jobs.Succeeded; time.Sleep(10 * time.Millisecond) {
		job = decode[jobs.Job](s.get(adminKey, fmt.Sprint("/v1/jobs/", job.ID), http.StatusOK))
		if job.State == jobs.Failed || time.Now().After(deadline) {
			s.t.Fatalf("the sync is %+v", job)
		}
	}
}

func TestASyncEndsTheSessionsOfThoseWhoHaveLeft(t *testing.T) {
	s := connectedSchool(t)
	s.edit(object{"token_url": ""})
	site, course := s.withWebServices()
	users, sessions := map[string]*moodletest.User{}, map[string]string{}
	for role, names := range map[string][]string{
		"Instructor": {"teacher", "leaver", "demoted", "suspended", "manager"}, "Learner": {"pupil", "moved"},
	} {
		for _, name := range names {
			users[name] = site.AddStudent(course, name+" Roe")
			sessions[name] = s.enter(fromMoodle(visit{User: fmt.Sprint(users[name].ID), Role: role, Course: "2"}))
		}
	}
	site.Change(func() {
		course.Teachers = []*moodletest.User{users["teacher"], users["leaver"], users["demoted"], users["suspended"]}
		course.Students = []*moodletest.User{users["pupil"], users["moved"]}
	})
	s.sync()
	s.areOpen(slices.Collect(maps.Values(sessions))...)

	site.Change(func() {
		course.Teachers = []*moodletest.User{users["teacher"], users["suspended"]}
		course.Students = []*moodletest.User{users["pupil"], users["demoted"]}
		users["suspended"].IsSuspended = true
	})
	s.sync()
	s.haveEnded(sessions["leaver"], sessions["demoted"], sessions["suspended"], sessions["moved"])
	s.areOpen(sessions["teacher"], sessions["manager"], sessions["pupil"])
}

func TestASyncEndsTheSessionOfATeacherWhomOnlyARosterHasListed(t *testing.T) {
	s := connectedSchool(t)
	site, course := s.withWebServices()
	site.Change(func() { site.AddStudent(course, "Ann Lee") })
	s.SetRoster("2", ltitest.Member("77", "Instructor"))
	passing := s.enter(fromMoodle(visit{User: "77", Role: "Instructor", Course: "2"}))
	s.awaitRosterAfter(time.Time{})
	s.sync()
	s.haveEnded(passing)
}
