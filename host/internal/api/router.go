package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v5"
	"github.com/labstack/echo/v5/middleware"
)

func (s *server) newRouter() *echo.Echo {
	router := echo.NewWithConfig(echo.Config{
		Logger:           s.logger,
		HTTPErrorHandler: s.handleRouterError,
		Router:           echo.NewRouter(echo.RouterConfig{UnescapePathParamValues: true}),
	})
	router.Pre(routeOnEscapedPath)
	router.Use(s.observe, middleware.RecoverWithConfig(middleware.RecoverConfig{DisableStackAll: true}))
	return router
}

// routeOnEscapedPath lets an id in a path hold any character. Left alone, echo matches the escaped path or the
// plain one, depending on what else is in it.
func routeOnEscapedPath(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c *echo.Context) error {
		c.Request().URL.RawPath = c.Request().URL.EscapedPath()
		return next(c)
	}
}

// echoMux takes huma's routes. huma's own adapter for echo links echo 4 as well, which has unfixed vulnerabilities.
type echoMux struct{ *echo.Echo }

type echoInContext struct{}

// HandleFunc takes a pattern as http.ServeMux does.
func (m echoMux) HandleFunc(pattern string, handle func(http.ResponseWriter, *http.Request)) {
	method, path, _ := strings.Cut(strings.NewReplacer("{", ":", "}", "").Replace(pattern), " ")
	wrapped := echo.WrapHandler(http.HandlerFunc(handle))
	m.Add(method, path, func(c *echo.Context) error {
		c.SetRequest(c.Request().WithContext(context.WithValue(c.Request().Context(), echoInContext{}, c)))
		return wrapped(c)
	})
}

func echoOf(ctx huma.Context) *echo.Context {
	return ctx.Context().Value(echoInContext{}).(*echo.Context)
}

// responseOf tells what has been sent.
func responseOf(c *echo.Context) *echo.Response {
	response, _ := echo.UnwrapResponse(c.Response()) // It fails only if the writer has been replaced.
	return response
}
