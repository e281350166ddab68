package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/message"
)

// bareServer has no service, and only the routes that a test adds.
type bareServer struct {
	route
	t    *testing.T
	http *httptest.Server
	log  bytes.Buffer
}

func newBareServer(t *testing.T) *bareServer {
	b := &bareServer{t: t}
	logger := slog.New(slog.NewTextHandler(&b.log, nil))
	s, router := newServer(Config{Authenticator: auth.Single("key"), Logger: logger})
	b.route, b.http = s.section("Tests"), httptest.NewServer(router)
	t.Cleanup(b.http.Close)
	return b
}

// call takes headers as names and values in turn.
func (b *bareServer) call(
	ctx context.Context, method, path string, body io.Reader, headers ...string,
) (int, string, error) {
	request, err := http.NewRequestWithContext(ctx, method, b.http.URL+path, body)
	if err != nil {
		return 0, "", err
	}
	request.Header.Set("Authorization", "Bearer key")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := b.http.Client().Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	return response.StatusCode, string(answer), err
}

func (b *bareServer) get(path string, headers ...string) string {
	b.t.Helper()
	_, answer, err := b.call(b.t.Context(), http.MethodGet, path, nil, headers...)
	if err != nil {
		b.t.Fatal(err)
	}
	return answer
}

func (b *bareServer) problemAt(path string, headers ...string) (problem ErrorModel) {
	b.t.Helper()
	if err := json.Unmarshal([]byte(b.get(path, headers...)), &problem); err != nil {
		b.t.Fatal(err)
	}
	return problem
}

func TestEachKindOfErrorHasItsStatusAndCode(t *testing.T) {
	b := newBareServer(t)
	var failure error
	add(b.route, auth.Read, "GET /v1/fail", "fail", "", func(context.Context, *PageQuery, *none) (none, error) {
		return none{}, failure
	})
	for _, c := range []struct {
		err    error
		status int
		code   string
	}{
		{message.NotFound("gone", "it is gone"), http.StatusNotFound, "gone"},
		{message.Conflict("taken", "it is taken"), http.StatusConflict, "taken"},
		{message.Forbidden("private", "it is private"), http.StatusForbidden, "private"},
		{message.Busy("full", "it is full"), http.StatusTooManyRequests, "full"},
		{message.Unsupported("new", "it is new"), http.StatusUnprocessableEntity, "new"},
		{message.Unavailable("down", "a secret host is down"), http.StatusServiceUnavailable, "model_unavailable"},
		{errors.New("a secret path"), http.StatusInternalServerError, "server_failed"},
	} {
		failure = c.err
		got := b.problemAt("/v1/fail")
		if got.Status != c.status || got.Code != c.code || strings.Contains(got.Detail, "secret") {
			t.Errorf("%v: got %+v", c.err, got)
		}
	}
	got := b.problemAt("/v1/fail?limit=0")
	if got.Code != "parameter_invalid" || got.Errors[0].Location != "query.limit" {
		t.Errorf("got %+v", got)
	}

	failure = message.Faults{
		message.Invalid("limit", "too_many", "{count} is too many", 7),
		message.Invalid("a.csv", "unclear", "choose with {option}", message.Option{Name: "dates", Value: "dmy"}),
	}
	want := []ErrorDetail{
		{
			Location: "query.limit", Code: "too_many", Message: "7 is too many",
			Arguments: map[string]string{"count": "7"},
		},
		{
			Location: "request", Code: "unclear", Message: "a.csv: choose with dates=dmy",
			Arguments: map[string]string{"option": "dates=dmy"},
		},
	}
	got = b.problemAt("/v1/fail")
	if got.Status != http.StatusUnprocessableEntity || !reflect.DeepEqual(got.Errors, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestARequestChoosesTheVoice(t *testing.T) {
	type Warned struct {
		Warnings []message.Message `json:"warnings"`
	}
	b := newBareServer(t)
	add(b.route, auth.Read, "GET /v1/warn", "warn", "", func(context.Context, *none, *none) (Warned, error) {
		warning := message.New("skip", "use {option}", message.Option{Name: "ignore_column"})
		return Warned{[]message.Message{warning}}, nil
	})
	const coded = `{"code":"skip","arguments":{"option":"the parameter ignore_column"},` +
		`"message":"use the parameter ignore_column"}`
	for want, headers := range map[string][]string{
		`"use the parameter ignore_column"`:  nil,
		`"use the option “Columns to skip”"`: {voiceHeader, "console"},
		coded:                                {messagesHeader, "coded"},
	} {
		if got := b.get("/v1/warn", headers...); got != `{"warnings":[`+want+`]}` {
			t.Errorf("%v: got %s, want %s", headers, got, want)
		}
	}
	if got := b.api.OpenAPI().Components.Schemas.Map()["Warned"].Properties["warnings"].Items.Type; got != "string" {
		t.Errorf("a warning is described as a %s", got)
	}
	program, teacher := b.problemAt("/v1/none"), b.problemAt("/v1/none", voiceHeader, "console")
	onlyProgramGetsRoutes := strings.Contains(program.Detail, "/docs") && !strings.Contains(teacher.Detail, "/")
	if !onlyProgramGetsRoutes || program.Code != teacher.Code {
		t.Errorf("a program is told %+v, and a teacher %+v", program, teacher)
	}
}

func TestAnIDInAPathMayHoldAnyCharacter(t *testing.T) {
	b := newBareServer(t)
	show := func(_ context.Context, in *StudentPath, _ *none) ([]string, error) {
		return []string{in.Dataset, in.Student}, nil
	}
	add(b.route, auth.Read, "GET /v1/of/{dataset}/in/{student}", "show", "", show)
	ids := []string{"a/b", "/", "100%", "%2F", "%zz", "a+b c", "é?#", "a:b", ":x", "*", "{x}", `a\b`, "a;b=c", "\n"}
	for _, id := range ids {
		var got []string
		answer := b.get("/v1/of/" + url.PathEscape(id) + "/in/" + url.PathEscape(id))
		if err := json.Unmarshal([]byte(answer), &got); err != nil || got[0] != id || got[1] != id {
			t.Errorf("%q: got %s", id, answer)
		}
	}
}

func TestAnAnswerThatFailsPartWayIsBrokenOffAndLogged(t *testing.T) {
	for name, fail := range map[string]func() error{
		"error": func() error { return errors.New("the disk failed") },
		"panic": func() error { panic("the disk failed") },
	} {
		b := newBareServer(t)
		download := b.giving(binaryType)
		add(download, auth.Read, "GET /v1/file", "file", "", func(context.Context, *none, *none) (file, error) {
			return file{write: func(out io.Writer) error {
				_, _ = out.Write(make([]byte, 1<<16))
				return fail()
			}}, nil
		})
		if _, _, err := b.call(t.Context(), http.MethodGet, "/v1/file", nil); err == nil {
			t.Errorf("%s: a part was given as the whole", name)
		}
		b.http.Close()
		for _, want := range []string{`route="GET /v1/file" status=500`, "the disk failed"} {
			if !strings.Contains(b.log.String(), want) {
				t.Errorf("%s: the log lacks %s:\n%s", name, want, &b.log)
			}
		}
	}
}
