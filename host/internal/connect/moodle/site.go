package moodle

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	json "github.com/go-json-experiment/json/v1"

	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/message"
)

// The functions that every connection needs, apart from one that lists attempts.
const (
	siteFunction    = "core_webservice_get_site_info"
	courseFunction  = "core_course_get_courses_by_field"
	usersFunction   = "core_enrol_get_enrolled_users"
	quizzesFunction = "mod_quiz_get_quizzes_by_courses"
	reviewFunction  = "mod_quiz_get_attempt_review"
	optionsFunction = "mod_quiz_get_combined_review_options"
)

// callsAtOnce leaves the site's other workers to its users.
const callsAtOnce = 4

// mostAnswerBytes is many times the review of a very long quiz.
const mostAnswerBytes = 64 << 20

// Patience is how long a site is waited for.
type Patience struct {
	// Timeout bounds one call, and Pause is the wait before the first of two further tries.
	Timeout, Pause time.Duration
}

// DefaultPatience suits a site that is busy with an exam.
var DefaultPatience = Patience{Timeout: 2 * time.Minute, Pause: time.Second}

// Site is a Moodle that has accepted a token. It is safe for concurrent use.
type Site struct {
	// Source names the site as a source of ids.
	Source string

	endpoint, token string
	client          *http.Client
	pause           time.Duration
	// functions has those that the token may call.
	functions map[string]bool
	// opened is when the site was opened, in seconds by its own clock, or 0 if it did not say.
	opened int64
}

