package lti_test

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"cogdiag/host/internal/api"
	"cogdiag/host/internal/connect/lti/ltitest"
)

const invitations = "/v1/lti/invitations"

func (s *school) invite(key string) api.IssuedInvitation {
	s.t.Helper()
	request := object{"name": "Campus", "dataset": "maths", "address": s.URL + "/"}
	return decode[api.IssuedInvitation](s.call(key, http.MethodPost, invitations, request, http.StatusCreated))
}

func TestAnInvitationRegistersOnePlatformOnce(t *testing.T) {
	s := newSchool(t)
	invitation, withdrawn := s.invite(adminKey), s.invite(adminKey)
	s.call(adminKey, http.MethodDelete, invitations+"/"+withdrawn.ID, nil, http.StatusNoContent)
	_, secret, _ := strings.Cut(invitation.URL, "=")
	if listed := s.get(adminKey, platforms, http.StatusOK); strings.Contains(listed, secret) {
		t.Error("an invitation's secret is listed")
	}
	bare := s.url + "/lti/register?"
	for _, address := range []string{withdrawn.URL, bare + "invitation=" + invitation.ID, bare} {
		s.refused(s.Open(s.Registering(address)), "lti_invitation_not_found")
	}
	s.refused(s.Open(invitation.URL), "lti_invitation_opened_directly")
	if s.Calls("/") > 0 {
		t.Error("the platform was called without an invitation")
	}
	s.refused(s.Open(strings.Replace(s.Registering(invitation.URL), ltitest.RegistrationToken, "old", 1)),
		"lti_registration_failed")

	if page := s.Open(s.Registering(invitation.URL)); page.Status != http.StatusOK || framers(page) != s.URL {
		t.Fatalf("the registration got %d, %s, and may be framed by %s", page.Status, page.Code, framers(page))
	}
	s.refused(s.Open(s.Registering(invitation.URL)), "lti_invitation_not_found")
	listed := s.listed()
	if len(listed.Platforms) != 1 || len(listed.Invitations) != 0 || s.Tool()["jwks_uri"] != listed.Tool.KeysURL {
		t.Errorf("the list is %+v, and the platform knows %v", listed, s.Tool())
	}
	s.SetRoster("M7", ltitest.Member("p1", "Learner"))
	s.sees(s.enter(teacher), "p1")
	if log := string(must(os.ReadFile(s.log))); strings.Contains(log, secret) {
		t.Error("an invitation's secret is in the log")
	}
}

func TestAnInvitationEndsWithTheAccessOfWhoeverMadeIt(t *testing.T) {
	s := newSchool(t)
	grant := object{"name": "leaver", "role": "admin"}
	leaver := decode[api.IssuedKey](s.call(adminKey, http.MethodPost, "/v1/keys", grant, http.StatusCreated))
	invitation := s.invite(leaver.Secret)
	s.call(adminKey, http.MethodDelete, "/v1/keys/"+leaver.ID, nil, http.StatusNoContent)
	s.refused(s.Open(s.Registering(invitation.URL)), "lti_invitation_not_found")
}

func TestARegistrationCallsAndTrustsOnlyTheInvitedAddress(t *testing.T) {
	s := newSchool(t)
	unregistered, invitation := ltitest.Start(t, s.url), s.invite(adminKey).URL
	s.refused(s.Open(unregistered.Registering(invitation)), "lti_address_not_given")
	for field, address := range unregistered.Configuration() {
		restore := s.Replace("/configuration", func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
			_, _ = w.Write(s.Encode(with(s.Configuration(), object{field: address})))
		})
		s.refused(s.Open(s.Registering(invitation)), "lti_address_not_given")
		restore()
	}
	redirect := func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
		http.Redirect(w, r, unregistered.URL+r.URL.Path, http.StatusTemporaryRedirect)
	}
	for _, path := range []string{"/configuration", "/register"} {
		restore := s.Replace(path, redirect)
		s.refused(s.Open(s.Registering(invitation)), "lti_registration_failed")
		restore()
	}
	if len(s.listed().Platforms) > 0 {
		t.Error("a platform was registered")
	}

	s.Open(s.Registering(invitation))
	restore := s.Replace("/keys", redirect)
	s.refused(s.Launch(teacher), "lti_token_refused")
	restore()
	s.Replace("/token", redirect)
	s.enter(teacher)
	if unregistered.Calls("/") > 0 {
		t.Error("an address that no administrator gave was called")
	}
}

