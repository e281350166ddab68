package lti_test

import (
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"cogdiag/host/internal/api"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/connect/lti/ltitest"
)

func TestAnInstructorSeesTheirClassAndAStudentThemselves(t *testing.T) {
	s := connectedSchool(t)
	s.SetRoster("S7", ltitest.Member("p3", "Learner"), ltitest.Member("p4", "Learner"))
	maths := s.enter(teacher)
	science := visit{User: "t2", Role: "Instructor", Course: "S7"}
	// A course's name is its teacher's to choose, and opens no other class.
	s.sees(s.enter(claiming(science, ltitest.Claim+"context", object{"id": "S7", "label": "M7"})), "p3", "p4")
	s.sees(maths, "p1", "p2", "p3")

	own := s.enter(pupil)
	ownID := s.grantOf(own).Student
	otherID := s.grantOf(s.enter(visit{User: "p4", Role: "Learner", Course: "S7"})).Student
	page := s.get(own, students+"/"+url.PathEscape(ownID)+"/progress", http.StatusOK)
	if !strings.Contains(page, "p1") {
		t.Errorf("the student's page is %s", page)
	}
	s.get(own, students+"/"+url.PathEscape(otherID)+"/progress", http.StatusNotFound)
	s.get(own, students, http.StatusForbidden)
	s.get(maths, students+"/"+url.PathEscape(otherID), http.StatusNotFound)
	s.sees(adminKey, "p1", "p2", "p3", "p4")
}

func TestOnlyTheMainRoleInTheCourseCounts(t *testing.T) {
	s := connectedSchool(t)
	const vocabulary = "http://purl.imsglobal.org/vocab/lis/v2/"
	for _, test := range []struct {
		want  auth.Role
		roles []string
	}{
		{auth.Read, []string{"Instructor"}},
		{auth.Read, []string{ltitest.Role + "Learner", ltitest.Role + "Instructor"}},
		{auth.Student, []string{ltitest.Role + "Learner", vocabulary + "institution/person#Instructor"}},
		{auth.Student, []string{ltitest.Role + "Learner", vocabulary + "membership/Instructor#TeachingAssistant"}},
		{"", []string{vocabulary + "membership/Learner#Instructor"}},
		{"", []string{vocabulary + "system/person#Administrator", vocabulary + "institution/person#Student"}},
		{"", []string{ltitest.Role + "Mentor"}},
		{"", nil},
	} {
		page := s.Launch(claiming(pupil, ltitest.Claim+"roles", test.roles))
		if test.want == "" {
			s.refused(page, "lti_role_without_page")
		} else if got := s.grantOf(s.accepted(page)).Role; got != test.want {
			t.Errorf("%q gives the role %s, want %s", test.roles, got, test.want)
		}
	}
}

func TestABadLaunchLetsNobodyIn(t *testing.T) {
	s := connectedSchool(t)
	for code, visits := range map[string][]visit{
		"lti_launch_over": {claiming(pupil, "exp", time.Now().Add(-time.Second).Unix())},
		"lti_token_refused": {
			{User: "t1", Role: "Instructor", Course: "M7", Unsigned: true},
			{User: "t1", Role: "Instructor", Course: "M7", Forged: true},
			claiming(pupil, "iss", "https://other.example"),
			claiming(pupil, "aud", "other"),
			claiming(pupil, "aud", []string{ltitest.ClientID, "other"}),
			claiming(pupil, "azp", "other"),
			claiming(pupil, "nonce", "of an earlier login"),
			claiming(pupil, "nonce", nil),
			claiming(pupil, "exp", nil),
			claiming(pupil, "nbf", time.Now().Add(time.Hour).Unix()),
			claiming(pupil, ltitest.Claim+"roles", "Instructor"),
		},
		"lti_deployment_unknown": {
			claiming(pupil, ltitest.Claim+"deployment_id", "2"), claiming(pupil, ltitest.Claim+"deployment_id", nil),
		},
		"lti_message_unsupported": {
			claiming(pupil, ltitest.Claim+"message_type", "LtiDeepLinkingRequest"),
			claiming(pupil, ltitest.Claim+"version", "1.1.0"),
		},
		"lti_launch_anonymous":      {claiming(pupil, "sub", nil)},
		"lti_launch_without_course": {claiming(teacher, ltitest.Claim+"context", nil)},
	} {
		for _, v := range visits {
			s.refused(s.Launch(v), code)
		}
	}

	mine, theirs := s.Begin(pupil), s.Begin(teacher)
	send := func(state, token string) ltitest.Page {
		return s.Send(ltitest.Post{Header: mine.Header, Form: url.Values{"state": {state}, "id_token": {token}}})
	}
	state, token := mine.Form.Get("state"), mine.Form.Get("id_token")
	s.refused(send(state, theirs.Form.Get("id_token")), "lti_token_refused")
	s.refused(send(state, ""), "lti_token_refused")
	s.refused(send("", token), "lti_launch_not_begun_here")
	s.refused(send(token, token), "lti_launch_not_begun_here")
	s.refused(send(state[:strings.LastIndex(state, ".")+1], token), "lti_launch_not_begun_here")
	s.refused(send(state, strings.Repeat("x", 300<<10)), "lti_form_unreadable")
	s.refused(s.Send(ltitest.Post{Header: mine.Header, Form: url.Values{"error": {"x"}}}), "lti_platform_refused")
	s.refused(s.Open(s.url+"/lti/launch?"+mine.Form.Encode()), "lti_opened_directly")
	s.refused(s.Open(s.url+"/lti/login"), "lti_opened_directly")
	s.refused(s.Open(s.url+"/lti/login?iss=https://other.example"), "lti_platform_unknown")
	s.refused(s.Open(s.url+"/lti/login?client_id=other&iss="+s.URL), "lti_platform_unknown")
	s.sees(adminKey)

	s.accepted(s.Send(mine))
	s.refused(s.Send(mine), "lti_launch_over")
}

