// Package api is the HTTP interface, and the only package that imports echo.
//
// Routes are declared with huma, which describes them at /openapi.json. Each turns a request into a call on
// package service. Everything under /v1 needs a key, and every error is an RFC 9457 problem that names the field.
//
// The scoring routes are on a learning platform's critical path, so they bypass huma's reflection: their bodies are
// decoded once, strictly, and checked while the dataset is built, and package report writes their answers.
package api

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/service"
)

const (
	headerTimeout   = 10 * time.Second
	bodyTimeout     = 30 * time.Second
	writeTimeout    = 2 * time.Minute
	idleTimeout     = 2 * time.Minute
	shutdownTimeout = 20 * time.Second

	keyScheme = "key"
)

// server is what the routes share.
type server struct {
	service *service.Service
	keys    *auth.Keyring
	logger  *slog.Logger
}

// New returns the handler of every route.
func New(models *service.Service, keys *auth.Keyring, logger *slog.Logger) http.Handler {
	s := &server{models, keys, logger}
	router := echo.New()
	router.HTTPErrorHandler = s.handleRouterError
	router.Use(middleware.RecoverWithConfig(middleware.RecoverConfig{
		DisableStackAll: true,
		LogErrorFunc:    func(_ echo.Context, err error, stack []byte) error { return fmt.Errorf("%w\n%s", err, stack) },
	}))

	config := huma.DefaultConfig("cogdiag", "1")
	config.Info.Description = "Tells what each student has mastered, from their answers."
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil // huma's page loads scripts from elsewhere
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{keyScheme: {Type: "http", Scheme: "bearer"}}
	root := humaecho.NewV4(router, config)
	registerHealth(root)

	v1 := huma.NewGroup(root, "/v1")
	v1.UseSimpleModifier(func(op *huma.Operation) { op.Security = []map[string][]string{{keyScheme: {}}} })
	v1.UseMiddleware(s.requireKey(root))
	s.registerModels(v1)
	s.registerScoring(v1)
	s.registerExplain(v1)
	return router
}

func (s *server) requireKey(api huma.API) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		ctx.SetHeader("Cache-Control", "no-store")
		scheme, key, _ := strings.Cut(ctx.Header("Authorization"), " ")
		if strings.EqualFold(scheme, "Bearer") && s.keys.Accepts(strings.TrimSpace(key)) {
			next(ctx)
			return
		}
		ctx.SetHeader("WWW-Authenticate", "Bearer")
		const message = "the key is missing or wrong; send the header Authorization: Bearer KEY"
		_ = huma.WriteErr(api, ctx, http.StatusUnauthorized, message, &huma.ErrorDetail{Location: "header.Authorization", Message: message})
	}
}

// Health is the answer of a server that is running.
type Health struct {
	Status string `json:"status" enum:"ok"`
}

// output is a response with a body that huma encodes.
type output[T any] struct {
	Body T
}

func registerHealth(api huma.API) {
	huma.Register(api, huma.Operation{OperationID: "health", Method: http.MethodGet, Path: "/healthz", Summary: "Say that the server is running"},
		func(context.Context, *struct{}) (*output[Health], error) { return &output[Health]{Health{"ok"}}, nil })
}

// Serve answers requests until ctx ends, and then lets those under way finish.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, logger *slog.Logger) error {
	server := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: headerTimeout, ReadTimeout: bodyTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if err := server.Shutdown(grace); err != nil {
		return errors.Join(fmt.Errorf("waiting for requests to finish: %w", err), server.Close())
	}
	return nil
}
