package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	json "github.com/go-json-experiment/json/v1"

	"cogdiag/sdk"
)

const (
	embeddingsRoute, chatRoute = "/embeddings", "/chat/completions"
	// A fault gets a few quick tries. A rate limit gets enough to outlast its minute.
	faultTries, limitedTries = 4, 12
	// longestPause keeps a model that has finished loading from standing idle.
	longestPause  = 15 * time.Second
	maxReplyBytes = 256 << 20
)

// client follows no redirect, which would carry text and key to an address that nobody configured.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func (r *remote) String() string { return r.name + " at " + r.base.Host }

// withBudget ends a call a little before its caller's deadline, so that the caller hears what went wrong.
func (r *remote) withBudget(ctx context.Context) (context.Context, context.CancelFunc) {
	budget := callBudget
	if deadline, ok := ctx.Deadline(); ok {
		left := time.Until(deadline)
		budget = min(budget, left-min(left/10, time.Second))
	}
	cause := sdk.Unavailable("%s did not finish a batch in %v; check the server, or lower batch or concurrency",
		r, budget.Round(time.Millisecond))
	return context.WithTimeoutCause(ctx, budget, cause)
}

// faulty reports a reply that cannot be used.
func (r *remote) faulty(format string, args ...any) error {
	return sdk.Unavailable("%s gave %s; check the server, the url and the model", r, fmt.Sprintf(format, args...))
}

// post sends a request until it is answered or refused for good, and decodes the answer into reply.
// It starts no pause that would outlast ctx, which comes from [remote.withBudget].
func (r *remote) post(ctx context.Context, route string, request, reply any) error {
	encoded, err := json.Marshal(request)
	if err != nil {
		return err
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.MaxInterval = longestPause
	deadline, _ := ctx.Deadline()
	tries := 0
	body, err := backoff.Retry(ctx, func() ([]byte, error) {
		body, err := r.send(ctx, route, encoded)
		allowed := faultTries
		if refused, ok := errors.AsType[*refusal](err); ok {
			allowed = refused.tries()
		}
		tries++
		if tries >= allowed {
			err = backoff.Permanent(err)
		}
		return body, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(time.Until(deadline)))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(body, reply); err != nil {
		return r.faulty("a reply that is not the JSON expected (%.100s)", r.redact(err.Error()))
	}
	return nil
}

// send makes one request, and returns the body of a success.
func (r *remote) send(ctx context.Context, route string, encoded []byte) ([]byte, error) {
	bounded, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	address := r.base.JoinPath(route).String()
	request, err := http.NewRequestWithContext(bounded, http.MethodPost, address, bytes.NewReader(encoded))
	if err != nil {
		return nil, backoff.Permanent(err)
	}
	request.Header.Set("Content-Type", "application/json")
	if r.keyHeader != "" {
		request.Header.Set(r.keyHeader, r.key)
	} else if r.key != "" {
		request.Header.Set("Authorization", "Bearer "+r.key)
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, r.unanswered(ctx, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	switch {
	case err != nil:
		return nil, r.unanswered(ctx, err)
	case response.StatusCode != http.StatusOK:
		return nil, r.readRefusal(response, body)
	default:
		return body, nil
	}
}

// unanswered explains a request that got no whole reply. Only a connection that broke is worth another try:
// a server that is slow may still be working on, and charging for, the first.
func (r *remote) unanswered(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return backoff.Permanent(context.Cause(ctx))
	}
	if errors.Is(err, context.DeadlineExceeded) {
		waited := r.timeout.Round(time.Millisecond)
		late := sdk.Unavailable("%s did not answer in %v; check the server, or raise timeout or lower batch", r, waited)
		return backoff.Permanent(late)
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	cause := r.redact(err.Error())
	failure := sdk.Unavailable("%s cannot be reached (%s); start the server, or correct the url", r, cause)
	if operation, ok := errors.AsType[*net.OpError](err); ok && operation.Op == "dial" {
		return backoff.Permanent(failure)
	}
	return failure
}

func (r *remote) redact(text string) string {
	if r.key == "" {
		return text
	}
	return strings.ReplaceAll(text, r.key, "[key]")
}
