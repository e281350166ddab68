package lti

import (
	"net/url"
	"regexp"
	"slices"

	"cogdiag/host/internal/config"
	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/message"
)

// plainHost leaves out wildcards and punctuation, which would mean something else in a content security policy.
var plainHost = regexp.MustCompile(`^([a-z0-9._-]+|\[[0-9a-f:]+\])(:[0-9]+)?$`)

// originOf returns an address's origin as a browser writes it, or "" if the address is not one that may be used.
func originOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.User != nil || !config.IsSafeAddress(address) {
		return ""
	}
	host := connect.HostOf(parsed)
	if !plainHost.MatchString(host) {
		return ""
	}
	return parsed.Scheme + "://" + host
}

// originsOf returns the origins of those addresses that have one, in order and each once.
func originsOf(addresses ...string) []string {
	var origins []string
	for _, address := range addresses {
		if origin := originOf(address); origin != "" {
			origins = append(origins, origin)
		}
	}
	slices.Sort(origins)
	return slices.Compact(origins)
}

func checkAddress(field, address string) error {
	const longest = 2000
	if len(address) > longest || originOf(address) == "" {
		return message.Invalid(field, "lti_address_invalid",
			"{address:q} cannot be used; give a whole address that starts with https://", address)
	}
	return nil
}
