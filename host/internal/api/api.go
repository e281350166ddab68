// Package api is the HTTP interface, and the only package that imports echo.
//
// Each route is one call of add, which names the role that it needs and describes it at /openapi.json, and one handler,
// which turns the request into a call on package service. Every error is an RFC 9457 problem that names the field.
//
// huma reads parameters and writes the description. Bodies bypass its reflection, because scoring is on a learning
// platform's critical path: they are decoded once, strictly, and checked while they are used.
package api

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"reflect"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/auth/openid"
	"cogdiag/host/internal/connect/lti"
	"cogdiag/host/internal/memory"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/service"
)

const keyScheme = "key"

func init() { huma.DefaultArrayNullable = false }

// Config is what a server is made of.
type Config struct {
	Service       *service.Service
	Authenticator auth.Authenticator
	Logger        *slog.Logger
	// Rate is the requests that one key may make in a second, or 0 for any number.
	Rate int
	// Memory admits the requests. If it is nil, they have a budget of their own.
	Memory *memory.Budget
	// Sessions is nil if there are only keys. Otherwise it stands in for Authenticator, since it takes keys too.
	Sessions *auth.Sessions
	// SignIn is the OpenID Connect provider, or nil. It needs Sessions.
	SignIn *openid.Provider
	// Tool is nil while LTI is off. It needs Sessions too.
	Tool *lti.Tool
}

// server is what the routes share.
type server struct {
	service *service.Service
	// authenticator says who a request comes from.
	authenticator auth.Authenticator
	sessions      *auth.Sessions
	tool          *lti.Tool
	logger        *slog.Logger
	api           huma.API
	meters        *meters
	rate          int
	// limiters maps the id of a key to its *rate.Limiter.
	limiters sync.Map
	memory   *memory.Budget
	// computations is the turns of the bulk requests that move no file.
	computations turns
	workTimeout  time.Duration
}

// newServer returns a server that has no routes yet, and its router.
func newServer(config Config) (*server, *echo.Echo) {
	s := &server{
		service:       config.Service,
		authenticator: config.Authenticator,
		sessions:      config.Sessions,
		tool:          config.Tool,
		logger:        config.Logger,
		rate:          config.Rate,
		meters:        newMeters(),
		memory:        config.Memory,
		computations:  make(turns, maxBulk),
		workTimeout:   writeTimeout - answerTime,
	}
	if s.memory == nil {
		s.memory = memory.New(memory.Available())
	}
	if config.Sessions != nil {
		s.authenticator = config.Sessions
	}
	s.meters.registry.MustRegister(modelMeters{config.Service})
	router := s.newRouter()
	s.api = newDescribedAPI(router)
	return s, router
}

// newDescribedAPI returns huma's view of a router, which describes each route that is added through it.
func newDescribedAPI(router *echo.Echo) huma.API {
	described := huma.DefaultConfig("cogdiag", "1")
	described.Info.Description = "Tells what each student has mastered, from their answers."
	described.DocsPath = "" // huma's own page loads scripts from elsewhere.
	described.SchemasPath = ""
	described.CreateHooks = nil
	described.RejectUnknownQueryParameters = true // A misspelt filter would give a wrong answer.
	described.Components.SecuritySchemes = map[string]*huma.SecurityScheme{keyScheme: {Type: "http", Scheme: "bearer"}}
	api := humaecho.NewV4(router, described)
	described.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[message.Message](), reflect.TypeFor[string]())
	described.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[jsontext.Value](), reflect.TypeFor[any]())
	return api
}

// New returns the handler of every route. A stateless service gets only those that need no store.
func New(config Config) http.Handler {
	s, router := newServer(config)
	s.addServer()
	s.addModels()
	s.addScoring()
	if !s.service.Stateless() {
		s.addDatasets()
		s.addQuestionAudit()
		s.addStudents()
		s.addQuizzes()
		s.addXAPI(router)
		s.addDiagnosis()
		s.addVersions()
		s.addJobs()
		s.addAdministration()
		s.addPlatforms()
		s.addLaunches(router)
		s.addConsole(router)
		s.addSignIn(router, config.SignIn)
	}
	router.GET("/docs", s.showDocs)
	return router
}

// Health is the answer of a server that is running.
type Health struct {
	Status string `json:"status" enum:"ok"`
}

func (s *server) addServer() {
	r := s.section("Server")
	add(r, open, "GET /healthz", "health", "Say that the server is running",
		func(context.Context, *none, *none) (Health, error) {
			return Health{"ok"}, nil
		})
	add(r, open, "GET /readyz", "ready", "Say that the server can read its store", s.ready)
	add(r, auth.Student, "GET /v1/me", "get-own-key", "Describe the key of this request",
		func(ctx context.Context, _, _ *none) (auth.Key, error) {
			return s.service.Describe(identityOf(ctx)), nil
		})
	add(r.unlimited().giving(metricsType), auth.Read, "GET /metrics", "metrics", "Get Prometheus metrics",
		func(context.Context, *none, *none) (file, error) {
			return file{write: s.meters.write}, nil
		})
}

func (s *server) ready(ctx context.Context, _, _ *none) (Health, error) {
	err := s.service.Ready(ctx)
	if err == nil {
		return Health{"ok"}, nil
	}
	if !errors.Is(err, service.ErrLeaving) {
		s.logger.Error("the server is not ready", "error", err)
	}
	return Health{}, refuse(http.StatusServiceUnavailable, "",
		"server_not_ready", "the server is not ready; its log has the cause")
}
