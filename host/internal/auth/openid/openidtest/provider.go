// Package openidtest is an OpenID Connect provider for tests. It signs in whoever it is told to, and can misbehave.
package openidtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	json "github.com/go-json-experiment/json/v1"
	"golang.org/x/oauth2"
)

// ClientID is the only client that the provider knows.
const ClientID = "cogdiag"

// Claims is what is said of a person.
type Claims = map[string]any

// Visit is what the provider does with the next sign-ins.
type Visit struct {
	// Token has claims for the ID token, which replace the usual ones.
	Token Claims
	// UserInfo has the claims that are given only when asked.
	UserInfo Claims
	// Unsigned and Forged spoil the token's signature.
	Unsigned, Forged bool
	// Down fails every request.
	Down bool
	// ClientError, if set, is the code with which the client is refused its tokens.
	ClientError string
}

// Provider is a running provider.
type Provider struct {
	URL string

	t     testing.TB
	mu    sync.Mutex
	visit Visit
	key   jose.JSONWebKey
	// requests has the sign-in that each unused code was made for.
	requests map[string]url.Values
}

// Start returns a provider that stops with the test.
func Start(t testing.TB) *Provider {
	p := &Provider{t: t, requests: map[string]url.Values{}}
	p.key = p.newKey(rand.Text())
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	p.URL = server.URL
	return p
}

// Settings returns the start of a configuration's [sign_in].
func (p *Provider) Settings(consoleURL string) string {
	return fmt.Sprintf("[sign_in]\nissuer = %q\nclient_id = %q\nconsole_url = %q\n", p.URL, ClientID, consoleURL)
}

// Expect sets what happens from now on.
func (p *Provider) Expect(visit Visit) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.visit = visit
}

// RotateKey replaces the key that signs tokens.
func (p *Provider) RotateKey() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.key = p.newKey(rand.Text())
}

func (p *Provider) check(err error) {
	if err != nil {
		p.t.Error(err)
	}
}

func (p *Provider) newKey(id string) jose.JSONWebKey {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	p.check(err)
	return jose.JSONWebKey{Key: key, KeyID: id, Algorithm: string(jose.ES256)}
}

func (p *Provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.visit.Down {
		http.Error(w, "down", http.StatusBadGateway)
		return
	}
	switch r.URL.Path {
	case "/authorize":
		code, asked := rand.Text(), r.URL.Query()
		p.requests[code] = asked
		back := url.Values{"code": {code}, "state": {asked.Get("state")}}
		http.Redirect(w, r, asked.Get("redirect_uri")+"?"+back.Encode(), http.StatusFound)
	case "/token":
		p.exchange(w, r)
	case "/keys":
		p.answer(w, http.StatusOK, jose.JSONWebKeySet{Keys: []jose.JSONWebKey{p.key.Public()}})
	case "/userinfo":
		info := Claims{"sub": "someone"}
		maps.Copy(info, p.visit.UserInfo)
		p.answer(w, http.StatusOK, info)
	default:
		p.answer(w, http.StatusOK, Claims{
			"issuer": p.URL, "authorization_endpoint": p.URL + "/authorize", "token_endpoint": p.URL + "/token",
			"jwks_uri": p.URL + "/keys", "userinfo_endpoint": p.URL + "/userinfo",
			"id_token_signing_alg_values_supported": []string{"ES256", "none"},
		})
	}
}

func (p *Provider) answer(w http.ResponseWriter, status int, document any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	p.check(json.NewEncoder(w).Encode(document))
}

func (p *Provider) exchange(w http.ResponseWriter, r *http.Request) {
	if p.visit.ClientError != "" {
		p.answer(w, http.StatusUnauthorized, Claims{"error": p.visit.ClientError})
		return
	}
	asked := p.requests[r.FormValue("code")]
	delete(p.requests, r.FormValue("code"))
	if asked.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
		p.answer(w, http.StatusBadRequest, Claims{"error": "invalid_grant"})
		return
	}
	said := Claims{
		"iss": p.URL, "aud": ClientID, "sub": "someone",
		"nonce": asked.Get("nonce"), "exp": time.Now().Add(time.Minute).Unix(),
	}
	maps.Copy(said, p.visit.Token)
	p.answer(w, http.StatusOK, Claims{"access_token": rand.Text(), "token_type": "Bearer", "id_token": p.sign(said)})
}

func (p *Provider) sign(said Claims) string {
	key := p.key
	if p.visit.Forged {
		key = p.newKey(key.KeyID)
	}
	payload, err := json.Marshal(said)
	p.check(err)
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: key}, nil)
	p.check(err)
	signed, err := signer.Sign(payload)
	p.check(err)
	token, err := signed.CompactSerialize()
	p.check(err)
	if p.visit.Unsigned {
		return base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + strings.Split(token, ".")[1] + "."
	}
	return token
}
