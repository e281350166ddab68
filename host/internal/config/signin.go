package config

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/message"
)

// EmailClaim is the claim that says who someone is, unless the file names another.
const EmailClaim = "email"

const defaultSessionHours, maxSessionHours = 10, 24 * 30

// SignIn is the table [sign_in], which names the OpenID Connect provider that people sign in with.
type SignIn struct {
	// Name is what the console calls the provider.
	Name     string `toml:"name"`
	Issuer   string `toml:"issuer"`
	ClientID string `toml:"client_id"`
	// Secret is the client's.
	Secret
	// ConsoleURL is where the provider sends people back to.
	ConsoleURL string `toml:"console_url"`
	// Scopes are asked for besides openid, email and profile.
	Scopes       []string `toml:"scopes"`
	AccountClaim string   `toml:"account_claim"`
	SessionHours float64  `toml:"session_hours"`
	Rules        []Rule   `toml:"rules"`
}

// Rule gives access to whoever has a value in a claim.
type Rule struct {
	Claim    string    `toml:"claim"`
	Has      string    `toml:"has"`
	Role     auth.Role `toml:"role"`
	Datasets []string  `toml:"datasets"`
	Groups   []string  `toml:"groups"`
	// GroupsClaim names the claim that lists a teacher's groups.
	GroupsClaim string `toml:"groups_claim"`
	// StudentClaim names the claim that has a student's id or email address.
	StudentClaim string `toml:"student_claim"`
}

// SessionLifetime is how long a session lasts. s may be nil, since a launch begins one too.
func (s *SignIn) SessionLifetime() time.Duration {
	if s == nil {
		return defaultSessionHours * time.Hour
	}
	return time.Duration(s.SessionHours * float64(time.Hour))
}

// complete fills in the defaults, and refuses a table that could not work or would not be safe.
func (s *SignIn) complete() error {
	s.Name = cmp.Or(s.Name, "your school account")
	s.AccountClaim = cmp.Or(s.AccountClaim, EmailClaim)
	s.SessionHours = cmp.Or(s.SessionHours, defaultSessionHours)
	switch {
	case !IsSafeAddress(s.Issuer):
		return message.Invalid("issuer", "issuer_invalid",
			"give the provider's https address, as its documentation writes it")
	case s.ClientID == "":
		return message.Invalid("client_id", "client_id_missing",
			"give the id under which the provider knows this server")
	}
	if err := checkConsole(s.ConsoleURL, s.SessionHours); err != nil {
		return err
	}
	for i, rule := range s.Rules {
		if err := rule.check(); err != nil {
			return message.At(fmt.Sprint("rule ", i+1), err)
		}
	}
	return s.check()
}

// checkConsole checks the keys that every way of letting people in has.
func checkConsole(consoleURL string, sessionHours float64) error {
	switch {
	case !IsSafeAddress(consoleURL) || !strings.HasSuffix(consoleURL, "/console/"):
		return message.Invalid("console_url", "console_url_invalid",
			"give the https address at which people open the console, which ends in /console/")
	case !(sessionHours > 0 && sessionHours <= maxSessionHours):
		return message.Invalid("session_hours", "session_hours_invalid",
			"it must be above 0, and at most {most}", maxSessionHours)
	}
	return nil
}

// IsSafeAddress reports whether what is sent to an address is encrypted, or stays on the machine.
func IsSafeAddress(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return false
	}
	ip, _ := netip.ParseAddr(parsed.Hostname()) // A name gives the zero address, which is no loopback.
	isLocal := parsed.Hostname() == "localhost" || ip.IsLoopback()
	return parsed.Scheme == "https" || parsed.Scheme == "http" && isLocal
}

func (r Rule) check() error {
	if r.Claim == "" || r.Has == "" {
		return message.Invalid("", "rule_incomplete", "say whom it is for, with claim and has")
	}
	if r.GroupsClaim != "" && r.Groups != nil {
		return message.Invalid("", "rule_two_groups", "groups and groups_claim both name groups; remove one of them")
	}
	if (r.Role == auth.Student) != (r.StudentClaim != "") || r.Role == auth.Student && len(r.Datasets) != 1 {
		return message.Invalid("", "rule_for_students",
			"a rule for students needs the role student, one dataset, and the student_claim that has their id or email")
	}
	example := auth.Grant{Name: r.Has, Role: r.Role, Datasets: r.Datasets, Groups: r.Groups, Student: r.StudentClaim}
	if r.GroupsClaim != "" {
		example.Groups = []string{r.GroupsClaim}
	}
	return example.Check()
}