// Open checks that a token works at an address, and allows all that a sync needs.
func Open(ctx context.Context, address, token string, patience Patience) (*Site, error) {
	s := &Site{
		Source:   connect.Source(address),
		endpoint: strings.TrimRight(address, "/") + "/webservice/rest/server.php",
		token:    token,
		pause:    patience.Pause,
		client: &http.Client{
			Timeout: patience.Timeout,
			// A redirect would take the token to an address that no administrator gave.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		functions: map[string]bool{},
	}
	var info struct {
		SiteURL   string `json:"siteurl"`
		Functions []struct {
			Name string `json:"name"`
		} `json:"functions"`
	}
	date, err := s.callDated(ctx, siteFunction, nil, &info)
	if err != nil {
		return nil, err
	}
	if connect.Source(info.SiteURL) != s.Source {
		return nil, message.Invalid("", "moodle_other_address",
			"Moodle says that its address is {address:q}, by which its launches name it too; give that as its url",
			s.withoutToken(info.SiteURL))
	}
	if !date.IsZero() {
		s.opened = date.Unix()
	}
	for _, function := range info.Functions {
		s.functions[function.Name] = true
	}
	return s, s.checkFunctions(
		courseFunction, usersFunction, quizzesFunction, s.attemptsFunction(), reviewFunction, optionsFunction)
}

func (s *Site) checkFunctions(needed ...string) error {
	var missing []string
	for _, function := range needed {
		if !s.functions[function] {
			missing = append(missing, function)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return message.Invalid("", "moodle_functions_missing",
		"the token's service lacks {functions}; add that to the service in Moodle", strings.Join(missing, ", "))
}

// exception is how Moodle refuses a call. It comes with the status 200.
type exception struct {
	Code    string `json:"errorcode"`
	Message string `json:"message"`
}

// refusal is an [exception] as an error for users.
type refusal struct {
	error
	code string
}

func (r refusal) Unwrap() error { return r.error }

// refusalCode returns Moodle's code for an error, or "" if it is not one of Moodle's refusals.
func refusalCode(err error) string {
	refused, _ := errors.AsType[refusal](err)
	return refused.code
}

// IsRefusal reports whether Moodle is there and has refused one thing, so that others are still worth asking for.
func IsRefusal(err error) bool { return refusalCode(err) != "" }

func (s *Site) refuse(function string, e exception) error {
	switch e.Code {
	case "invalidtoken":
		return message.Invalid("", "moodle_token_refused",
			"Moodle does not know the token, which may have expired; make a new one there")
	case "sitemaintenance":
		return message.Unavailable("moodle_in_maintenance", "Moodle is closed for maintenance")
	}
	return refusal{code: e.Code, error: message.Invalid("", "moodle_refused",
		"Moodle refused {function}: {reason:q} ({code}); check that the token's account teaches the course",
		function, s.withoutToken(e.Message), s.withoutToken(connect.PlainName(e.Code)))}
}

// withoutToken makes a site's words safe to log and to store.
func (s *Site) withoutToken(text string) string { return strings.ReplaceAll(text, s.token, "…") }

// call runs a function, and reads its answer into a value.
func (s *Site) call(ctx context.Context, function string, parameters url.Values, into any) error {
	_, err := s.callDated(ctx, function, parameters, into)
	return err
}

// callDated also returns the time of the answer by the site's clock. It tries again after a failure that may pass.
func (s *Site) callDated(ctx context.Context, function string, parameters url.Values, into any) (time.Time, error) {
	const tries = 3
	form := url.Values{
		"wstoken": {s.token}, "wsfunction": {function}, "moodlewsrestformat": {"json"},
		"moodlewssettingfilter": {"true"}, // A name in several languages comes in the account's.
	}
	maps.Copy(form, parameters)
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = s.pause
	return backoff.Retry(ctx, func() (time.Time, error) {
		body, date, err := s.post(ctx, form)
		if err != nil {
			return date, err
		}
		var refused exception
		if bytes.HasPrefix(body, []byte("{")) && json.Unmarshal(body, &refused) == nil && refused.Code != "" {
			return date, backoff.Permanent(s.refuse(function, refused))
		}
		if json.Unmarshal(body, into) != nil {
			return date, errNotWhole(function)
		}
		return date, nil
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(tries))
}

func errNotWhole(function string) error {
	return message.Unavailable("moodle_answer_broken",
		"Moodle's answer to {function} is cut short, or is not that of a web service; "+
			"if this lasts, check its url and its error log", function)
}

// isBroken reports whether Moodle is there, and failed to make an answer.
func isBroken(err error) bool {
	return err != nil && slices.Contains([]string{"moodle_answer_broken", "moodle_failing"}, message.Of(err).Code)
}

// post sends the token in the body, since addresses end up in logs.
func (s *Site) post(ctx context.Context, form url.Values) (body []byte, date time.Time, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.endpoint, strings.NewReader(form.Encode()))
	if err != nil {
		return nil, date, backoff.Permanent(err)
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := s.client.Do(request)
	if err != nil {
		return nil, date, s.unreachable(ctx, err)
	}
	defer response.Body.Close()
	if err := checkStatus(response.StatusCode); err != nil {
		return nil, date, err
	}
	if body, err = io.ReadAll(io.LimitReader(response.Body, mostAnswerBytes)); err != nil {
		return nil, date, s.unreachable(ctx, err)
	}
	date, _ = http.ParseTime(response.Header.Get("Date")) // Without it, every student's attempts are listed each time.
	// A stray byte order mark in one of a site's PHP files comes before all of its answers.
	return bytes.TrimLeft(body, "\ufeff \t\r\n"), date, nil
}

func (s *Site) unreachable(ctx context.Context, err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return cmp.Or(context.Cause(ctx), message.Unavailable("moodle_unreachable",
		"Moodle did not answer in full: {cause}", s.withoutToken(err.Error())))
}

func checkStatus(status int) error {
	switch {
	case status == http.StatusOK:
		return nil
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests:
		return message.Unavailable("moodle_failing", "Moodle answered with the status {status}", status)
	case status >= http.StatusMultipleChoices && status < http.StatusBadRequest:
		return backoff.Permanent(message.Invalid("", "moodle_redirects",
			"Moodle's url redirects to another, which is not followed; give the address of its front page"))
	default:
		return backoff.Permanent(message.Invalid("", "moodle_not_serving",
			"Moodle answered with the status {status}; check its url, and that web services and REST are on", status))
	}
}
