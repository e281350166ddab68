package lti

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"cogdiag/host/internal/connect"
)

// The names that Names and Role Provisioning Services 2.0 gives to its scope and its format.
const (
	rosterScope = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
	rosterType  = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
)

const maxRosterPages, maxRosterMembers = 2000, 100_000

type rosterPage struct {
	Context struct {
		ID string `json:"id"`
	} `json:"context"`
	// Members is nil if the page lacks the list.
	Members *[]member `json:"members"`
}

type member struct {
	person
	User   string   `json:"user_id"`
	Number string   `json:"lis_person_sourcedid"`
	Roles  []string `json:"roles"`
	Status string   `json:"status"`
}

// role gives none to a member who is suspended or has left.
func (m member) role() role {
	if m.Status != "" && !strings.EqualFold(m.Status, "Active") {
		return otherRole
	}
	return roleOf(m.Roles)
}

// readRoster returns all the members of a course, or else an error. Part of a roster would look as if the rest
// had left.
func (t *Tool) readRoster(ctx context.Context, platform Platform, address, contextID string) ([]member, error) {
	if err := checkOrigin(address, platform.origins()); err != nil {
		return nil, err
	}
	client := clientFor(platform.origins())
	token, err := t.rosterToken(ctx, client, platform)
	if err != nil {
		return nil, fmt.Errorf("asking for an access token: %w", err)
	}
	var members []member
	visited := map[string]bool{}
	for address != "" {
		if visited[address] {
			return nil, errors.New("the roster's pages go round in a circle")
		}
		if len(visited) == maxRosterPages || len(members) > maxRosterMembers {
			return nil, fmt.Errorf("the roster has over %d pages or %d members", maxRosterPages, maxRosterMembers)
		}
		visited[address] = true
		var page []member
		if page, address, err = readRosterPage(ctx, client, token, address, contextID); err != nil {
			return nil, err
		}
		members = append(members, page...)
	}
	return members, nil
}

func readRosterPage(
	ctx context.Context, client *http.Client, token *oauth2.Token, address, contextID string,
) (_ []member, next string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, "", err
	}
	request.Header.Set("Accept", rosterType)
	token.SetAuthHeader(request)
	var page rosterPage
	header, err := ask(client, request, &page)
	if err != nil {
		return nil, "", err
	}
	lacksID := func(m member) bool { return m.User == "" || len(m.User) > longestID }
	switch {
	case page.Members == nil:
		return nil, "", errors.New("a page of the roster has no list of members")
	case page.Context.ID != "" && page.Context.ID != contextID:
		return nil, "", errors.New("the roster is that of another course")
	case slices.ContainsFunc(*page.Members, lacksID):
		return nil, "", errors.New("a member of the roster has no id that can be used")
	}
	next, err = nextPage(header, request.URL)
	return *page.Members, next, err
}

// A Link header (RFC 8288) is a list of addresses in angle brackets, each with its parameters.
var (
	linkPattern     = regexp.MustCompile(`<([^>]*)>((?:[^<"]|"(?:[^"\\]|\\.)*")*)`)
	relationPattern = regexp.MustCompile(`(?i);\s*rel\s*=\s*(?:"([^"]*)"|([^\s;,]+))`)
)

// nextPage returns the address that a header gives for the page after this one, or "" if there is none.
func nextPage(header http.Header, page *url.URL) (string, error) {
	for _, link := range linkPattern.FindAllStringSubmatch(strings.Join(header.Values("Link"), ","), -1) {
		relation := relationPattern.FindStringSubmatch(link[2])
		if relation == nil || !slices.Contains(strings.Fields(strings.ToLower(relation[1]+relation[2])), "next") {
			continue
		}
		next, err := page.Parse(link[1])
		if err != nil {
			return "", err
		}
		return next.String(), nil
	}
	return "", nil
}

// rosterToken asks for the right to read rosters. It asks again if the tool's key was replaced while it was refused.
func (t *Tool) rosterToken(ctx context.Context, client *http.Client, platform Platform) (*oauth2.Token, error) {
	key, err := t.signingKey(ctx)
	if err != nil {
		return nil, err
	}
	token, refusal := askForToken(ctx, client, platform, key)
	if refusal == nil {
		return token, nil
	}
	latest, err := t.signingKey(ctx)
	if err != nil || latest.KeyID == key.KeyID {
		return nil, refusal
	}
	return askForToken(ctx, client, platform, latest)
}

// askForToken sends a signed assertion in place of a secret (RFC 7523).
func askForToken(
	ctx context.Context, client *http.Client, platform Platform, key jose.JSONWebKey,
) (*oauth2.Token, error) {
	const lifetime, clockError = 5 * time.Minute, 10 * time.Second
	assertion, err := sign(key, jwt.Claims{
		Issuer:   platform.ClientID,
		Subject:  platform.ClientID,
		Audience: jwt.Audience{platform.TokenURL},
		IssuedAt: jwt.NewNumericDate(time.Now().Add(-clockError)),
		Expiry:   jwt.NewNumericDate(time.Now().Add(lifetime)),
		ID:       rand.Text(),
	})
	if err != nil {
		return nil, err
	}
	credentials := clientcredentials.Config{
		TokenURL:  platform.TokenURL,
		Scopes:    []string{rosterScope},
		AuthStyle: oauth2.AuthStyleInParams,
		EndpointParams: url.Values{
			"client_assertion_type": {"urn:ietf:params:oauth:client-assertion-type:jwt-bearer"},
			"client_assertion":      {assertion},
		},
	}
	token, err := credentials.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	// Moodle answers with a whole page of HTML when it cannot fetch the keys.
	if refusal, isRefused := errors.AsType[*oauth2.RetrieveError](err); isRefused {
		answer := strings.TrimSpace(refusal.Response.Status + " " + connect.PlainName(refusal.ErrorCode))
		return nil, fmt.Errorf("the platform answered %s; check that it can fetch the tool's %s", answer, KeysPath)
	}
	return token, err
}
