package ltitest

import (
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/go-json-experiment/json"
)

const (
	accessToken = "an-access-token"
	rosterScope = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
	// pageSize is small, so that every roster has several pages.
	pageSize = 2
)

// Member returns someone as a roster lists them, with a role's short name as Moodle gives it.
func Member(user, role string) Object {
	return Object{"user_id": user, "name": nameOf(user), "roles": []string{role}, "status": "Active"}
}

// SetRoster says who is in a course.
func (p *Platform) SetRoster(course string, members ...Object) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rosters[course] = members
}

func (p *Platform) serveKeys(w http.ResponseWriter, _ *http.Request) {
	key := p.currentKey()
	p.answer(w, jose.JSONWebKeySet{Keys: []jose.JSONWebKey{key.Public()}})
}

func (p *Platform) serveToken(w http.ResponseWriter, r *http.Request) {
	err := p.checkAssertion(r.PostFormValue("client_assertion"))
	if err != nil || r.PostFormValue("grant_type") != "client_credentials" || r.PostFormValue("scope") != rosterScope {
		http.Error(w, fmt.Sprint("invalid_client: ", err), http.StatusBadRequest)
		return
	}
	p.answer(w, Object{"access_token": accessToken, "token_type": "Bearer", "expires_in": 3600})
}

// ToolKeys returns the keys by which the platform knows the tool.
func (p *Platform) ToolKeys() jose.JSONWebKeySet {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.toolKeys
}

func (p *Platform) fetchToolKeys() error {
	response, err := http.Get(p.toolURL + "/lti/keys")
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var keys jose.JSONWebKeySet
	if err := json.UnmarshalRead(response.Body, &keys); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.toolKeys = keys
	return nil
}

// checkAssertion reads the tool's keys again only for one that it does not know, as Moodle does.
func (p *Platform) checkAssertion(assertion string) error {
	token, err := jwt.ParseSigned(assertion, []jose.SignatureAlgorithm{jose.RS256})
	if err != nil {
		return err
	}
	if known := p.ToolKeys(); len(known.Key(token.Headers[0].KeyID)) == 0 {
		if err := p.fetchToolKeys(); err != nil {
			return err
		}
	}
	var claims jwt.Claims
	if err := token.Claims(p.ToolKeys(), &claims); err != nil {
		return err
	}
	audience := jwt.Audience{p.URL + "/token"}
	return claims.Validate(jwt.Expected{Issuer: ClientID, Subject: ClientID, AnyAudience: audience, Time: time.Now()})
}

func (p *Platform) serveMembers(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "Bearer "+accessToken {
		http.Error(w, "no access", http.StatusUnauthorized)
		return
	}
	course := r.FormValue("course")
	from, _ := strconv.Atoi(r.FormValue("from")) // The first page has none.
	p.mu.Lock()
	members := p.rosters[course][from:]
	p.mu.Unlock()
	if len(members) > pageSize {
		members = members[:pageSize]
		w.Header().Set("Link", fmt.Sprintf(`<%s/members?course=%s&from=%d>; rel="next"`, p.URL, course, from+pageSize))
	}
	p.answer(w, Object{"context": Object{"id": course}, "members": members})
}

// Configuration returns what the platform publishes about itself.
func (p *Platform) Configuration() Object {
	return Object{
		"issuer": p.URL, "authorization_endpoint": p.URL + "/auth", "jwks_uri": p.URL + "/keys",
		"token_endpoint": p.URL + "/token", "registration_endpoint": p.URL + "/register",
	}
}

func (p *Platform) serveConfiguration(w http.ResponseWriter, _ *http.Request) {
	p.answer(w, p.Configuration())
}

func (p *Platform) serveRegistration(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "Bearer "+RegistrationToken {
		http.Error(w, "no access", http.StatusUnauthorized)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.check(json.UnmarshalRead(r.Body, &p.tool))
	const configuration = "https://purl.imsglobal.org/spec/lti-tool-configuration"
	p.answer(w, Object{"client_id": ClientID, configuration: Object{"deployment_id": Deployment}})
}

// Tool returns what the tool said of itself when it registered.
func (p *Platform) Tool() Object {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.tool
}
