package api

import (
	"crypto/rand"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v5"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/common/expfmt"
)

const (
	// keyField holds the id of a request's key in its echo.Context.
	keyField    = "key"
	metricsType = "text/plain; version=0.0.4"
)

type meters struct {
	registry  *prometheus.Registry
	requests  *prometheus.CounterVec
	durations *prometheus.HistogramVec
	responses prometheus.Counter
}

func newMeters() *meters {
	m := &meters{
		registry: prometheus.NewRegistry(),
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "cogdiag_requests_total", Help: "Requests answered."}, []string{"route", "status"}),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "cogdiag_request_duration_seconds", Help: "Time taken to answer.", Buckets: prometheus.ExponentialBuckets(0.0005, 2.5, 12),
		}, []string{"route"}),
		responses: prometheus.NewCounter(prometheus.CounterOpts{Name: "cogdiag_responses_stored_total", Help: "Students' responses stored."}),
	}
	m.registry.MustRegister(m.requests, m.durations, m.responses, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

func (m *meters) write(out io.Writer) error {
	families, err := m.registry.Gather()
	if err != nil {
		return err
	}
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(out, family); err != nil {
			return err
		}
	}
	return nil
}

// observe gives a request an id, and logs and counts it. Paths, queries and headers can name students, so only
// the route's pattern is recorded, and the id is never taken from the client.
func (s *server) observe(next echo.HandlerFunc) echo.HandlerFunc {
	const idLength = 16
	return func(c *echo.Context) error {
		began, id, header := time.Now(), rand.Text()[:idLength], c.Response().Header()
		header.Set(echo.HeaderXRequestID, id)
		header.Set(echo.HeaderXContentTypeOptions, "nosniff")
		route := c.Request().Method + " " + c.Path()
		if err := next(c); err != nil {
			if s.handleRouterError(c, err); responseOf(c).Status < http.StatusInternalServerError {
				route = "unknown"
			}
		}
		status, took, level := responseOf(c).Status, time.Since(began), slog.LevelInfo
		s.meters.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
		s.meters.durations.WithLabelValues(route).Observe(took.Seconds())
		if status < http.StatusBadRequest && !strings.HasPrefix(c.Path(), "/v1/") {
			level = slog.LevelDebug
		}
		key, _ := c.Get(keyField).(string)
		s.logger.LogAttrs(c.Request().Context(), level, "request",
			slog.String("id", id), slog.String("route", route), slog.Int("status", status), slog.Duration("took", took), slog.String("key", key))
		return nil
	}
}
