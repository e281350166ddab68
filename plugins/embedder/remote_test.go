package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"cogdiag/internal/providertest"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

const testKey = "sk-secret-123"

type (
	quirks = providertest.Quirks
	reply  = providertest.Refusal
	items  = []providertest.Item
)

// dial starts a server and opens it as the named provider.
func dial(t *testing.T, provider string, q quirks, more sdk.Options) (*remote, *providertest.Server) {
	t.Helper()
	if q.Key == "" {
		q.Key = testKey
	}
	server := providertest.Start(t, q)
	settings := sdk.Options{"provider": provider, "url": server.URL, "model": "m"}
	maps.Copy(settings, more)
	opened, err := embedder{}.Open(t.Context(), &sdk.Profile{Settings: settings, Key: testKey})
	if err != nil {
		t.Fatal(err)
	}
	return opened.(*remote), server
}

func mustBeVectorsOf(t *testing.T, texts []string, vectors tensor.Matrix, err error) {
	t.Helper()
	if err != nil || vectors.Rows != len(texts) || vectors.Cols != providertest.Width {
		t.Fatalf("%d x %d, %v", vectors.Rows, vectors.Cols, err)
	}
	for i, text := range texts {
		want, squares := providertest.Vector(0, text), 0.0
		for _, value := range want {
			squares += value * value
		}
		if text == "" {
			clear(want)
		}
		for j, value := range vectors.Row(i) {
			if math.Abs(float64(value)-want[j]/math.Sqrt(squares)) > 1e-6 {
				t.Fatalf("text %d has another's vector", i)
			}
		}
	}
}

// The limits here are the providers' own, and a request over them is refused for good.
func TestEveryProviderWithItsQuirks(t *testing.T) {
	reversed := func(data items) items { slices.Reverse(data); return data }
	providers := map[string]quirks{
		"openai": {MaxTexts: 2048, MaxBytes: 300_000, Reasons: true},
		"azure":  {Path: "/openai/v1", KeyHeader: "api-key", MaxTexts: 2048, MaxBytes: 300_000, Reasons: true},
		"gemini": {Path: "/v1beta/openai", MaxTexts: 100, OmitZeroIndex: true, Reasons: true},
		"cohere": {Path: "/compatibility/v1", MaxTexts: 96},
		"voyage": {MaxTexts: 1000, MaxBytes: 120_000},
		"tei":    {MaxTexts: 32, MaxBytes: 2_000_000},
		"ollama": {}, "llamacpp": {}, "compatible": {Tamper: reversed},
	}
	texts := []string{""}
	for i := range 330 {
		texts = append(texts, fmt.Sprint(i, strings.Repeat("x", 1000)))
	}
	for name := range dialects {
		t.Run(name, func(t *testing.T) {
			q, ok := providers[name]
			if !ok {
				t.Fatal("no quirks are listed")
			}
			provider, _ := dial(t, name, q, nil)
			vectors, err := provider.Embed(t.Context(), texts)
			mustBeVectorsOf(t, texts, vectors, err)
			answer, err := provider.Complete(t.Context(), "system", "user")
			if err != nil || !strings.HasPrefix(answer, "Summary of 4 bytes") {
				t.Errorf("chat gave %q, %v", answer, err)
			}
		})
	}
}

func TestOverLongTextIsCut(t *testing.T) {
	long := strings.Repeat("é", 3000)
	const overBatch = "input (900 tokens) is too large to process. increase the physical batch size"
	for _, tooLarge := range []reply{
		{Status: 500, Body: `{"error":{"code":500,"message":"` + overBatch + `"}}`},
		{Status: 413, Body: `{"message":"refused","code":413,"type":"Validation"}`},
		{Status: 400, Body: `{"error":{"message":"This model's maximum context length is 8192 tokens"}}`},
		{Status: 400, Body: `{"detail":"The max allowed tokens per submitted batch is 120000."}`},
	} {
		provider, _ := dial(t, "compatible", quirks{MaxTextBytes: 1500, TooLarge: tooLarge}, nil)
		vectors, err := provider.Embed(t.Context(), []string{"a", long, "b"})
		mustBeVectorsOf(t, []string{"a", strings.Repeat("é", 500), "b"}, vectors, err)
	}
	provider, _ := dial(t, "compatible", quirks{}, nil)
	vectors, err := provider.Embed(t.Context(), []string{long})
	mustBeVectorsOf(t, []string{strings.Repeat("é", 2000)}, vectors, err)
	vectors, err = provider.Embed(t.Context(), []string{" "})
	mustBeVectorsOf(t, []string{""}, vectors, err)
}

