package lti_test

import (
	"bytes"
	"io"
	"log/slog"
	"maps"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"cogdiag/host/internal/api"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/config"
	"cogdiag/host/internal/connect/lti"
	"cogdiag/host/internal/connect/lti/ltitest"
	"cogdiag/host/internal/connect/moodle"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/service"
	"cogdiag/host/internal/store/bolt"
)

const (
	adminKey  = "the-admin-key"
	platforms = "/v1/lti/platforms"
	students  = "/v1/datasets/maths/students"
)

type (
	object = ltitest.Object
	visit  = ltitest.Visit
)

var (
	teacher = visit{User: "t1", Role: "Instructor", Course: "M7"}
	pupil   = visit{User: "p1", Role: "Learner", Course: "M7"}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// school is two servers on one store, which take the requests in turn, and a platform.
type school struct {
	*ltitest.Platform
	t        *testing.T
	url, log string
	// settings is the configuration file, which the service reads again as it changes.
	settings string
	tools    [2]*lti.Tool
	// platformPath is the platform's, once it is registered.
	platformPath string
}

func newSchool(t *testing.T) *school {
	t.Parallel()
	var servers [2]http.Handler
	var turn atomic.Int64
	balancer := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		servers[turn.Add(1)%2].ServeHTTP(w, r)
	}))
	s := &school{t: t, url: "http://" + balancer.Listener.Addr().String(), log: filepath.Join(t.TempDir(), "log")}
	log := must(os.Create(s.log))
	logger := slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	kept := must(bolt.Open(t.TempDir()))
	keys := must(auth.Open(t.Context(), kept, adminKey))
	s.settings = filepath.Join(t.TempDir(), "config.toml")
	s.configure("")
	loaded := must(config.Load(s.settings))
	connections := service.WithConnections(loaded, moodle.DefaultPatience)
	served := must(service.New(model.Runtime{}, kept, keys, logger, connections))
	settings := *loaded.LTI
	for i := range servers {
		s.tools[i] = lti.New(settings, kept, keys, served, logger)
		s.tools[i].SetRosterWait(time.Minute)
		servers[i] = api.New(api.Config{
			Service:  served,
			Logger:   logger,
			Sessions: auth.NewSessions(keys, kept, settings.SessionLifetime()),
			Tool:     s.tools[i],
		})
	}
	balancer.Start()
	t.Cleanup(func() {
		balancer.Close()
		served.Close()
		_, _ = kept.Close(), log.Close()
	})
	s.Platform = ltitest.Start(t, s.url)
	return s
}

// configure writes the configuration, with some further tables.
func (s *school) configure(tables string) {
	must(0, os.WriteFile(s.settings, []byte("[lti]\nconsole_url = '"+s.url+"/console/'\n"+tables), 0o600))
}

func connectedSchool(t *testing.T) *school {
	s := newSchool(t)
	s.platformPath = s.register(s.Registration("maths"))
	s.SetRoster("M7", ltitest.Member("t1", "Instructor"),
		ltitest.Member("p1", "Learner"), ltitest.Member("p2", "Learner"), ltitest.Member("p3", "Learner"))
	return s
}

func (s *school) register(registration object) (path string) {
	s.t.Helper()
	added := s.call(adminKey, http.MethodPost, platforms, registration, http.StatusCreated)
	return platforms + "/" + decode[lti.Platform](added).ID
}

// edit changes some of the platform's usual registration.
func (s *school) edit(changes object) {
	s.t.Helper()
	s.call(adminKey, http.MethodPut, s.platformPath, with(s.Registration("maths"), changes), http.StatusOK)
}

func with(usual, changes object) object {
	changed := maps.Clone(usual)
	maps.Copy(changed, changes)
	return changed
}

// call returns an answer that must have the given status.
func (s *school) call(key, method, path string, body object, want int) string {
	s.t.Helper()
	var content []byte
	if body != nil {
		content = s.Encode(body)
	}
	return s.send(key, method, path, "application/json", content, want)
}

func (s *school) uploadSheet(name, content string) {
	s.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	must(io.WriteString(must(form.CreateFormFile("files", name)), content))
	must(0, form.Close())
	path := "/v1/datasets/maths/files?untagged=true&answer=quiz:" + name + "=new"
	s.send(adminKey, http.MethodPost, path, form.FormDataContentType(), body.Bytes(), http.StatusOK)
}

func (s *school) send(key, method, path, contentType string, content []byte, want int) string {
	s.t.Helper()
	request := must(http.NewRequestWithContext(s.t.Context(), method, s.url+path, bytes.NewReader(content)))
	request.Header.Set("Content-Type", contentType)
	request.Header.Set("Authorization", "Bearer "+key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	answer := string(must(io.ReadAll(response.Body)))
	if response.StatusCode != want {
		s.t.Fatalf("%s %s: got %d, want %d: %.300s", method, path, response.StatusCode, want, answer)
	}
	return answer
}

func (s *school) get(key, path string, want int) string {
	s.t.Helper()
	return s.call(key, http.MethodGet, path, nil, want)
}

func decode[T any](answer string) (value T) {
	must(0, json.Unmarshal([]byte(answer), &value))
	return value
}

func (s *school) listed() api.PlatformList {
	s.t.Helper()
	return decode[api.PlatformList](s.get(adminKey, platforms, http.StatusOK))
}

// enter returns the secret of a launch that must be accepted.
func (s *school) enter(v visit) string {
	s.t.Helper()
	return s.accepted(s.Launch(v))
}

func (s *school) accepted(page ltitest.Page) string {
	s.t.Helper()
	if page.Status != http.StatusOK || page.Secret == "" {
		s.t.Fatalf("the launch got %d, %s", page.Status, page.Code)
	}
	return page.Secret
}

func (s *school) refused(page ltitest.Page, code string) {
	s.t.Helper()
	if page.Status < http.StatusBadRequest || page.Code != code || page.Secret != "" {
		s.t.Errorf("got %d, %q, want the refusal %s", page.Status, page.Code, code)
	}
}

func (s *school) grantOf(key string) auth.Grant {
	s.t.Helper()
	return decode[auth.Key](s.get(key, "/v1/me", http.StatusOK)).Grant
}

// sees checks which students a key is shown, by their ids on the platform.
func (s *school) sees(key string, want ...string) {
	s.t.Helper()
	var got []string
	for _, student := range decode[api.StudentPage](s.get(key, students, http.StatusOK)).Students {
		got = append(got, strings.TrimPrefix(student.Name, "Person "))
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		s.t.Errorf("the students are %q, want %q", got, want)
	}
}

func framers(page ltitest.Page) string {
	_, ancestors, _ := strings.Cut(page.Header.Get("Content-Security-Policy"), "frame-ancestors ")
	return ancestors
}

// claiming returns a visit with one claim changed.
func claiming(v visit, name string, value any) visit {
	v.Claims = with(object{name: value}, v.Claims)
	return v
}
