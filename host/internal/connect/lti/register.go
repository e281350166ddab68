package lti

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"

	"cogdiag/host/internal/message"
)

// toolConfiguration is the part of a dynamic registration that is about LTI.
const toolConfiguration = "https://purl.imsglobal.org/spec/lti-tool-configuration"

// platformConfiguration is what a platform publishes about itself.
type platformConfiguration struct {
	Issuer          string `json:"issuer"`
	AuthURL         string `json:"authorization_endpoint"`
	KeysURL         string `json:"jwks_uri"`
	TokenURL        string `json:"token_endpoint"`
	RegistrationURL string `json:"registration_endpoint"`
}

// acceptance is a platform's answer to a registration.
type acceptance struct {
	ClientID string `json:"client_id"`
	Tool     struct {
		Deployment string `json:"deployment_id"`
	} `json:"https://purl.imsglobal.org/spec/lti-tool-configuration"`
}

// Register carries out a dynamic registration, given the query with which a platform opened an invitation's address.
// If the invitation is a good one, it returns the origins that may frame the outcome, even with an error.
func (t *Tool) Register(ctx context.Context, query url.Values) (_ Platform, frameOrigins []string, err error) {
	invitation, err := t.invitation(ctx, digest(query.Get(invitationParameter)))
	if err != nil {
		return Platform{}, nil, err
	}
	if _, hasAccess := t.keys.Identify(invitation.By); !hasAccess { // It ends with the access of whoever made it.
		return Platform{}, nil, errNoInvitation
	}
	// A browser that leaves must not cost the invitation, nor leave the platform alone with a registration.
	platform, err := t.register(context.WithoutCancel(ctx), invitation, query)
	return platform, invitation.origins(), err
}

func (t *Tool) register(ctx context.Context, invitation Invitation, query url.Values) (Platform, error) {
	address := query.Get("openid_configuration")
	if address == "" {
		return Platform{}, message.Invalid("", "lti_invitation_opened_directly",
			"this address is for the platform to open; paste it where the platform asks for a tool's registration URL")
	}
	published, err := readConfiguration(ctx, address, invitation.origins())
	if err != nil {
		return Platform{}, err
	}
	if err := t.takeInvitation(ctx, invitation.ID); err != nil {
		return Platform{}, err
	}
	platform, err := t.apply(ctx, invitation, published, query.Get("registration_token"))
	if err != nil && platform.ID == "" { // The invitation has registered nothing, so it can be tried again.
		err = errors.Join(err, t.keepInvitation(ctx, invitation))
	}
	return platform, err
}

// readConfiguration refuses one that leads anywhere else. That includes its issuer, or it could speak for the users
// of another platform.
func readConfiguration(ctx context.Context, address string, origins []string) (platformConfiguration, error) {
	var published platformConfiguration
	if err := checkOrigin(address, origins); err != nil {
		return published, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return published, err
	}
	request.Header.Set("Accept", "application/json")
	if _, err := ask(clientFor(origins), request, &published); err != nil {
		return published, registrationFailed(err)
	}
	for _, named := range []string{
		published.Issuer, published.AuthURL, published.KeysURL, published.TokenURL, published.RegistrationURL,
	} {
		if named == "" {
			return published, registrationFailed(errors.New("its configuration lacks the issuer or an endpoint"))
		}
		if err := checkOrigin(named, origins); err != nil {
			return published, err
		}
	}
	return published, nil
}

// apply asks a platform to add this tool, and registers the platform if it does.
func (t *Tool) apply(
	ctx context.Context, invitation Invitation, published platformConfiguration, token string,
) (Platform, error) {
	body, err := json.Marshal(t.description())
	if err != nil {
		return Platform{}, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, published.RegistrationURL, bytes.NewReader(body))
	if err != nil {
		return Platform{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	var accepted acceptance
	if _, err := ask(clientFor(invitation.origins()), request, &accepted); err != nil {
		return Platform{}, registrationFailed(err)
	}
	registration := PlatformRegistration{
		PlatformSettings: invitation.PlatformSettings,
		Issuer:           published.Issuer,
		ClientID:         accepted.ClientID,
		Deployments:      []string{accepted.Tool.Deployment},
		AuthURL:          published.AuthURL,
		KeysURL:          published.KeysURL,
		TokenURL:         published.TokenURL,
	}
	if err := registration.tidy(); err != nil {
		return Platform{}, registrationFailed(err)
	}
	if checkOrigin(invitation.Address, registration.origins()) != nil { // Its pages are apart from its endpoints.
		registration.OtherAddresses = append(registration.OtherAddresses, invitation.Address)
	}
	return t.addPlatform(ctx, invitation.By, registration)
}

// description is what the tool says of itself. It asks for names and rosters, and for no right to change anything.
func (t *Tool) description() map[string]any {
	addresses := t.Addresses()
	root, _ := url.Parse(t.root) // The configuration has been checked.
	return map[string]any{
		"application_type":           "web",
		"client_name":                "cogdiag",
		"response_types":             []string{"id_token"},
		"grant_types":                []string{"implicit", "client_credentials"},
		"initiate_login_uri":         addresses.LoginURL,
		"redirect_uris":              []string{addresses.LaunchURL},
		"jwks_uri":                   addresses.KeysURL,
		"token_endpoint_auth_method": "private_key_jwt",
		"scope":                      rosterScope,
		toolConfiguration: map[string]any{
			"domain":          root.Host,
			"target_link_uri": addresses.LaunchURL,
			"description":     "Shows what each student has mastered, and what to practise next.",
			"claims":          []string{"iss", "sub", "name", "given_name", "family_name", "email"},
			"messages":        []map[string]string{{"type": resourceLinkRequest}},
		},
	}
}

func registrationFailed(cause error) error {
	return withCause(message.Unavailable("lti_registration_failed", "the platform could not be reached, or did not "+
		"accept the registration; the server's log has the cause, and the invitation can be used again"), cause)
}

// withCause adds to an error for users the words of its cause, which are for the log alone.
func withCause(told, cause error) error { return fmt.Errorf("%w (%.500s)", told, cause.Error()) }
