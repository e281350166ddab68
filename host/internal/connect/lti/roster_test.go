package lti_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"cogdiag/host/internal/connect/lti"
	"cogdiag/host/internal/connect/lti/ltitest"
)

func (s *school) rosterStatus() lti.RosterStatus { return s.listed().Platforms[0].Courses[0].Roster }

func TestAClassFollowsItsRoster(t *testing.T) {
	s := connectedSchool(t)
	s.sees(s.enter(teacher), "p1", "p2", "p3")
	if pages := s.Calls("/members"); pages != 2 || s.rosterStatus().Students != 3 {
		t.Errorf("%d pages gave %+v", pages, s.rosterStatus())
	}
	s.SetRoster("M7",
		ltitest.Member("t1", "Learner"), // This is what Moodle calls a teacher who may not edit.
		ltitest.Member("p1", ltitest.Role+"Learner"), ltitest.Member("p1", "Learner"), ltitest.Member("m", "Mentor"),
		with(ltitest.Member("p2", "Learner"), object{"status": "Inactive"}),
		object{"user_id": "p5", "given_name": "Person", "family_name": "p5", "roles": []string{"Learner"}})
	s.sees(s.enter(teacher), "p1", "p5")
	s.sees(adminKey, "p1", "p2", "p3", "p5")

	s.SetRoster("M7")
	s.sees(s.enter(teacher), "p1", "p5")
}

func TestAStoredStudentIsKnownByTheirEmailAddress(t *testing.T) {
	s := connectedSchool(t)
	stored := object{"students": []object{{"id": "p1@school.example", "name": "Person p1"}}}
	s.call(adminKey, http.MethodPatch, "/v1/datasets/maths", stored, http.StatusOK)
	s.SetRoster("M7", with(ltitest.Member("p1", "Learner"), object{"email": "P1@school.example"}))
	s.enter(teacher)
	if got := s.grantOf(s.enter(pupil)).Student; got != "p1@school.example" {
		t.Errorf("the student is %q", got)
	}
	s.sees(adminKey, "p1")
}

func TestACourseThatIsSyncedOpensWhereItsMarksAre(t *testing.T) {
	s := connectedSchool(t)
	s.call(adminKey, http.MethodPut, "/v1/datasets/synced", nil, http.StatusOK)
	s.SetRoster("12", ltitest.Member("3", "Instructor"))
	s.configure("[[moodle]]\nurl = '" + s.URL + "/'\nkey_file = 'token'\n" +
		"dataset = 'synced'\ncourses = [12]\nevery_minutes = 0\n")
	product := object{ltitest.Claim + "tool_platform": object{"product_family_code": "moodle"}}
	grant := s.grantOf(s.enter(visit{User: "3", Role: "Instructor", Course: "12", Claims: product}))
	if grant.Datasets[0] != "synced" {
		t.Errorf("the grant is %+v", grant)
	}
	s.awaitRosterAfter(time.Time{})
}

