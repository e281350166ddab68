// Package openid signs people in with an OpenID Connect provider, by the code flow with PKCE.
//
// The server keeps nothing for a sign-in that is under way. The browser holds its verifier, and the state and the nonce
// are digests of that, so a code is of use only in the tab that asked for it.
package openid

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/config"
	"cogdiag/host/internal/message"
)

// patience is how long one request to the provider may take.
const patience = 10 * time.Second

// Provider is the one that the configuration names. It is safe for concurrent use.
type Provider struct {
	settings config.SignIn
	client   *http.Client
	// discovered is fetched at its first use, so that a server starts while its provider is down.
	discovered atomic.Pointer[oidc.Provider]
}

// New returns a provider, which has not been called yet.
func New(settings config.SignIn) (*Provider, error) {
	if _, err := settings.Key(); err != nil {
		return nil, message.At("[sign_in]", err)
	}
	return &Provider{settings: settings, client: &http.Client{Timeout: patience}}, nil
}

// Name is what the console calls the provider.
func (p *Provider) Name() string { return p.settings.Name }

// Departure is what a browser needs to go to the provider.
type Departure struct {
	URL      string `json:"url" doc:"Where to send the browser."`
	Verifier string `json:"verifier" doc:"A secret to keep until the browser comes back."`
}

// Return is what a browser has when it comes back from the provider.
type Return struct {
	Verifier string `json:"verifier"`
	Code     string `json:"code"`
	State    string `json:"state"`
}

func stateOf(verifier string) string { return oauth2.S256ChallengeFromVerifier("state " + verifier) }
func nonceOf(verifier string) string { return oauth2.S256ChallengeFromVerifier("nonce " + verifier) }

// Begin starts a sign-in.
func (p *Provider) Begin(ctx context.Context) (Departure, error) {
	_, flow, err := p.connect(oidc.ClientContext(ctx, p.client))
	if err != nil {
		return Departure{}, err
	}
	verifier := oauth2.GenerateVerifier()
	// Without a fresh login, whoever sits down next at a classroom's computer would be signed in as the last teacher.
	login := oauth2.SetAuthURLParam("prompt", "login")
	challenge := oauth2.S256ChallengeOption(verifier)
	nonce := oidc.Nonce(nonceOf(verifier))
	url := flow.AuthCodeURL(stateOf(verifier), challenge, nonce, login)
	return Departure{URL: url, Verifier: verifier}, nil
}

// Finish asks the provider who has signed in.
func (p *Provider) Finish(ctx context.Context, back Return) (auth.Person, error) {
	if back.Verifier == "" || back.State != stateOf(back.Verifier) {
		return auth.Person{}, message.Forbidden("sign_in_not_begun_here",
			"this sign-in was not begun in this tab; sign in again")
	}
	ctx = oidc.ClientContext(ctx, p.client)
	discovered, flow, err := p.connect(ctx)
	if err != nil {
		return auth.Person{}, err
	}
	tokens, err := flow.Exchange(ctx, back.Code, oauth2.VerifierOption(back.Verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.ErrorCode != "" {
		return auth.Person{}, exchangeFault(refusal.ErrorCode)
	}
	if err != nil {
		return auth.Person{}, unavailable(err)
	}
	said, err := p.verify(ctx, discovered, tokens, nonceOf(back.Verifier))
	if err != nil {
		return auth.Person{}, refused(err)
	}
	if len(p.missingClaims(said)) > 0 && discovered.UserInfoEndpoint() != "" {
		if err := said.addUserInfo(ctx, discovered, tokens); err != nil {
			return auth.Person{}, unavailable(err)
		}
	}
	return p.personOf(said)
}

func (p *Provider) connect(ctx context.Context) (*oidc.Provider, *oauth2.Config, error) {
	secret, err := p.settings.Key()
	if err != nil {
		return nil, nil, unavailable(err)
	}
	discovered := p.discovered.Load()
	if discovered == nil {
		if discovered, err = oidc.NewProvider(ctx, p.settings.Issuer); err != nil {
			err = fmt.Errorf("reading the discovery document of the issuer %s: %w", p.settings.Issuer, err)
			return nil, nil, unavailable(err)
		}
		p.discovered.Store(discovered)
	}
	return discovered, &oauth2.Config{
		ClientID:     p.settings.ClientID,
		ClientSecret: secret,
		Endpoint:     discovered.Endpoint(),
		RedirectURL:  p.settings.ConsoleURL,
		Scopes:       slices.Concat([]string{oidc.ScopeOpenID, "email", "profile"}, p.settings.Scopes),
	}, nil
}

// verify returns the claims of the ID token, if it is the provider's, for this server and for this sign-in.
func (p *Provider) verify(
	ctx context.Context, discovered *oidc.Provider, tokens *oauth2.Token, nonce string,
) (claims, error) {
	raw, _ := tokens.Extra("id_token").(string) // A missing one is refused as malformed.
	token, err := discovered.Verifier(&oidc.Config{ClientID: p.settings.ClientID}).Verify(ctx, raw)
	if err != nil {
		return nil, err
	}
	var said claims
	if err := token.Claims(&said); err != nil {
		return nil, err
	}
	switch party := said.text("azp"); {
	case token.Nonce != nonce:
		return nil, errors.New("the token is for another sign-in")
	case party != "" && party != p.settings.ClientID:
		return nil, errors.New("the token was issued to another client")
	}
	return said, nil
}

// exchangeFault tells a refusal of this server, which signing in again cannot mend, from a refusal of one code.
func exchangeFault(errorCode string) error {
	if errorCode == "invalid_client" || errorCode == "unauthorized_client" {
		return unavailable(fmt.Errorf("it refused the client (%s); check client_id and the client's secret", errorCode))
	}
	return refused(errorCode)
}

func refused(cause any) error {
	return message.Forbidden("sign_in_refused",
		"the sign-in was not accepted ({cause}); sign in again, or tell your administrator", cause)
}

// ErrUnavailable is wrapped by the error for a provider that is down, or that the configuration does not fit.
var ErrUnavailable = errors.New("the sign-in provider cannot be used")

// unavailable keeps only the cause's words, since the request is not to blame for it.
func unavailable(cause error) error { return fmt.Errorf("%w: %s", ErrUnavailable, cause.Error()) }
