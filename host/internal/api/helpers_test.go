package api_test

import (
	"bytes"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/go-json-experiment/json"

	"cogdiag/host/internal/api"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/service"
	"cogdiag/host/internal/supervisor"
	"cogdiag/host/internal/text"
	"cogdiag/host/internal/train"
	"cogdiag/internal/plugintest"
)

const key = "a key for tests"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// handlerOf serves a model of that kind, trained on data, under the name maths.
func handlerOf(tb testing.TB, kind string, data *dataset.Dataset, plugins ...string) http.Handler {
	tb.Helper()
	found := supervisor.New(supervisor.Config{Dirs: []string{plugintest.Dir(tb, plugins...)}})
	tb.Cleanup(found.Close)
	rt := model.Runtime{Plugins: found, Text: text.NewSource(found)}
	logger := slog.New(slog.DiscardHandler)
	models := must(service.New(rt, nil, auth.Single(key), logger))
	tb.Cleanup(models.Close)
	trained := must(train.Run(tb.Context(), rt, data, train.Spec{Model: kind}))
	if err := models.Load(tb.Context(), "maths", trained); err != nil {
		tb.Fatal(err)
	}
	return api.New(api.Config{Service: models, Authenticator: auth.Single(key), Logger: logger})
}

type client struct {
	tb  testing.TB
	url string
	key string
	// header is the name and value of one more header.
	header [2]string
}

func (c client) with(name, value string) client {
	c.header = [2]string{name, value}
	return c
}

func serve(tb testing.TB, handler http.Handler) client {
	tb.Helper()
	server := httptest.NewServer(handler)
	tb.Cleanup(server.Close)
	return client{tb: tb, url: server.URL, key: key}
}

// call copies the answer to out, and returns its status and type.
func (c client) call(method, path string, body []byte, out io.Writer) (status int, contentType string) {
	request := must(http.NewRequestWithContext(c.tb.Context(), method, c.url+path, bytes.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+c.key)
	if c.header[0] != "" {
		request.Header.Set(c.header[0], c.header[1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		c.tb.Fatal(err)
	}
	defer response.Body.Close()
	must(io.Copy(out, response.Body))
	return response.StatusCode, response.Header.Get("Content-Type")
}

// ask decodes an answer that must have the given status.
func ask[T any](c client, method, path, body string, want int) (answer T) {
	c.tb.Helper()
	var out bytes.Buffer
	status, contentType := c.call(method, path, []byte(body), &out)
	if status != want || (contentType == "application/problem+json") != (want >= http.StatusBadRequest) {
		c.tb.Fatalf("%s %s %.100s: got %d, %s: %s", method, path, body, status, contentType, &out)
	}
	if err := json.Unmarshal(out.Bytes(), &answer); err != nil {
		c.tb.Fatal(err)
	}
	return answer
}

// fetch decodes the answer to a GET, which must succeed.
func fetch[T any](c client, path string) T {
	c.tb.Helper()
	return ask[T](c, http.MethodGet, path, "", http.StatusOK)
}