func TestARegistrationByHandIsChecked(t *testing.T) {
	s := newSchool(t)
	for _, fault := range []object{
		{"name": " "}, {"dataset": "a/b"}, {"client_id": ""}, {"deployments": []string{" "}}, {"link_by": "name"},
		{"issuer": "platform.example"}, {"auth_url": "javascript:alert(1)"},
		{"keys_url": "http://platform.example/keys"},
		{"token_url": "https://user@platform.example/"}, {"course_datasets": object{"1": ""}},
		{"other_addresses": []string{"https://*.example"}}, {"other_addresses": []string{"https://a.example;sandbox"}},
	} {
		body := with(s.Registration("maths"), fault)
		answer := s.call(adminKey, http.MethodPost, platforms, body, http.StatusUnprocessableEntity)
		for field := range fault {
			if !strings.Contains(answer, "body."+field) {
				t.Errorf("%v is refused with %s", fault, answer)
			}
		}
	}
	s.get(adminKey, students, http.StatusNotFound)

	pasted := object{"issuer": " " + s.URL + "\n", "client_id": ltitest.ClientID + " "}
	path := s.register(with(s.Registration("maths"), pasted))
	s.enter(pupil)
	s.call(adminKey, http.MethodPost, platforms, s.Registration("art"), http.StatusConflict)
	second := with(s.Registration("art"), object{"client_id": "second", "deployments": []string{"2"}})
	s.call(adminKey, http.MethodPut, path, second, http.StatusUnprocessableEntity)

	s.register(second)
	login := s.url + "/lti/login?iss=" + s.URL
	s.refused(s.Open(login), "lti_platform_ambiguous")
	if to := s.Open(login + "&lti_deployment_id=2").Header.Get("Location"); !strings.Contains(to, "client_id=second") {
		t.Errorf("the second deployment's login leads to %s", to)
	}
}

func TestRemovingAPlatformEndsItsSessionsAndItsFraming(t *testing.T) {
	s := connectedSchool(t)
	other := ltitest.Start(t, s.url)
	further := object{"other_addresses": []string{"https://A.example:443/x"}}
	otherPath := s.register(with(other.Registration("maths"), further))
	stays := other.Launch(pupil)
	ending, begun := []string{s.enter(teacher), s.enter(pupil)}, s.Begin(pupil)
	if got := strings.Fields(framers(s.Open(s.url + "/console/"))); len(got) != 3 || !slices.Contains(got, s.URL) {
		t.Errorf("the console may be framed by %q", got)
	}

	s.call(adminKey, http.MethodDelete, s.platformPath, nil, http.StatusNoContent)
	s.call(adminKey, http.MethodDelete, s.platformPath, nil, http.StatusNotFound)
	for _, secret := range ending {
		s.get(secret, "/v1/me", http.StatusUnauthorized)
	}
	s.refused(s.Send(begun), "lti_platform_not_found")
	s.get(s.accepted(stays), "/v1/me", http.StatusOK)
	for _, page := range []ltitest.Page{stays, s.Open(s.url + "/console/")} {
		if got := framers(page); got != other.URL+" https://a.example" {
			t.Errorf("a page may be framed by %s", got)
		}
	}
	s.call(adminKey, http.MethodDelete, otherPath, nil, http.StatusNoContent)
	if got := framers(s.Open(s.url + "/console/")); got != "'none'" {
		t.Errorf("without a platform the console may be framed by %s", got)
	}
}

func TestALaunchThatIsUnderWayEndsWithItsPlatform(t *testing.T) {
	s := connectedSchool(t)
	s.Replace("/token", func(w http.ResponseWriter, r *http.Request, usual http.HandlerFunc) {
		s.call(adminKey, http.MethodDelete, s.platformPath, nil, http.StatusNoContent)
		usual(w, r)
	})
	s.refused(s.Launch(teacher), "lti_platform_not_found")
	s.sees(adminKey)
}

func TestACourseCanBeMovedToAnotherDataset(t *testing.T) {
	s := connectedSchool(t)
	before := s.enter(teacher)
	s.edit(object{"course_datasets": object{s.listed().Platforms[0].Courses[0].ID: "art"}})
	s.get(before, "/v1/me", http.StatusUnauthorized)
	for want, v := range map[string]visit{"art": teacher, "maths": {User: "p1", Role: "Learner", Course: "S7"}} {
		if got := s.grantOf(s.enter(v)).Datasets; !slices.Equal(got, []string{want}) {
			t.Errorf("course %s is in %q, want %s", v.Course, got, want)
		}
	}
}

func TestTheKeySetIsPublicAndTheSameOnEveryServer(t *testing.T) {
	s := newSchool(t)
	first, second := s.Open(s.url+"/lti/keys").Body, s.Open(s.url+"/lti/keys").Body
	if first != second || !strings.Contains(first, `"n"`) || strings.Contains(first, `"d"`) {
		t.Errorf("the key sets are %s and %s", first, second)
	}
}
