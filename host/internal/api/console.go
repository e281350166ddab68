package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"cogdiag/host/internal/console"
)

// addConsole adds the console's files, which hold no data and need no key.
func (s *server) addConsole(router *echo.Echo) {
	for _, start := range []string{"/", "/console"} {
		// The address is relative, so that it holds behind a proxy that adds a prefix.
		router.GET(start, func(c echo.Context) error { return c.Redirect(http.StatusFound, "console/") })
	}
	router.GET("/console/*", echo.WrapHandler(http.StripPrefix("/console", console.Handler(s.frameOrigins))))
}
