package api_test

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/config"
	"cogdiag/host/internal/connect/lti"
	"cogdiag/host/internal/connect/lti/ltitest"
)

// What each route needs is stated here a second time, by parts of "METHOD /path$", so that a slip in a route shows.
var (
	openRoutes    = []string{"/healthz", "/readyz", "/xapi/about", "/v1/sign-in", "/v1/sessions", "/v1/sign-out"}
	studentRoutes = []string{"/v1/me$", "/students/{student}/progress$"}
	// Otherwise a GET needs the role read, and any other method write.
	readingPosts = []string{"/diagnose$", "/predict$", "/explain$"}
	writersGets  = []string{"/changes$", "/tag-suggestions$", "/v1/jobs", "/v1/kinds$", "/v1/connections$"}
	adminRoutes  = []string{
		"/v1/lti/",
		"/v1/keys", "/v1/audit", "/backup", "/compactions", "/promote", "/rollback", "/pin$", "/readers$",
		"/versions/{version}/file", "POST /v1/models/{name}/versions", "DELETE /v1/models",
		"POST /v1/datasets/{dataset}/text-profile",
		"DELETE /v1/datasets/{dataset}$", "DELETE /v1/datasets/{dataset}/students/{student}$",
	}
	// An instructor who has launched reaches these too.
	taggingRoutes = []string{"/tags$", "/tag-suggestions$"}
	// A grant that names datasets reaches these only in part, and no other route that is not under one of them.
	filteredRoutes = []string{"/v1/me$", "/v1/kinds$", "/v1/models$", "/v1/datasets$", "/v1/jobs", "/v1/connections$"}
)

func (r documentedRoute) isAmong(parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool {
		return strings.Contains(r.method+" "+r.path+"$", part)
	})
}

func (r documentedRoute) leastRole() auth.Role {
	switch {
	case r.isAmong(studentRoutes):
		return auth.Student
	case r.isAmong(adminRoutes):
		return auth.Admin
	case r.method == get && !r.isAmong(writersGets) || r.isAmong(readingPosts):
		return auth.Read
	default:
		return auth.Write
	}
}

// identity is one kind of caller. One with no role is not let in at all.
type identity struct {
	name   string
	client client
	role   auth.Role
	// dataset is the only one that it reaches, if it is limited.
	dataset string
}

const letIn = 0

const instructor = "an instructor who has launched"

// meets returns the status with which a route about maths must refuse the identity, or letIn.
func (who identity) meets(route documentedRoute) int {
	roles := []auth.Role{auth.Student, auth.Read, auth.Write, auth.Admin}
	isAboutMaths := route.isAmong([]string{"/v1/datasets/{dataset}", "/v1/models/{name}"})
	if route.isAmong([]string{"/readers$"}) { // It names the holders of the whole server's keys.
		isAboutMaths = false
	}
	reaches := who.dataset == "" || route.isAmong(filteredRoutes) || isAboutMaths && who.dataset == "maths"
	switch {
	case route.isAmong(openRoutes):
		return letIn
	case who.name == instructor && route.isAmong(taggingRoutes):
		return letIn
	case who.role == "":
		return http.StatusUnauthorized
	case slices.Index(roles, who.role) < slices.Index(roles, route.leastRole()) || !reaches:
		return http.StatusForbidden
	default:
		return letIn
	}
}

func everyKindOfIdentity(e entrance, student string) []identity {
	key := func(grant string) client { return e.issue(`{"name": "k", ` + grant + `}`) }
	revoked := key(`"role": "admin"`)
	e.raw(remove, "/v1/keys/"+fetch[auth.Key](revoked, "/v1/me").ID, "", http.StatusNoContent)
	head := person("head@school.example", withRole("head"))
	signedOut := e.enter(head)
	e.raw(post, "/v1/sign-out", `{"secret": "`+signedOut.key+`"}`, http.StatusNoContent)
	e.raw(post, "/v1/keys", `{"name": "w", "role": "write", "account": "w@school.example"}`, http.StatusCreated)
	const inMaths = `"datasets": ["maths"]`
	return []identity{
		{"nobody", client{tb: e.tb, url: e.url}, "", ""},
		{"a made-up key", client{tb: e.tb, url: e.url, key: "cogdiag_session_" + strings.Repeat("0f", 29)}, "", ""},
		{"a revoked key", revoked, "", ""},
		{"a session that has ended", signedOut, "", ""},
		{"a student's key", key(`"role": "student", "student": "` + student + `", ` + inMaths), auth.Student, "maths"},
		{"a teacher's key", key(`"role": "read", "groups": ["7a"], ` + inMaths), auth.Read, "maths"},
		{"a reader's key", key(`"role": "read"`), auth.Read, ""},
		{"a writer's key", key(`"role": "write"`), auth.Write, ""},
		{"the dataset's admin key", key(`"role": "admin", ` + inMaths), auth.Admin, "maths"},
		{"another dataset's admin key", key(`"role": "admin", "datasets": ["art"]`), auth.Admin, "art"},
		{"an admin key", key(`"role": "admin"`), auth.Admin, ""},
		{"a student signed in", e.enter(pupil("p@school.example", student)), auth.Student, "maths"},
		{"a teacher signed in", e.enter(person("t@school.example", withRole("teacher", "7a"))), auth.Read, "maths"},
		{"a writer signed in", e.enter(person("w@school.example", nil)), auth.Write, ""},
		{"an administrator signed in", e.enter(head), auth.Admin, ""},
		{"a student who has launched", e.launch("Learner", student, false), auth.Student, "maths"},
		{instructor, e.launch("Instructor", student, false), auth.Read, "maths"},
		{"an instructor whose platform is removed", e.launch("Instructor", student, true), "", ""},
	}
}

