package connect

import (
	"net/url"
	"strings"
)

// Source names a platform as a source of ids, from its address or its LTI issuer. Spellings of one address, such as
// with and without a last slash, give one name.
func Source(address string) string {
	address = strings.TrimSpace(address)
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme == "" || parsed.Host == "" {
		return "platform:" + address
	}
	return parsed.Scheme + "://" + HostOf(parsed) + strings.TrimRight(parsed.EscapedPath(), "/")
}

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// HostOf returns an address's host as a browser writes it: in lower case, and without the scheme's default port.
func HostOf(address *url.URL) string {
	return strings.TrimSuffix(strings.ToLower(address.Host), defaultPorts[address.Scheme])
}

// IsPlatform reports whether a source is one that [Source] names, and not a kind of file or of id.
func IsPlatform(source string) bool { return strings.Contains(source, ":") }

// ShortName returns a source as people would say it, such as moodle.example.org.
func ShortName(source string) string {
	_, rest, _ := strings.Cut(source, ":")
	return strings.TrimPrefix(rest, "//")
}