func TestARosterThatIsNotWholeChangesNothing(t *testing.T) {
	s := connectedSchool(t)
	unregistered := ltitest.Start(t, s.url)
	s.SetRoster("M7", ltitest.Member("t2", "Instructor"),
		ltitest.Member("p1", "Learner"), ltitest.Member("p2", "Learner"), ltitest.Member("p3", "Learner"))
	leavers := []string{s.enter(instructor("t2")), s.enter(learner("p2"))}
	good := s.rosterStatus()
	s.SetRoster("M7",
		ltitest.Member("t1", "Instructor"), ltitest.Member("p9", "Learner"), ltitest.Member("p1", "Learner"))

	type misdeed = func(http.ResponseWriter, *http.Request, http.HandlerFunc)
	saying := func(body, link string) misdeed {
		return func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
			w.Header().Set("Link", link)
			_, _ = io.WriteString(w, body)
		}
	}
	for name, secondPage := range map[string]misdeed{
		"an error": func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
			w.WriteHeader(http.StatusBadGateway)
		},
		"half a page": func(w http.ResponseWriter, r *http.Request, usual http.HandlerFunc) {
			whole := httptest.NewRecorder()
			usual(whole, r)
			_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
		},
		"a redirect": func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
			http.Redirect(w, r, unregistered.URL+"/members", http.StatusTemporaryRedirect)
		},
		"nothing":               saying("", ""),
		"a web page":            saying("<html>", ""),
		"no list":               saying(`{"error": "later"}`, ""),
		"a member without id":   saying(`{"members": [{"roles": ["Learner"]}]}`, ""),
		"another course":        saying(`{"context": {"id": "S7"}, "members": []}`, ""),
		"a circle":              saying(`{"members": []}`, `<?course=M7&from=2>; rel="next"`),
		"a link elsewhere":      saying(`{"members": []}`, "<"+unregistered.URL+`/members>; rel="next"`),
		"a link that is no URL": saying(`{"members": []}`, `<http://[>; rel="next"`),
	} {
		restore := s.Replace("/members", func(w http.ResponseWriter, r *http.Request, usual http.HandlerFunc) {
			if r.FormValue("from") == "" {
				usual(w, r)
			} else {
				secondPage(w, r, usual)
			}
		})
		page := s.Launch(teacher)
		restore()
		s.sees(s.accepted(page), "p1", "p2", "p3")
		s.areOpen(leavers...)
		status := s.rosterStatus()
		if status.Failure == "" || !status.Read.Equal(good.Read) || !strings.Contains(page.Body, "could not be read") {
			t.Errorf("after %s the status is %+v, and the page %s", name, status, page.Body)
		}
	}
	s.enter(claiming(teacher, ltitest.RosterClaim, object{"context_memberships_url": unregistered.URL + "/members"}))
	if unregistered.Calls("/") > 0 {
		t.Error("an address that no administrator gave was called")
	}

	s.sees(s.enter(teacher), "p1", "p9")
	s.haveEnded(leavers...)
	if status := s.rosterStatus(); status.Failure != "" || !status.Read.After(good.Read) {
		t.Errorf("after a whole roster the status is %+v", status)
	}
}

func TestASlowRosterArrivesAfterTheLaunch(t *testing.T) {
	s := connectedSchool(t)
	for _, tool := range s.tools {
		tool.SetRosterWait(time.Millisecond)
	}
	launched := make(chan struct{})
	s.Replace("/members", func(w http.ResponseWriter, r *http.Request, usual http.HandlerFunc) {
		<-launched
		usual(w, r)
	})
	page := s.Launch(teacher)
	close(launched)
	if !strings.Contains(page.Body, "still on its way") {
		t.Errorf("the page is %s", page.Body)
	}
	s.awaitRosterAfter(time.Time{})
	s.sees(s.accepted(page), "p1", "p2", "p3")
}

func TestATeacherWhomTheRosterCallsALearnerIsNoStudentOnceTheyLaunch(t *testing.T) {
	s := connectedSchool(t)
	listed := func(id string) object { return ltitest.Member(id, "Learner") }
	s.SetRoster("M7", listed("p1"), listed("aide"), listed("tutor"))
	s.enter(teacher)
	s.enter(visit{User: "tutor", Role: "Learner", Course: "S7"})
	for _, user := range []string{"aide", "tutor"} {
		s.enter(visit{User: user, Role: "Instructor", Course: "M7"})
	}
	s.sees(s.enter(teacher), "p1")
	s.sees(adminKey, "p1", "tutor")
}

func TestAPageInPlaceOfAnAccessTokenIsToldInOneLine(t *testing.T) {
	s := connectedSchool(t)
	s.Replace("/token", func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		http.Error(w, strings.Repeat("<p>Exception</p>", 1000), http.StatusNotFound)
	})
	s.enter(teacher)
	want := "asking for an access token: " +
		"the platform answered 404 Not Found; check that it can fetch the tool's /lti/keys"
	if got := s.rosterStatus().Failure; got != want {
		t.Errorf("got %q", got)
	}
}
