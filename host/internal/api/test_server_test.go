package api_test

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"cogdiag/host/internal/api"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/auth/openid"
	"cogdiag/host/internal/config"
	"cogdiag/host/internal/connect/lti"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/service"
	"cogdiag/host/internal/simulate"
	"cogdiag/host/internal/store/postgres/pgtest"
	"cogdiag/host/internal/store/stores"
	"cogdiag/host/internal/supervisor"
	"cogdiag/host/internal/text"
	"cogdiag/internal/plugintest"
)

const (
	get, post, put, patch, remove = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete

	maths = "/v1/datasets/maths"
	// quickly trains without a plugin.
	quickly = `{"model": "factors", "settings": {"text_components": 0}}`
)

// testServer is a server with a store.
type testServer struct {
	client
	// store is a folder, or a schema under make test-postgres.
	store, log string
	rt         model.Runtime
	rate       int
	// upkeep is nil for a server that does nothing by itself.
	upkeep *service.Upkeep
	// signIn is nil for a server that has only keys.
	signIn  *config.SignIn
	options []service.Option
	// tool is nil while LTI is off. It needs signIn.
	tool *config.LTI
	stop func()
}

func newTestServer(t testing.TB, plugins ...string) *testServer {
	t.Helper()
	found := supervisor.New(supervisor.Config{Dirs: []string{plugintest.Dir(t, plugins...)}})
	t.Cleanup(found.Close)
	c := &testServer{
		store: pgtest.Location(t),
		log:   filepath.Join(t.TempDir(), "log"),
		rt:    model.Runtime{Plugins: found, Text: text.NewSource(found)},
		stop:  func() {},
	}
	c.tb = t
	c.restart()
	t.Cleanup(func() { c.stop() })
	return c
}

func (c *testServer) restart() {
	c.stop()
	log := must(os.OpenFile(c.log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600))
	kept := must(stores.Open(c.tb.Context(), c.store))
	logger := slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	keys := must(auth.Open(c.tb.Context(), kept, key))
	served := must(service.New(c.rt, kept, keys, logger, c.options...))
	if c.upkeep != nil {
		must(0, served.KeepCurrent(*c.upkeep))
	}
	routes := api.Config{Service: served, Authenticator: keys, Logger: logger, Rate: c.rate}
	if c.signIn != nil {
		routes.Sessions = auth.NewSessions(keys, kept, c.signIn.SessionLifetime())
		routes.SignIn = must(openid.New(*c.signIn))
	}
	if c.tool != nil {
		routes.Tool = lti.New(*c.tool, kept, keys, served, logger)
	}
	server := httptest.NewServer(api.New(routes))
	c.url, c.key = server.URL, key
	c.stop = sync.OnceFunc(func() {
		server.Close()
		served.Close()
		_, _ = kept.Close(), log.Close()
	})
}

// restartOn moves the server to a store that was made after it, and so would be removed while it still runs.
func (c *testServer) restartOn(location string) {
	c.store = location
	c.restart()
	c.tb.Cleanup(func() { c.stop() })
}

// term returns 40 students with times. Those with an odd number are in the group 7a, and the rest in 7b.
func term() *dataset.Dataset {
	data, _ := simulate.Generate(simulate.Config{Students: 40, Exercises: 30, Concepts: 3, Answers: 18, MaxTags: 1})
	for i := range data.Students {
		data.Students[i].Name, data.Students[i].Groups = fmt.Sprint("Pupil ", i+1), []string{[]string{"7a", "7b"}[i%2]}
	}
	times := make([]int64, data.Responses.Len())
	for i := range times {
		times[i] = time.Date(2026, time.September, 1+i%6, 9, 0, 0, 0, time.UTC).UnixMilli()
	}
	return data.WithTimes(times)
}

// trainedServer has the term as the dataset maths, and version 1 of a model of that name.
func trainedServer(t *testing.T, plugins ...string) (*testServer, *dataset.Dataset) {
	t.Helper()
	c, data := newTestServer(t, plugins...), term()
	c.uploadDataset(maths+"/files", data)
	c.train(quickly)
	return c, data
}

func (c client) uploadDataset(path string, data *dataset.Dataset) service.Reading {
	c.tb.Helper()
	var archive bytes.Buffer
	must(0, ingest.WriteZip(&archive, data))
	return ask[service.Reading](c.with("Content-Type", "application/zip"), post, path, archive.String(), http.StatusOK)
}

// form returns a client and a body that send files, given as names and contents in turn.
func (c client) form(files ...string) (client, string) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for i := 0; i < len(files); i += 2 {
		must(io.WriteString(must(form.CreateFormFile("files", files[i])), files[i+1]))
	}
	must(0, form.Close())
	return c.with("Content-Type", form.FormDataContentType()), body.String()
}

func (c client) train(request string) (result service.Trained) {
	c.tb.Helper()
	job := c.await(ask[jobs.Job](c, post, maths+"/trainings", request, http.StatusAccepted).ID)
	if job.State != jobs.Succeeded {
		c.tb.Fatalf("the training ended as %+v", job)
	}
	must(0, json.Unmarshal(job.Result, &result))
	return result
}

func (c client) job(id int) jobs.Job {
	c.tb.Helper()
	return fetch[jobs.Job](c, fmt.Sprint("/v1/jobs/", id))
}

func (c client) await(id int) (job jobs.Job) {
	c.tb.Helper()
	eventually(c.tb, "the job ends", func() bool {
		job = c.job(id)
		return !job.Ended.IsZero()
	})
	return job
}

func eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatal("it never happens that " + what)
		}
	}
}

func (c client) issue(grant string) client {
	c.tb.Helper()
	c.key = ask[api.IssuedKey](c, post, "/v1/keys", grant, http.StatusCreated).Secret
	return c
}

// raw returns an answer that must have the given status.
func (c client) raw(method, path, body string, want int) string {
	c.tb.Helper()
	var out strings.Builder
	if status, _ := c.call(method, path, []byte(body), &out); status != want {
		c.tb.Fatalf("%s %s: got %d, want %d: %.300s", method, path, status, want, &out)
	}
	return out.String()
}

func (c client) diagnosis(path string) api.DiagnosisPage {
	c.tb.Helper()
	return fetch[api.DiagnosisPage](c, path)
}

func (c client) size() service.Counts {
	c.tb.Helper()
	return fetch[service.DatasetSummary](c, maths).Counts
}

func answer(student, exercise string, score float64) string {
	return fmt.Sprintf(`{"student": %q, "exercise": %q, "score": %v}`, student, exercise, score)
}

func batch(answers ...string) string { return `{"responses": [` + strings.Join(answers, ",") + `]}` }
