package xapi

import (
	"crypto/sha1"
	"encoding/hex"
	"net/url"
	"slices"
	"strings"

	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/message"
)

// The sources that are no platform's address.
const (
	// hashSource has the SHA-1 sums of mailto addresses.
	hashSource = "mbox:sha1"
	// sharedSource has the people who go by an address that several students have.
	sharedSource = "mbox:shared"
)

// Actor is who gave an answer. An email address is as it was written, in [dataset.EmailSource].
type Actor struct {
	dataset.Alias
	Name string
}

// Member returns the actor as a member of their source.
func (a Actor) Member() connect.Member {
	if a.Source == dataset.EmailSource {
		return connect.Member{ID: strings.ToLower(a.ID), Email: a.ID, Name: a.Name}
	}
	return connect.Member{ID: a.ID, Name: a.Name}
}

// IsMailbox reports whether the actor goes by an email address or its hash, which a family may share.
func (a Actor) IsMailbox() bool { return a.Source == dataset.EmailSource || a.Source == hashSource }

// Unlinked returns an actor with a shared mailbox as somebody apart from the students who have it.
func (a Actor) Unlinked() Actor {
	id := connect.PlainName(a.Name + " " + strings.ToLower(a.ID))
	return Actor{Alias: dataset.Alias{Source: sharedSource, ID: id}, Name: a.Name}
}

// Identifiers returns what an actor is looked for by. An address and its hash have one in common.
func (a Actor) Identifiers() []dataset.Alias { return appendIdentifiers(nil, a.Alias) }

// IdentifiersOf returns those of the actors who are a student.
func IdentifiersOf(student dataset.Student) []dataset.Alias {
	identifiers := appendIdentifiers(nil, dataset.Alias{Source: dataset.OwnSource, ID: student.ID})
	for _, alias := range student.Aliases {
		identifiers = appendIdentifiers(identifiers, alias)
	}
	return identifiers
}

func appendIdentifiers(dst []dataset.Alias, alias dataset.Alias) []dataset.Alias {
	add := func(identifier dataset.Alias) {
		if !slices.Contains(dst, identifier) {
			dst = append(dst, identifier)
		}
	}
	switch {
	case connect.IsPlatform(alias.Source):
		// A site that has moved to https still has the same accounts.
		if site, isPlain := strings.CutPrefix(alias.Source, "http://"); isPlain {
			alias.Source = "https://" + site
		}
		add(alias)
	case (alias.Source == dataset.EmailSource || alias.Source == dataset.OwnSource) && isAddress(alias.ID):
		lower := strings.ToLower(alias.ID)
		add(hashOf(lower))
		if lower != alias.ID { // A client is asked to put only the domain in lower case before it hashes.
			person, domain, _ := strings.Cut(alias.ID, "@")
			add(hashOf(person + "@" + strings.ToLower(domain)))
		}
	}
	return dst
}

func hashOf(address string) dataset.Alias {
	sum := sha1.Sum([]byte("mailto:" + address))
	return dataset.Alias{Source: hashSource, ID: hex.EncodeToString(sum[:])}
}

func isAddress(text string) bool { return strings.Index(text, "@") > 0 && !strings.Contains(text, " ") }

type sentActor struct {
	Type    string `json:"objectType"`
	Name    string `json:"name"`
	Mailbox string `json:"mbox"`
	Hash    string `json:"mbox_sha1sum"`
	OpenID  string `json:"openid"`
	Account struct {
		HomePage string `json:"homePage"`
		Name     string `json:"name"`
	} `json:"account"`
}

func (a *sentActor) isGroup() bool { return a.Type == "Group" }

func (a *sentActor) check() error {
	given := 0
	for _, identifier := range [...]string{a.Mailbox, a.Hash, a.OpenID, a.Account.HomePage + a.Account.Name} {
		if identifier != "" {
			given++
		}
	}
	if given == 1 || given == 0 && a.isGroup() {
		return nil
	}
	return message.Invalid("actor", "actor_not_identified",
		"it has {count} of mbox, mbox_sha1sum, openid and account; give exactly one", given)
}

// sourceNames remembers the source of each home page, since a request's accounts mostly have the same.
type sourceNames map[string]string

func (s sourceNames) of(field, homePage string) (string, error) {
	if source, ok := s[homePage]; ok {
		return source, nil
	}
	homePage, err := ingest.CleanID(field, homePage)
	if err != nil {
		return "", err
	}
	s[homePage] = connect.Source(homePage)
	return s[homePage], dataset.CheckID(field, s[homePage])
}

func (a *sentActor) read(sources sourceNames) (actor Actor, err error) {
	actor.Name = a.Name
	switch {
	case a.Mailbox != "":
		actor.Source = dataset.EmailSource
		actor.ID, err = readMailbox(a.Mailbox)
	case a.Hash != "":
		actor.Source, actor.ID = hashSource, strings.ToLower(a.Hash)
		if sum, notHex := hex.DecodeString(a.Hash); notHex != nil || len(sum) != sha1.Size {
			err = message.Invalid("actor.mbox_sha1sum", "mailbox_hash_malformed",
				"{hash:q} is not a SHA-1 sum; write it as 40 hexadecimal digits", a.Hash)
		}
	case a.OpenID != "":
		if actor.ID, err = ingest.CleanID("actor.openid", a.OpenID); err == nil {
			actor.Source, err = sources.of("actor.openid", providerOf(actor.ID))
		}
	default:
		if actor.ID, err = ingest.CleanID("actor.account.name", a.Account.Name); err == nil {
			actor.Source, err = sources.of("actor.account.homePage", a.Account.HomePage)
		}
	}
	return actor, err
}

func readMailbox(mailbox string) (string, error) {
	const longestAddress = 200
	scheme, address, _ := strings.Cut(ingest.CleanCell(mailbox), ":")
	if !strings.EqualFold(scheme, "mailto") || !isAddress(address) || len(address) > longestAddress {
		return "", message.Invalid("actor.mbox", "mailbox_malformed",
			"{mailbox:q} is not a mailto address; write it as mailto:ada@example.org", mailbox)
	}
	return address, nil
}

// providerOf returns the site of an OpenID, or a name for all those that are no web address.
func providerOf(openID string) string {
	parsed, err := url.Parse(openID)
	if err != nil || parsed.Host == "" {
		return "openid"
	}
	return parsed.Scheme + "://" + parsed.Host
}