func soon(status int) reply {
	return reply{Status: status, Header: map[string]string{"Retry-After-Ms": "1"}}
}

func TestPassingFaultsAreRetried(t *testing.T) {
	for _, refusals := range [][]reply{
		{soon(408), soon(409), soon(503)},
		{soon(424), {Status: 502, Body: "<html>"}},
		slices.Repeat([]reply{soon(429)}, 9),
	} {
		provider, _ := dial(t, "tei", quirks{Refusals: refusals}, nil)
		vectors, err := provider.Embed(t.Context(), []string{"a"})
		mustBeVectorsOf(t, []string{"a"}, vectors, err)
	}
}

func TestAModelThatIsLoadingIsWaitedFor(t *testing.T) {
	loading := soon(503)
	loading.Body = `{"error":{"code":503,"message":"Loading model","type":"unavailable_error"}}`
	provider, _ := dial(t, "llamacpp", quirks{Refusals: slices.Repeat([]reply{loading}, 30)}, nil)
	vectors, err := provider.Embed(t.Context(), []string{"a"})
	mustBeVectorsOf(t, []string{"a"}, vectors, err)
}

func TestARequestOverTheAllowanceIsHalvedWithoutWaiting(t *testing.T) {
	tooLarge := reply{
		Status: 429, Header: map[string]string{"Retry-After": "200"},
		Body: `{"error":{"message":"Request too large for m on tokens per min (TPM): Limit 2, Requested 4."}}`,
	}
	provider, server := dial(t, "openai", quirks{MaxTexts: 2, TooLarge: tooLarge}, nil)
	texts := []string{"a", "b", "c", "d"}
	vectors, err := provider.Embed(t.Context(), texts)
	mustBeVectorsOf(t, texts, vectors, err)
	if requests := len(server.Reset(quirks{})); requests != 3 {
		t.Errorf("it took %d requests", requests)
	}
}