func TestALaunchThatIsSentSeveralTimesAtOnceCountsOnce(t *testing.T) {
	s := connectedSchool(t)
	post := s.Begin(pupil)
	var accepted atomic.Int64
	var sending sync.WaitGroup
	for range 8 {
		sending.Go(func() {
			if s.Send(post).Secret != "" {
				accepted.Add(1)
			}
		})
	}
	sending.Wait()
	if accepted.Load() != 1 {
		t.Errorf("it was accepted %d times", accepted.Load())
	}
}

func TestALaunchCountsOnlyInTheBrowserThatBeganIt(t *testing.T) {
	s := connectedSchool(t)
	const elsewhere = "https://elsewhere.example"
	anothersCookie := s.Begin(teacher).Cookie
	for _, test := range []struct {
		origin, destination string
		hasCookie, isLetIn  bool
	}{
		{s.URL, "iframe", false, true},
		{"null", "iframe", false, true},
		{s.URL, "", false, true},
		{s.URL, "document", true, true},
		{"null", "document", true, true},
		{elsewhere, "iframe", false, false},
		{elsewhere, "document", false, false},
		{elsewhere, "", false, false},
		{s.URL, "document", false, false},
		{s.URL, "empty", false, false},
		{"null", "document", false, false},
		{"null", "", false, false},
		{"", "", false, false},
	} {
		post := s.Begin(pupil)
		post.Header = http.Header{"Origin": {test.origin}, "Sec-Fetch-Dest": {test.destination}}
		post.Header.Set("Cookie", anothersCookie)
		if test.hasCookie {
			post.Header.Set("Cookie", post.Cookie)
		}
		page := s.Send(post)
		if (page.Secret != "") != test.isLetIn {
			t.Errorf("%+v got %d, %s", test, page.Status, page.Code)
		}
		if framers(page) != s.URL || page.Header.Get("Cache-Control") != "no-store" {
			t.Errorf("%+v got the headers %v", test, page.Header)
		}
	}
}

func TestRotatedKeysKeepWorking(t *testing.T) {
	s := connectedSchool(t)
	s.enter(pupil)
	s.RotateKey()
	restore := s.Replace("/keys", func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		http.Error(w, "down", http.StatusServiceUnavailable)
	})
	s.refused(s.Launch(pupil), "lti_token_refused")
	restore()
	s.enter(pupil)
}

func TestEqualIdsOfTwoPlatformsOrDeploymentsAreNotTheSame(t *testing.T) {
	s := connectedSchool(t)
	other := ltitest.Start(t, s.url)
	s.register(other.Registration("maths"))
	s.edit(object{"deployments": []string{ltitest.Deployment, "2"}, "token_url": ""})
	if s.grantOf(s.enter(pupil)).Student == s.grantOf(s.accepted(other.Launch(pupil))).Student {
		t.Error("two platforms' users of one id are one student")
	}
	s.refused(other.Launch(claiming(teacher, "iss", s.URL)), "lti_token_refused")

	inSecond := claiming(teacher, ltitest.Claim+"deployment_id", "2")
	onMoodle := func(v visit) visit {
		return claiming(v, ltitest.Claim+"tool_platform", object{"product_family_code": "moodle"})
	}
	groups := func(page ltitest.Page) []string { return s.grantOf(s.accepted(page)).Groups }
	first := groups(s.Launch(teacher))
	if slices.Equal(first, groups(other.Launch(teacher))) || slices.Equal(first, groups(s.Launch(inSecond))) {
		t.Error("two courses of one id are one group")
	}
	if !slices.Equal(groups(s.Launch(onMoodle(teacher))), groups(s.Launch(onMoodle(inSecond)))) {
		t.Error("one course of a Moodle is two groups")
	}
}

