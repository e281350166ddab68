package api

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
)

const (
	// keyField holds the id of a request's key in its echo.Context.
	keyField = "key"
	// brokenOffField holds the status of a failure that came after the start of the answer.
	brokenOffField = "broken off"
	metricsType    = "text/plain; version=0.0.4"
)

// observe gives a request an id, and logs and counts it, even if its answer is broken off. Paths, queries and headers
// can name students, so only the route's pattern is recorded, and the id is never taken from the client.
func (s *server) observe(next echo.HandlerFunc) echo.HandlerFunc {
	const idLength = 16
	return func(c echo.Context) error {
		began := time.Now()
		header := c.Response().Header()
		header.Set(echo.HeaderXRequestID, rand.Text()[:idLength])
		header.Set(echo.HeaderXContentTypeOptions, "nosniff")

		route := c.Request().Method + " " + c.Path()
		if err := recovering(next, c); err != nil {
			s.handleRouterError(err, c)
			if _, unrouted := errors.AsType[*echo.HTTPError](err); unrouted {
				route = "unknown"
			}
		}
		status, brokenOff := c.Get(brokenOffField).(int)
		if !brokenOff {
			status = c.Response().Status
		}
		s.record(c, route, status, time.Since(began))
		if brokenOff {
			panic(http.ErrAbortHandler) // This is how a handler breaks its connection.
		}
		return nil
	}
}

// recovering calls a handler, and turns its panic into an error.
func recovering(handle echo.HandlerFunc, c echo.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return handle(c)
}

func (s *server) record(c echo.Context, route string, status int, took time.Duration) {
	s.meters.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	s.meters.durations.WithLabelValues(route).Observe(took.Seconds())

	level := slog.LevelInfo
	if status < http.StatusBadRequest && !strings.HasPrefix(c.Path(), "/v1/") {
		level = slog.LevelDebug
	}
	key, _ := c.Get(keyField).(string)
	s.logger.LogAttrs(c.Request().Context(), level, "request",
		slog.String("id", c.Response().Header().Get(echo.HeaderXRequestID)),
		slog.String("route", route),
		slog.Int("status", status),
		slog.Duration("took", took),
		slog.String("key", key))
}
