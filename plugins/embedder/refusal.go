package main

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	json "github.com/go-json-experiment/json/v1"

	"cogdiag/sdk"
)

// refusal is a reply with a status other than 200.
type refusal struct {
	from    *remote
	status  int
	body    string
	message string
	// wait is how long the provider asks to be left alone, or 0.
	wait time.Duration
}

var (
	// Providers agree on no code for these, so their words must tell.
	aboutSize = regexp.MustCompile(`(?i)too (large|long|many tokens)|context (length|size)|max(imum)? .*tokens|` +
		`less than \d+ tokens|batch size|in one batch`)
	aboutKey = regexp.MustCompile(`(?i)api[ _-]?key`)
	// OpenAI says this of a request that is over a whole minute's allowance, which no wait cures.
	overAllowance = regexp.MustCompile(`(?i)request too large`)
	// A local server says one of these until its model is in memory, or while its queue is full.
	aboutLoading = regexp.MustCompile(`(?i)loading|warming|server busy`)
	// Gemini puts its delay in the body.
	retryDelay = regexp.MustCompile(`"retryDelay":\s*"([0-9.]+s)"`)
)

func (r *remote) readRefusal(response *http.Response, body []byte) *refusal {
	f := &refusal{from: r, status: response.StatusCode, body: string(body)}
	var decoded any
	_ = json.Unmarshal(body, &decoded) // A body that is not JSON, such as a proxy's page, has nothing worth showing.
	f.message = r.redact(strings.Join(strings.Fields(messageIn(decoded)), " "))

	seconds := func(header string) time.Duration {
		value, _ := strconv.ParseFloat(response.Header.Get(header), 64)
		return time.Duration(min(value, 1e9) * float64(time.Second))
	}
	f.wait = cmp.Or(seconds("Retry-After-Ms")/1000, seconds("Retry-After"))
	if date, err := http.ParseTime(response.Header.Get("Retry-After")); err == nil && f.wait == 0 {
		f.wait = time.Until(date)
	}
	if found := retryDelay.FindStringSubmatch(f.body); found != nil && f.wait == 0 {
		f.wait, _ = time.ParseDuration(found[1])
	}
	return f
}

// messageIn finds the words in an error, however the provider nests them.
func messageIn(decoded any) string {
	switch value := decoded.(type) {
	case string:
		return value
	case map[string]any:
		return cmp.Or(messageIn(value["error"]), messageIn(value["message"]), messageIn(value["detail"]))
	case []any:
		if len(value) > 0 {
			return messageIn(value[0])
		}
	}
	return ""
}

// tooLarge reports whether less text may be accepted.
func (f *refusal) tooLarge() bool {
	if f.status == http.StatusTooManyRequests {
		return overAllowance.MatchString(f.message)
	}
	return f.status == http.StatusRequestEntityTooLarge || aboutSize.MatchString(f.message)
}

// tries returns how often to send a request that is refused in this way. The call's time may run out first.
func (f *refusal) tries() int {
	switch {
	case !f.isTemporary():
		return 1
	case f.status == http.StatusTooManyRequests:
		return limitedTries
	case f.status == http.StatusServiceUnavailable && aboutLoading.MatchString(f.body):
		return math.MaxInt
	default:
		return faultTries
	}
}

// isTemporary reports whether the same request may succeed later.
func (f *refusal) isTemporary() bool {
	switch f.status {
	case http.StatusTooManyRequests:
		return !strings.Contains(f.body, "insufficient_quota") && !f.tooLarge()
	case http.StatusRequestTimeout, http.StatusConflict, f.from.alsoRetry:
		return true
	default:
		return f.status >= http.StatusInternalServerError && f.status != http.StatusNotImplemented && !f.tooLarge()
	}
}

func (f *refusal) Error() string { return f.explain().Error() }

// Unwrap gives the refusal its code, and tells the retries how long to wait.
func (f *refusal) Unwrap() []error {
	if f.wait <= 0 {
		return []error{f.explain()}
	}
	return []error{f.explain(), &backoff.RetryAfterError{Duration: f.wait}}
}

func (f *refusal) explain() error {
	said := fmt.Sprintf("%d: %.200s", f.status, cmp.Or(f.message, http.StatusText(f.status)))
	switch {
	case f.isTemporary():
		return sdk.Unavailable("%s is busy or failing (%s); try again later", f.from, said)
	case f.status == http.StatusTooManyRequests && !f.tooLarge():
		const remedy = "add credit, or use another profile"
		return sdk.Invalid("", "%s says that the account's quota is used up; %s", f.from, remedy)
	case f.status == http.StatusUnauthorized || f.status == http.StatusForbidden || aboutKey.MatchString(f.message):
		// The provider's own words may quote part of the key.
		const remedy = "check what key_env or key_file names, and what the key may use"
		return sdk.Invalid("", "%s refused the key (%d); %s", f.from, f.status, remedy)
	case f.status == http.StatusNotFound:
		model := f.from.model
		return sdk.Invalid("", "%s has no model %q, or no such route (%s); check model and url", f.from, model, said)
	case f.status < http.StatusBadRequest:
		return sdk.Invalid("", "%s redirects elsewhere (%d); set url to the final address", f.from, f.status)
	default:
		return sdk.Invalid("", "%s refused the request (%s); check the profile and the server", f.from, said)
	}
}
