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
	defaultPorts := map[string]string{"http": ":80", "https": ":443"}
	host := strings.TrimSuffix(strings.ToLower(parsed.Host), defaultPorts[parsed.Scheme])
	return parsed.Scheme + "://" + host + strings.TrimRight(parsed.EscapedPath(), "/")
}

// IsPlatform reports whether a source is one that [Source] names, and not a kind of file or of id.
func IsPlatform(source string) bool { return strings.Contains(source, ":") }

// ShortName returns a source as people would say it, such as moodle.example.org.
func ShortName(source string) string {
	_, rest, _ := strings.Cut(source, ":")
	return strings.TrimPrefix(rest, "//")
}
