package lti

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/items"
	"cogdiag/host/internal/message"
)

// usedNonceKind is the nonces of the launches that have been accepted.
const usedNonceKind = "lti-nonce"

// Arrival is what a launch that has been accepted gives to the browser.
type Arrival struct {
	// Secret is the session's.
	Secret string
	// Group is the class to show to an instructor. It is empty while that has no students.
	Group string
	// Notes are for the person who has arrived.
	Notes []message.Message
	// FrameOrigins are the only ones that may frame the page that has the secret.
	FrameOrigins []string
	// SpentCookie takes the login's cookie away.
	SpentCookie *http.Cookie
}

// Launch checks the form that a platform has had a browser post, and begins a session.
func (t *Tool) Launch(request *http.Request) (Arrival, error) {
	ctx := request.Context()
	if request.Method != http.MethodPost {
		return Arrival{}, errOpenedDirectly
	}
	if request.PostFormValue("error") != "" { // Anyone can post this, so its words are only for the log.
		refusal := message.Forbidden("lti_platform_refused",
			"the platform did not vouch for you; sign in there, and open the link in your course again")
		return Arrival{}, withCause(refusal, errors.New(request.PostFormValue("error")))
	}
	begun, err := t.loginOf(ctx, request.PostFormValue("state"))
	if err != nil {
		return Arrival{}, err
	}
	platform, err := t.platform(ctx, begun.platformID)
	if err != nil {
		return Arrival{}, err
	}
	if err := checkBrowser(request, begun, platform); err != nil {
		return Arrival{}, err
	}
	said, err := t.verify(ctx, platform, request.PostFormValue("id_token"), begun.nonce)
	if err != nil {
		return Arrival{}, err
	}
	if err := t.useUp(ctx, begun); err != nil {
		return Arrival{}, err
	}
	who, arrival, err := t.admit(ctx, platform, said)
	if err != nil {
		return Arrival{}, err
	}
	if arrival.Secret, err = t.beginSession(ctx, platform, said, who); err != nil {
		return Arrival{}, err
	}
	arrival.FrameOrigins = platform.origins()
	arrival.SpentCookie = begun.cookie()
	arrival.SpentCookie.MaxAge = -1
	return arrival, nil
}

var errTokenRefused = message.Forbidden("lti_token_refused", "the platform's word could not be verified; "+
	"open the link in your course again, or ask your administrator to see the server's log")

// verify returns the claims of an ID token, if it is the platform's, for this tool and for this login.
func (t *Tool) verify(ctx context.Context, platform Platform, idToken, nonce string) (*claims, error) {
	verifier := oidc.NewVerifier(platform.Issuer, t.keySets.at(platform.KeysURL), &oidc.Config{
		ClientID:             platform.ClientID,
		SupportedSigningAlgs: []string{oidc.RS256, oidc.RS384, oidc.RS512, oidc.ES256, oidc.ES384, oidc.ES512},
	})
	token, err := verifier.Verify(ctx, idToken)
	if _, hasExpired := errors.AsType[*oidc.TokenExpiredError](err); hasExpired {
		return nil, withCause(errLoginOver, err)
	}
	if err != nil {
		return nil, withCause(errTokenRefused, err)
	}
	var said claims
	if err := token.Claims(&said); err != nil {
		return nil, withCause(errTokenRefused, err)
	}
	if token.Nonce != nonce {
		return nil, withCause(errTokenRefused, errors.New("the token is for another login"))
	}
	needsParty := said.AuthorizedParty != "" || len(token.Audience) > 1
	if needsParty && said.AuthorizedParty != platform.ClientID {
		return nil, withCause(errTokenRefused, errors.New("the token was issued to another client"))
	}
	return &said, said.check(platform)
}

// useUp refuses a login that has let someone in before.
func (t *Tool) useUp(ctx context.Context, begun login) error {
	const margin = time.Hour // Another server's clock may be behind.
	used := items.Item{Kind: usedNonceKind, Key: begun.nonce, Value: []byte{1}, Expires: begun.expires.Add(margin)}
	isFirst, err := t.store.AddItem(ctx, used)
	if err == nil && !isFirst {
		err = errLoginOver
	}
	return err
}

// beginSession looks at the platform again afterwards, since its removal or an edit meanwhile would miss this session.
func (t *Tool) beginSession(
	ctx context.Context, platform Platform, said *claims, who auth.Identity,
) (secret string, err error) {
	from := originOfLaunch(platform, said)
	secret, _, err = t.sessions.BeginAlone(ctx, who, from)
	if err != nil {
		return "", err
	}
	now, err := t.platform(ctx, platform.ID)
	if err == nil && !reflect.DeepEqual(now, platform) {
		err = errLoginOver
	}
	if err != nil {
		return "", errors.Join(err, t.sessions.End(ctx, secret))
	}
	return secret, nil
}
