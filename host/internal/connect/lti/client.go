package lti

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cogdiag/host/internal/message"
)

const (
	// requestTimeout is how long one request to a platform may take.
	requestTimeout = 30 * time.Second
	maxAnswerBytes = 32 << 20
)

// clientFor returns a client that reaches only these origins. Every call on a platform goes through one.
func clientFor(origins []string) *http.Client {
	return &http.Client{
		Transport: limitedTransport{origins},
		Timeout:   requestTimeout,
		// A redirect is handed back as the answer, which is then refused for its status.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

type limitedTransport struct{ origins []string }

func (t limitedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := checkOrigin(request.URL.String(), t.origins); err != nil {
		return nil, err
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxAnswerBytes)
	return response, nil
}

func checkOrigin(address string, origins []string) error {
	if !slices.Contains(origins, originOf(address)) {
		return message.Forbidden("lti_address_not_given", "the platform named {address:q}, which is at none of "+
			"the addresses that an administrator gave; if it is the platform's, add it to its other addresses", address)
	}
	return nil
}

// ask makes a request, and reads its answer, which must be whole JSON, into value.
func ask(client *http.Client, request *http.Request, value any) (http.Header, error) {
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusCreated {
		const shownBytes = 200
		start, _ := io.ReadAll(io.LimitReader(response.Body, shownBytes)) // The status is enough without it.
		return nil, fmt.Errorf("%s answered %s: %q", request.URL.Path, response.Status, start)
	}
	if err := json.UnmarshalRead(response.Body, value, jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, fmt.Errorf("reading the answer of %s: %w", request.URL.Path, err)
	}
	return response.Header, nil
}