func TestNoWaitOutlastsTheCaller(t *testing.T) {
	for want, refusal := range map[string]reply{
		"try again later":        {Status: 429, Header: map[string]string{"Retry-After": "200"}},
		"did not finish a batch": {},
	} {
		provider, _ := dial(t, "openai", quirks{Down: &refusal}, nil)
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		_, err := provider.Embed(ctx, []string{"a"})
		cancel()
		if sdk.CodeOf(err) != sdk.CodeUnavailable || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestAModelThatThinksIsGivenRoom(t *testing.T) {
	for name, q := range map[string]quirks{"ollama": {Thinks: 1000}, "openai": {Thinks: 5000, Reasons: true}} {
		provider, server := dial(t, name, q, nil)
		for range 3 {
			if answer, err := provider.Complete(t.Context(), "system", "user"); !strings.HasPrefix(answer, "Summary") {
				t.Errorf("%s gave %q, %v", name, answer, err)
			}
		}
		q.Thinks, q.Key = 1_000_000, testKey
		if requests := len(server.Reset(q)); requests != 4 {
			t.Errorf("%s took %d requests for three answers", name, requests)
		}
		if answer, err := provider.Complete(t.Context(), "system", "user"); sdk.CodeOf(err) != sdk.CodeInvalid {
			t.Errorf("a reply from %s that was cut short gave %q, %v", name, answer, err)
		}
	}
}

func TestAskedDelay(t *testing.T) {
	for _, test := range []struct {
		header http.Header
		body   string
		want   time.Duration
	}{
		{http.Header{"Retry-After-Ms": {"1500"}, "Retry-After": {"9"}}, "", 1500 * time.Millisecond},
		{http.Header{"Retry-After": {"9"}}, "", 9 * time.Second},
		{nil, `[{"error": {"details": [{"retryDelay": "8.5s"}]}}]`, 8500 * time.Millisecond},
		{http.Header{"Retry-After": {"soon"}}, "", 0},
	} {
		refused := new(remote).readRefusal(&http.Response{Header: test.header}, []byte(test.body))
		if got := refused.wait; got != test.want {
			t.Errorf("%v %s: %v", test.header, test.body, got)
		}
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	first := func(value any) func(items) items {
		return func(data items) items { data[1].Embedding[0] = value; return data }
	}
	once := func(status int, body string) quirks { return quirks{Refusals: []reply{{Status: status, Body: body}}} }
	for _, test := range []struct {
		quirks   quirks
		settings sdk.Options
		want     string
		requests int
	}{
		{quirks{Key: "another"}, nil, "refused the key (401)", 1},
		{once(400, `[{"error":{"message":"API key not valid."}}]`), nil, "refused the key (400)", 1},
		{quirks{}, sdk.Options{"model": "missing"}, `no model "missing"`, 1},
		{once(429, `{"error":{"code":"insufficient_quota"}}`), nil, "quota is used up", 1},
		{once(400, `{"detail":"bad `+testKey+`"}`), nil, "400: bad [key]", 1},
		{once(200, "<html>"), nil, "not the JSON expected", 1},
		{once(0, ""), sdk.Options{"timeout": "0.3"}, "did not answer in 300ms", 1},
		{onceWithHeader(307, "Location", "/v1/embeddings"), nil, "redirects", 1},
		{onceWithHeader(429, "Retry-After", "86400"), nil, "try again later", 1},
		{quirks{Refusals: slices.Repeat([]reply{soon(503)}, 20)}, nil, "busy or failing (503", faultTries},
		{quirks{Tamper: func(data items) items { return data[1:] }}, nil, "1 vectors for 2 texts", 1},
		{quirks{Tamper: func(data items) items { data[1].Index = nil; return data }}, nil, "cannot be matched", 1},
		{quirks{Tamper: shortenSecond}, nil, "widths 80 and 79", 1},
		{quirks{Tamper: first(nil)}, nil, "not finite", 1},
		{quirks{Tamper: first("NaN")}, nil, "not finite", 1},
		{quirks{Tamper: first(1e300)}, nil, "not finite", 1},
	} {
		provider, server := dial(t, "openai", test.quirks, test.settings)
		_, err := provider.Embed(t.Context(), []string{"a", "b"})
		said := fmt.Sprint(err)
		showsKey := strings.Contains(said, testKey)
		if sdk.CodeOf(err) == sdk.CodeInternal || !strings.Contains(said, test.want) || showsKey {
			t.Errorf("want %q, got %v", test.want, err)
		}
		if got := len(server.Reset(quirks{})); got > test.requests {
			t.Errorf("%q took %d requests", test.want, got)
		}
	}
}

func TestCancellingEndsARequestOrAWait(t *testing.T) {
	for _, refusal := range []reply{{}, {Status: 429, Header: map[string]string{"Retry-After": "200"}}} {
		provider, _ := dial(t, "openai", quirks{Refusals: []reply{refusal}}, nil)
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(50*time.Millisecond, cancel)
		if _, err := provider.Embed(ctx, []string{"a"}); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}

// Opening makes no request, so none of these addresses is contacted.
func TestProfiles(t *testing.T) {
	for _, test := range []struct{ provider, url, model, key, want string }{
		{"openai", "", "m", "k", "https://api.openai.com/v1"},
		{"azure", "https://school.example/", "m", "k", "https://school.example/openai/v1"},
		{"compatible", "http://school.example/x/v2/embeddings/?v=1", "m", "", "http://school.example/x/v2?v=1"},
		{"openai", "", "m", "", "key_env: "},
		{"ollama", "", "", "", "model: "},
		{"tei", "", "", "", "url: "},
		{"tei", "school.example:80", "", "", "url: "},
		{"tei", "http://user:word@school.example", "", "", "url: it must not hold a password"},
		{"builtin", "", "m", "", "provider: "},
	} {
		opened, err := embedder{}.Open(t.Context(), &sdk.Profile{
			Settings: sdk.Options{"provider": test.provider, "url": test.url, "model": test.model}, Key: test.key,
		})
		wrongAddress := err == nil && opened.(*remote).base.String() != test.want
		wrongError := err != nil && !strings.HasPrefix(err.Error(), test.want)
		if wrongAddress || wrongError {
			t.Errorf("%+v gave %v, %v", test, opened, err)
		}
	}
}

// onceWithHeader refuses the first request with a status and one header.
func onceWithHeader(status int, name, value string) quirks {
	return quirks{Refusals: []reply{{Status: status, Header: map[string]string{name: value}}}}
}

func shortenSecond(data []providertest.Item) []providertest.Item {
	data[1].Embedding = data[1].Embedding[1:]
	return data
}