func TestAnErasedStudentOrADeletedDatasetStaysAway(t *testing.T) {
	s := connectedSchool(t)
	s.enter(teacher)
	own := s.enter(pupil)
	s.call(adminKey, http.MethodDelete, students+"/"+url.PathEscape(s.grantOf(own).Student), nil, http.StatusAccepted)
	s.get(own, "/v1/me", http.StatusUnauthorized)
	s.refused(s.Launch(pupil), "lti_student_erased")
	s.enter(teacher)
	s.sees(adminKey, "p2", "p3")

	s.call(adminKey, http.MethodDelete, "/v1/datasets/maths", nil, http.StatusAccepted)
	s.refused(s.Launch(teacher), "lti_dataset_missing")
	s.refused(s.Launch(pupil), "lti_dataset_missing")
	s.get(adminKey, students, http.StatusNotFound)
}

func TestTheAuditTrailNamesAnInstructorAndNoStudent(t *testing.T) {
	s := connectedSchool(t)
	secret := s.enter(teacher)
	s.sees(secret, "p1", "p2", "p3")
	s.enter(pupil)
	s.call(adminKey, http.MethodDelete, s.platformPath, nil, http.StatusNoContent)
	trail := s.get(adminKey, "/v1/audit", http.StatusOK)
	var named []string
	for _, event := range decode[api.EventPage](trail).Events {
		if event.Name == "Person t1 (user t1 of Campus)" {
			named = append(named, event.Action)
		}
	}
	if !slices.Equal(named, []string{"launch", "read-students"}) || strings.Contains(trail, "Person p1") {
		t.Errorf("the trail is %s", trail)
	}
	if log := string(must(os.ReadFile(s.log))); strings.Contains(log, "Person") || strings.Contains(log, secret) {
		t.Errorf("the log has a name or a secret:\n%s", log)
	}
}

func TestAPlatformsTextStaysText(t *testing.T) {
	s := connectedSchool(t)
	const markup = "</script><b>"
	for _, page := range []ltitest.Page{
		s.Launch(claiming(teacher, ltitest.Claim+"context", object{"id": "M7", "label": markup})),
		s.Open(s.url + "/lti/login?iss=" + url.QueryEscape(markup)),
	} {
		if strings.Contains(page.Body, "<b>") || !strings.Contains(page.Body, "/script") {
			t.Errorf("the page is %s", page.Body)
		}
	}
}

func TestAnInstructorTagsTheQuizzesOfTheirClassAndNoOther(t *testing.T) {
	s := connectedSchool(t)
	own := s.enter(teacher)
	learner := s.enter(pupil)
	outsider := s.enter(visit{User: "p9", Role: "Learner", Course: "S7"})
	s.uploadSheet("ours.csv", "student,Q1,Q2\n"+s.grantOf(learner).Student+",1,0\n")
	s.uploadSheet("theirs.csv", "student,Q1,Q2\n"+s.grantOf(outsider).Student+",1,0\n")
	tag := func(key, exercise string, want int) {
		tags := object{"exercises": []object{{"id": exercise, "concepts": []string{"halves"}}}}
		s.call(key, http.MethodPost, "/v1/datasets/maths/tags", tags, want)
	}
	tag(own, "Q1", http.StatusNoContent)
	tag(own, "theirs:Q1", http.StatusNotFound)
	tag(own, "made up", http.StatusNotFound)
	tag(learner, "Q2", http.StatusForbidden)
	if got := s.get(adminKey, "/v1/datasets/maths/exercises", http.StatusOK); strings.Count(got, "halves") != 1 {
		t.Errorf("the exercises are %s", got)
	}
	// An exercise that came in a batch is in no quiz.
	loose := object{"exercises": []object{{"id": "loose"}}}
	s.call(adminKey, http.MethodPatch, "/v1/datasets/maths", loose, http.StatusOK)
	answer := object{"student": s.grantOf(learner).Student, "exercise": "loose", "score": 1}
	s.call(adminKey, http.MethodPost, "/v1/datasets/maths/responses", object{"responses": []object{answer}}, 200)
	left := s.get(own, "/v1/datasets/maths/exercises?untagged=true&taggable=true", http.StatusOK)
	if !strings.Contains(left, `"total":2`) || strings.Contains(left, "theirs") {
		t.Errorf("the teacher is asked to tag %s", left)
	}
	tag(own, "loose", http.StatusNoContent)
	if got := s.get(adminKey, "/v1/datasets/maths/changes", http.StatusOK); !strings.Contains(got, "user t1 of") {
		t.Errorf("the changes are %s", got)
	}
}
