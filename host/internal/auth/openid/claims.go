package openid

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/config"
	"cogdiag/host/internal/message"
)

// claims is what the provider says of a person.
type claims map[string]any

// find returns a claim. A dot leads into an object, as in realm_access.roles, unless a claim has that whole name.
func (c claims) find(name string) any {
	if value, found := c[name]; found {
		return value
	}
	outer, rest, _ := strings.Cut(name, ".")
	if inner, isObject := c[outer].(map[string]any); isObject {
		return claims(inner).find(rest)
	}
	return nil
}

func (c claims) text(name string) string {
	text, _ := c.find(name).(string)
	return text
}

// values returns the items of a claim that is a list, or else the claim itself, as text.
func (c claims) values(name string) (texts []string) {
	items, isList := c.find(name).([]any)
	if !isList {
		items = []any{c.find(name)}
	}
	for _, item := range items {
		if number, isNumber := item.(float64); isNumber { // Sprint would write a long id as 2.0240001e+07.
			texts = append(texts, strconv.FormatFloat(number, 'f', -1, 64))
		} else if item != nil && item != "" {
			texts = append(texts, fmt.Sprint(item))
		}
	}
	return texts
}

// missingClaims names what the configuration asks about, and the provider has left out.
func (p *Provider) missingClaims(said claims) []string {
	wanted := []string{p.settings.AccountClaim}
	for _, rule := range p.settings.Rules {
		wanted = append(wanted, rule.Claim, cmp.Or(rule.GroupsClaim, rule.StudentClaim, rule.Claim))
	}
	missing := slices.DeleteFunc(wanted, func(name string) bool { return said.find(name) != nil })
	slices.Sort(missing)
	return slices.Compact(missing)
}

// addUserInfo adds the claims that some providers give only when asked.
func (c claims) addUserInfo(ctx context.Context, discovered *oidc.Provider, tokens *oauth2.Token) error {
	info, err := discovered.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		return err
	}
	if info.Subject != c.text("sub") {
		return errors.New("it described somebody else")
	}
	var further claims
	if err := info.Claims(&further); err != nil {
		return err
	}
	if _, hasOwn := c[config.EmailClaim]; hasOwn && further.text(config.EmailClaim) != c.text(config.EmailClaim) {
		delete(further, verifiedClaim) // It is about another address.
	}
	maps.Copy(further, c)
	maps.Copy(c, further)
	return nil
}

const verifiedClaim = "email_verified"

// personOf says who has these claims, and what the first rule that fits gives them.
func (p *Provider) personOf(said claims) (auth.Person, error) {
	person := auth.Person{Account: said.text(p.settings.AccountClaim), MissingClaims: p.missingClaims(said)}
	if person.Account == "" {
		return person, message.Forbidden("sign_in_without_account",
			"the sign-in service did not give your {claim}; tell your administrator", p.settings.AccountClaim)
	}
	// Many providers let people type any address into their own profile.
	if !slices.Contains(said.values(verifiedClaim), "true") {
		if p.settings.AccountClaim == config.EmailClaim {
			return person, message.Forbidden("email_not_verified",
				"the sign-in service has not verified that {email} is yours; "+
					"verify it there, or tell your administrator", person.Account)
		}
		delete(said, config.EmailClaim)
	}
	for _, rule := range p.settings.Rules {
		if person.Ruled = grantByRule(rule, said, person.Account); person.Ruled != nil {
			break
		}
	}
	return person, nil
}

// grantByRule returns what a rule gives to the person with these claims, or nil if it does not fit them.
func grantByRule(rule config.Rule, said claims, account string) *auth.Grant {
	if !slices.Contains(said.values(rule.Claim), rule.Has) {
		return nil
	}
	grant := &auth.Grant{
		Name: cmp.Or(said.text("name"), account), Account: account, ByRule: true,
		Role: rule.Role, Datasets: rule.Datasets, Models: rule.Datasets, Groups: rule.Groups,
	}
	if rule.GroupsClaim != "" {
		grant.Groups = said.values(rule.GroupsClaim)
		if len(grant.Groups) == 0 {
			return nil // A grant with no groups would show every student.
		}
	}
	if rule.StudentClaim != "" {
		ids := said.values(rule.StudentClaim)
		if len(ids) != 1 {
			return nil
		}
		grant.Student = ids[0]
	}
	return grant
}
