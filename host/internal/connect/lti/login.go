package lti

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"golang.org/x/oauth2"

	"cogdiag/host/internal/message"
)

// loginLifetime is how long a platform has to answer a login.
const loginLifetime = 10 * time.Minute

// login is one that has begun. It travels as the state, signed by the tool.
type login struct {
	platformID, nonce string
	expires           time.Time
}

// Login answers a platform's request to begin a launch. It returns where to send the browser, and a cookie to give it.
// The request's target_link_uri is not used: where someone lands depends only on who they are.
func (t *Tool) Login(ctx context.Context, form url.Values) (address string, _ *http.Cookie, err error) {
	platform, err := t.platformOfLogin(ctx, form)
	if err != nil {
		return "", nil, err
	}
	begun := login{platformID: platform.ID, nonce: rand.Text(), expires: time.Now().Add(loginLifetime)}
	state, err := t.stateOf(ctx, begun)
	if err != nil {
		return "", nil, err
	}
	options := []oauth2.AuthCodeOption{
		oauth2.SetAuthURLParam("response_type", "id_token"),
		oauth2.SetAuthURLParam("response_mode", "form_post"),
		oauth2.SetAuthURLParam("prompt", "none"),
		oidc.Nonce(begun.nonce),
	}
	for _, hint := range []string{"login_hint", "lti_message_hint"} {
		if form.Has(hint) {
			options = append(options, oauth2.SetAuthURLParam(hint, form.Get(hint)))
		}
	}
	flow := oauth2.Config{
		ClientID:    platform.ClientID,
		Endpoint:    oauth2.Endpoint{AuthURL: platform.AuthURL},
		RedirectURL: t.Addresses().LaunchURL,
		Scopes:      []string{oidc.ScopeOpenID},
	}
	return flow.AuthCodeURL(state, options...), begun.cookie(), nil
}

// platformOfLogin finds the registration that a request means. One issuer may have several, and need not say which.
func (t *Tool) platformOfLogin(ctx context.Context, form url.Values) (Platform, error) {
	issuer, clientID := form.Get("iss"), form.Get("client_id")
	if issuer == "" {
		return Platform{}, errOpenedDirectly
	}
	platforms, err := t.Platforms(ctx)
	if err != nil {
		return Platform{}, err
	}
	platforms = slices.DeleteFunc(platforms, func(platform Platform) bool {
		return platform.Issuer != issuer || clientID != "" && platform.ClientID != clientID
	})
	if len(platforms) == 0 {
		return Platform{}, message.Forbidden("lti_platform_unknown", "no platform is registered here with the "+
			"issuer {issuer:q} and the client id {client_id:q}; tell your administrator", issuer, clientID)
	}
	if len(platforms) > 1 {
		platforms = slices.DeleteFunc(platforms, func(platform Platform) bool {
			return !slices.Contains(platform.Deployments, form.Get("lti_deployment_id"))
		})
	}
	if len(platforms) != 1 {
		return Platform{}, message.Forbidden("lti_platform_ambiguous",
			"this platform is registered more than once, and did not say which it means; tell your administrator")
	}
	return platforms[0], nil
}

// errOpenedDirectly is for someone who came to one of the tool's addresses by themselves.
var errOpenedDirectly = message.Invalid("", "lti_opened_directly",
	"this page opens from a link in your course; go to the course, and open it there")

func (t *Tool) stateOf(ctx context.Context, begun login) (string, error) {
	key, err := t.stateKey(ctx)
	if err != nil {
		return "", err
	}
	return sign(key, jwt.Claims{Subject: begun.platformID, ID: begun.nonce, Expiry: jwt.NewNumericDate(begun.expires)})
}

var errLoginOver = message.Forbidden("lti_launch_over",
	"this launch has been used already, or took too long; open the link in your course again")

// loginOf undoes [Tool.stateOf].
func (t *Tool) loginOf(ctx context.Context, state string) (login, error) {
	key, err := t.stateKey(ctx)
	if err != nil {
		return login{}, err
	}
	var claims jwt.Claims
	token, err := jwt.ParseSigned(state, []jose.SignatureAlgorithm{jose.HS256})
	if err == nil {
		err = token.Claims(key, &claims)
	}
	if err != nil {
		return login{}, withCause(errNotBegunHere, err)
	}
	if time.Now().After(claims.Expiry.Time()) {
		return login{}, errLoginOver
	}
	return login{platformID: claims.Subject, nonce: claims.ID, expires: claims.Expiry.Time()}, nil
}
