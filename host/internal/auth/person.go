package auth

import "strings"

// Person is someone for whom a provider has vouched.
type Person struct {
	// Account is what the provider knows them by, which is usually their email address.
	Account string
	// Ruled is the access that a rule of the configuration gives to their claims, or nil.
	Ruled *Grant
	// MissingClaims names what the configuration asks about and the provider did not say. It may be why no rule fits.
	MissingClaims []string
}

// Account returns the grant that was made for a person's account.
func (k *Keyring) Account(account string) (Key, bool) {
	wanted := CanonicalAccount(account)
	k.mu.RLock()
	defer k.mu.RUnlock()
	for _, key := range k.keys {
		if key.Account != "" && CanonicalAccount(key.Account) == wanted {
			return key, true
		}
	}
	return Key{}, false
}

// CanonicalAccount ignores the case of an email address. Only ASCII is folded, or a look-alike such as the kelvin sign
// would make one person another. Other ids are as the provider writes them.
func CanonicalAccount(account string) string {
	if !strings.Contains(account, "@") {
		return account
	}
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, account)
}