// launch registers a platform, and comes from it in a role. In the role Learner it is the given student.
func (e entrance) launch(role, student string, thenRemove bool) client {
	platform := ltitest.Start(e.tb, e.url)
	registration := platform.Registration("maths")
	registration["link_by"], registration["token_url"] = "idnumber", ""
	body := string(platform.Encode(registration))
	added := ask[lti.Platform](e.client, post, "/v1/lti/platforms", body, http.StatusCreated)
	claims := ltitest.Object{"name": "Pupil 1", ltitest.Claim + "lis": ltitest.Object{"person_sourcedid": student}}
	page := platform.Launch(ltitest.Visit{User: "5", Role: role, Course: "M7", Claims: claims})
	launched := client{tb: e.tb, url: e.url, key: page.Secret}
	launched.raw(get, "/v1/me", "", http.StatusOK)
	if thenRemove {
		e.raw(remove, "/v1/lti/platforms/"+added.ID, "", http.StatusNoContent)
	}
	return launched
}

func TestLTIIsOffUntilItIsConfigured(t *testing.T) {
	c := newTestServer(t)
	for _, path := range []string{lti.LoginPath, lti.LaunchPath, lti.KeysPath, lti.RegisterPath} {
		c.raw(get, path, "", http.StatusNotFound)
	}
	const invitation = `{"name": "m", "dataset": "m", "address": "https://m.example"}`
	c.raw(post, "/v1/lti/invitations", invitation, http.StatusConflict)
}

func TestEveryRouteWithEveryKindOfIdentity(t *testing.T) {
	c, data := trainedServer(t)
	c.raw(put, "/v1/datasets/art", "", http.StatusOK)
	c.tool = &config.LTI{ConsoleURL: "https://school.example/console/", SessionHours: 1}
	e, student := newEntrance(t, c, signInRules), data.Students[0].ID
	identities := everyKindOfIdentity(e, student)
	trail, docs := e.raw(get, "/v1/audit", "", http.StatusOK), e.raw(get, "/docs", "", http.StatusOK)
	for _, route := range e.routes() {
		if !strings.Contains(docs, route.path) {
			t.Errorf("the page of docs lacks %s", route.path)
		}
		if isOpen := len(route.Security) == 0; isOpen != route.isAmong(openRoutes) {
			t.Errorf("%s %s: documented as open is %t", route.method, route.path, isOpen)
		}
		for _, who := range identities {
			path, want := route.about(student), who.meets(route)
			if want == letIn {
				path += "?no_such_parameter=1" // It is refused after the identity is checked, so nothing changes.
			}
			got, _ := who.client.call(route.method, path, []byte("{}"), io.Discard)
			if got != http.StatusUnauthorized && got != http.StatusForbidden {
				got = letIn
			}
			if got != want {
				t.Errorf("%s %s by %s: got %d, want %d", route.method, route.path, who.name, got, want)
			}
		}
	}
	if after := e.raw(get, "/v1/audit", "", http.StatusOK); after != trail {
		t.Errorf("refused requests left this trail: %s", after)
	}
}

func TestAKeyReachesNothingBeyondItsGrantThroughAListOrAParameter(t *testing.T) {
	c, _ := trainedServer(t)
	c.raw(put, "/v1/datasets/art", "", http.StatusOK)
	artist := c.issue(`{"name": "a", "role": "admin", "datasets": ["art"]}`)
	for _, route := range c.routes() {
		if route.isAmong([]string{"{job}"}) {
			artist.raw(route.method, route.about(""), "{}", http.StatusNotFound)
		} else if route.isAmong(filteredRoutes) {
			if seen := artist.raw(route.method, route.path, "", http.StatusOK); strings.Contains(seen, "maths") {
				t.Errorf("another dataset's key gets %s from %s", seen, route.path)
			}
		}
	}
	artist.raw(get, "/v1/datasets/art/summary?model=maths", "", http.StatusForbidden)
	artist.raw(post, "/v1/datasets/art/trainings", `{"model": "factors", "name": "maths"}`, http.StatusForbidden)
	writer := c.issue(`{"name": "w", "role": "write"}`)
	writer.raw(post, maths+"/trainings", `{"model": "factors", "promote": true}`, http.StatusForbidden)
	writer.raw(post, maths+"/files?replace=true", "", http.StatusForbidden)
}
