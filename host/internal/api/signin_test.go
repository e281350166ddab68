package api_test

import (
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"cogdiag/host/internal/api"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/auth/openid"
	"cogdiag/host/internal/auth/openid/openidtest"
	"cogdiag/host/internal/config"
)

const signInRules = `
[[sign_in.rules]]
claim = "realm.roles"
has = "head"
role = "admin"

[[sign_in.rules]]
claim = "realm.roles"
has = "teacher"
role = "read"
datasets = ["maths"]
groups_claim = "classes"

[[sign_in.rules]]
claim = "realm.roles"
has = "pupil"
role = "student"
datasets = ["maths"]
student_claim = "number"

[[sign_in.rules]]
claim = "realm.roles"
has = "pupil"
role = "student"
datasets = ["maths"]
student_claim = "email"
`

// entrance is a server that people sign in to.
type entrance struct {
	*testServer
	provider *openidtest.Provider
}

func newEntrance(t *testing.T, c *testServer, settings string) entrance {
	provider, path := openidtest.Start(t), filepath.Join(t.TempDir(), "config.toml")
	must(0, os.WriteFile(path, []byte(provider.Settings("https://school.example/console/")+settings), 0o600))
	c.signIn = must(config.Load(path)).SignIn
	c.restart()
	return entrance{c, provider}
}

// person has a verified address, and any further claims.
func person(email string, further openidtest.Claims) openidtest.Visit {
	said := openidtest.Claims{"email": email, "email_verified": true}
	maps.Copy(said, further)
	return openidtest.Visit{Token: said}
}

func withRole(role string, classes ...string) openidtest.Claims {
	realm := openidtest.Claims{"roles": []string{"staff", role}}
	return openidtest.Claims{"name": "A. Teacher", "realm": realm, "classes": classes}
}

// visit goes to the provider as a browser does, and returns what that comes back with.
func (e entrance) visit(visit openidtest.Visit) openid.Return {
	e.provider.Expect(visit)
	departure := ask[openid.Departure](e.client, post, "/v1/sign-in", "", http.StatusOK)
	request := must(http.NewRequestWithContext(e.tb.Context(), get, departure.URL, nil))
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		e.tb.Fatal(err)
	}
	defer response.Body.Close()
	back := must(response.Location()).Query()
	return openid.Return{Verifier: departure.Verifier, Code: back.Get("code"), State: back.Get("state")}
}

func (e entrance) finish(back openid.Return) client {
	e.tb.Helper()
	session := ask[api.Session](e.client, post, "/v1/sessions", string(must(json.Marshal(back))), http.StatusCreated)
	return client{tb: e.tb, url: e.url, key: session.Secret}
}

func (e entrance) enter(visit openidtest.Visit) client {
	e.tb.Helper()
	return e.finish(e.visit(visit))
}

func (e entrance) turnAway(back openid.Return, status int, code string) {
	e.tb.Helper()
	got := ask[api.ErrorModel](e.client, post, "/v1/sessions", string(must(json.Marshal(back))), status)
	if got.Code != code {
		e.tb.Errorf("the refusal is %s (%s), want %s", got.Code, got.Detail, code)
	}
}

func TestABadTokenLetsNobodyIn(t *testing.T) {
	e := newEntrance(t, newTestServer(t), "")
	const email = "t@school.example"
	e.raw(post, "/v1/keys", `{"name": "t", "role": "admin", "account": "`+email+`"}`, http.StatusCreated)
	good := person(email, nil)
	for _, visit := range []openidtest.Visit{
		person(email, openidtest.Claims{"exp": time.Now().Add(-time.Minute).Unix()}),
		person(email, openidtest.Claims{"iss": "https://other.example"}),
		person(email, openidtest.Claims{"aud": "other"}),
		person(email, openidtest.Claims{"aud": []string{"other", openidtest.ClientID}, "azp": "other"}),
		person(email, openidtest.Claims{"nonce": "of an earlier sign-in"}),
		{Token: good.Token, Unsigned: true},
		{Token: good.Token, Forged: true},
	} {
		e.turnAway(e.visit(visit), http.StatusForbidden, "sign_in_refused")
	}
	unverified := person(email, openidtest.Claims{"email_verified": false})
	e.turnAway(e.visit(unverified), http.StatusForbidden, "email_not_verified")
	e.turnAway(e.visit(openidtest.Visit{}), http.StatusForbidden, "sign_in_without_account")
	e.turnAway(e.visit(person("stranger@school.example", nil)), http.StatusForbidden, "account_without_access")
	ofAnother := openidtest.Visit{UserInfo: person(email, openidtest.Claims{"sub": "another"}).Token}
	e.turnAway(e.visit(ofAnother), http.StatusServiceUnavailable, "sign_in_unavailable")

	mine, theirs := e.visit(good), e.visit(good)
	withTheirState := openid.Return{Verifier: mine.Verifier, Code: theirs.Code, State: theirs.State}
	e.turnAway(withTheirState, http.StatusForbidden, "sign_in_not_begun_here")
	withTheirCode := openid.Return{Verifier: mine.Verifier, Code: theirs.Code, State: mine.State}
	e.turnAway(withTheirCode, http.StatusForbidden, "sign_in_refused")
	e.finish(mine)
	e.turnAway(mine, http.StatusForbidden, "sign_in_refused")
}

