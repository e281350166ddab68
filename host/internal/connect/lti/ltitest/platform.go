// Package ltitest is an LTI 1.3 platform for tests. It launches whoever it is told to, and can misbehave.
package ltitest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/go-json-experiment/json"
)

// What the platform knows the tool by.
const (
	ClientID          = "the-tool"
	Deployment        = "1"
	RegistrationToken = "a-registration-token"
)

// The start of the names of LTI's claims, and of the roles in a course.
const (
	Claim = "https://purl.imsglobal.org/spec/lti/claim/"
	Role  = "http://purl.imsglobal.org/vocab/lis/v2/membership#"
)

// RosterClaim says where a course's roster is.
const RosterClaim = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"

// Object is a JSON object.
type Object = map[string]any

// Visit is one person's click on the link in a course.
type Visit struct {
	// Role is the short name of their role in the course.
	User, Role, Course string
	// Claims replace the usual ones.
	Claims Object
	// Unsigned and Forged spoil the token's signature.
	Unsigned, Forged bool
}

// Platform is a running platform.
type Platform struct {
	// URL has the host localhost, so that a tool at 127.0.0.1 is on another site.
	URL string

	t       testing.TB
	toolURL string

	mu       sync.Mutex
	key      jose.JSONWebKey
	rosters  map[string][]Object
	handlers map[string]http.HandlerFunc
	calls    map[string]int
	// tool is what the tool said of itself in a dynamic registration.
	tool Object
	// toolKeys is the tool's key set, as it was last read.
	toolKeys jose.JSONWebKeySet
}

// Start returns a platform that launches the tool at an address, and stops with the test.
func Start(t testing.TB, toolURL string) *Platform {
	p := &Platform{t: t, toolURL: toolURL, rosters: map[string][]Object{}, calls: map[string]int{}}
	p.key = p.newKey(rand.Text())
	p.handlers = map[string]http.HandlerFunc{
		"/keys": p.serveKeys, "/token": p.serveToken, "/members": p.serveMembers,
		"/configuration": p.serveConfiguration, "/register": p.serveRegistration,
		"/course": p.serveCourse, "/link": p.serveLink, "/auth": p.serveAuth,
	}
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	p.URL = strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	return p
}

func (p *Platform) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	p.calls[r.URL.Path]++
	handle := p.handlers[r.URL.Path]
	p.mu.Unlock()
	if handle != nil {
		handle(w, r)
	}
}

// Replace has a path answered otherwise, until restore is called. The handler is given the usual one.
func (p *Platform) Replace(
	path string, handle func(w http.ResponseWriter, r *http.Request, usual http.HandlerFunc),
) (restore func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	usual := p.handlers[path]
	p.handlers[path] = func(w http.ResponseWriter, r *http.Request) { handle(w, r, usual) }
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.handlers[path] = usual
	}
}

// Calls returns how many requests there have been for the paths that start so.
func (p *Platform) Calls(prefix string) (count int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for path, calls := range p.calls {
		if strings.HasPrefix(path, prefix) {
			count += calls
		}
	}
	return count
}

// Registration returns what an administrator would type to register the platform.
func (p *Platform) Registration(dataset string) Object {
	return Object{
		"name": "Campus", "dataset": dataset, "issuer": p.URL, "client_id": ClientID,
		"deployments": []string{Deployment},
		"auth_url":    p.URL + "/auth", "keys_url": p.URL + "/keys", "token_url": p.URL + "/token",
	}
}

// RotateKey signs with a new key from now on, and publishes only that.
func (p *Platform) RotateKey() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.key = p.newKey(rand.Text())
}

func (p *Platform) currentKey() jose.JSONWebKey {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.key
}

// newKey makes an elliptic key, since an RSA key would take longer than most tests.
func (p *Platform) newKey(id string) jose.JSONWebKey {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	p.check(err)
	return jose.JSONWebKey{Key: private, KeyID: id, Algorithm: string(jose.ES256), Use: "sig"}
}

// idToken returns the token of a visit.
func (p *Platform) idToken(visit Visit, nonce string) string {
	claims := Object{
		"iss": p.URL, "aud": ClientID, "sub": visit.User, "nonce": nonce,
		"iat": time.Now().Unix(), "exp": time.Now().Add(time.Minute).Unix(),
		"name":                  nameOf(visit.User),
		Claim + "message_type":  "LtiResourceLinkRequest",
		Claim + "version":       "1.3.0",
		Claim + "deployment_id": Deployment,
		Claim + "resource_link": Object{"id": "1"},
		Claim + "roles":         []string{Role + visit.Role},
		Claim + "context":       Object{"id": visit.Course, "label": visit.Course, "title": "Course " + visit.Course},
		RosterClaim:             Object{"context_memberships_url": p.URL + "/members?course=" + visit.Course},
	}
	maps.Copy(claims, visit.Claims)
	if visit.Unsigned {
		encode := base64.RawURLEncoding.EncodeToString
		return encode([]byte(`{"alg":"none"}`)) + "." + encode(p.Encode(claims)) + "."
	}
	key := p.currentKey()
	if visit.Forged {
		key = p.newKey(key.KeyID)
	}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: key}, nil)
	p.check(err)
	token, err := jwt.Signed(signer).Claims(claims).Serialize()
	p.check(err)
	return token
}

func nameOf(user string) string { return "Person " + user }

// Encode returns a value as JSON.
func (p *Platform) Encode(value any) []byte {
	encoded, err := json.Marshal(value)
	p.check(err)
	return encoded
}

func (p *Platform) answer(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(p.Encode(value)) // The tool may have given up.
}

func (p *Platform) check(err error) {
	if err != nil {
		p.t.Errorf("the platform failed: %v", err)
	}
}