func TestSignInOutlastsTheProvidersTroubles(t *testing.T) {
	e := newEntrance(t, newTestServer(t), signInRules)
	head := person("head@school.example", withRole("head"))
	e.provider.Expect(openidtest.Visit{Down: true})
	e.raw(post, "/v1/sign-in", "", http.StatusServiceUnavailable)
	signedIn := e.enter(head)
	e.provider.RotateKey()
	e.enter(head)
	e.enter(openidtest.Visit{UserInfo: head.Token})

	back := e.visit(head)
	e.provider.Expect(openidtest.Visit{Down: true})
	e.turnAway(back, http.StatusServiceUnavailable, "sign_in_unavailable")
	signedIn.raw(get, "/v1/keys", "", http.StatusOK)
}

func TestTheLogSaysWhyASignInFailed(t *testing.T) {
	e := newEntrance(t, newTestServer(t), signInRules)
	const email = "t@school.example"
	e.turnAway(e.visit(person(email, nil)), http.StatusForbidden, "account_without_access")
	unverified := person(email, openidtest.Claims{"email_verified": false})
	e.turnAway(e.visit(unverified), http.StatusForbidden, "email_not_verified")
	for _, code := range []string{"invalid_client", "unauthorized_client"} {
		e.turnAway(e.visit(openidtest.Visit{ClientError: code}), http.StatusServiceUnavailable, "sign_in_unavailable")
	}
	log := string(must(os.ReadFile(e.log)))
	causes := []string{"account_without_access", "realm.roles", "classes", "email_not_verified", "the client's secret"}
	for _, want := range causes {
		if !strings.Contains(log, want) {
			t.Errorf("the log lacks %q:\n%s", want, log)
		}
	}
	if strings.Contains(log, email) {
		t.Error("a person's address is in the log")
	}
}

func TestASessionEnds(t *testing.T) {
	e := newEntrance(t, newTestServer(t), "")
	const grant = `{"name": "k", "role": "read", "account": " Kim@School.example "}`
	issued := ask[api.IssuedKey](e.client, post, "/v1/keys", grant, http.StatusCreated)
	if issued.Secret != "" {
		t.Error("an account's grant has a secret")
	}
	e.raw(post, "/v1/keys", strings.ToLower(grant), http.StatusConflict)
	e.turnAway(e.visit(person("\u212aim@school.example", nil)), http.StatusForbidden, "account_without_access")

	kim := person("kim@school.example", nil)
	atSchool, atHome := e.enter(kim), e.enter(kim)
	e.raw(post, "/v1/sign-out", `{"secret": "`+atSchool.key+`"}`, http.StatusNoContent)
	e.restart()
	atSchool.url, atHome.url = e.url, e.url
	atSchool.raw(get, "/v1/me", "", http.StatusUnauthorized)
	atHome.raw(get, "/v1/me", "", http.StatusOK)
	e.raw(remove, "/v1/keys/"+issued.ID, "", http.StatusNoContent)
	e.raw(post, "/v1/keys", grant, http.StatusCreated)
	atHome.raw(get, "/v1/me", "", http.StatusUnauthorized)

	first := e.enter(kim)
	for range 20 {
		e.enter(kim)
	}
	first.raw(get, "/v1/me", "", http.StatusUnauthorized)
	if log := string(must(os.ReadFile(e.log))); strings.Contains(log, first.key) {
		t.Error("a session's secret is in the log")
	}

	e.signIn.SessionHours = 1e-12
	e.restart()
	e.enter(kim).raw(get, "/v1/me", "", http.StatusUnauthorized)
}

func TestAccessByARuleFollowsTheClaims(t *testing.T) {
	c, data := trainedServer(t)
	e := newEntrance(t, c, signInRules)
	const email = "t@school.example"
	inA, inB := maths+"/students/"+data.Students[0].ID, maths+"/students/"+data.Students[1].ID

	e.turnAway(e.visit(person(email, withRole("teacher"))), http.StatusForbidden, "account_without_access")
	teacher := e.enter(person(email, withRole("teacher", "7a")))
	teacher.raw(get, inA, "", http.StatusOK)
	teacher.raw(get, inB, "", http.StatusNotFound)

	e.enter(person(email, withRole("teacher", "7b")))
	teacher.raw(get, inA, "", http.StatusNotFound)
	teacher.raw(get, inB, "", http.StatusOK)
	e.turnAway(e.visit(person(email, withRole("cook", "7b"))), http.StatusForbidden, "account_without_access")
	teacher.raw(get, inB, "", http.StatusUnauthorized)
	if trail := e.raw(get, "/v1/audit", "", http.StatusOK); !strings.Contains(trail, email) {
		t.Errorf("the audit trail does not name the person: %s", trail)
	}

	teacher = e.enter(person(email, withRole("teacher", "7b")))
	e.raw(patch, "/v1/keys/"+fetch[auth.Key](teacher, "/v1/me").ID, `{"groups": ["7a"]}`, http.StatusOK)
	edited := ask[auth.Key](e.enter(person(email, withRole("head"))), get, "/v1/me", "", http.StatusOK)
	if edited.Role != auth.Read || !slices.Equal(edited.Groups, []string{"7a"}) {
		t.Errorf("a rule replaced an administrator's edit: %+v", edited)
	}
}
