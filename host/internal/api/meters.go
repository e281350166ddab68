package api

import (
	"io"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/common/expfmt"
)

type meters struct {
	registry  *prometheus.Registry
	requests  *prometheus.CounterVec
	durations *prometheus.HistogramVec
	responses prometheus.Counter
}

func newMeters() *meters {
	requests := prometheus.CounterOpts{Name: "cogdiag_requests_total", Help: "Requests answered."}
	durations := prometheus.HistogramOpts{
		Name:    "cogdiag_request_duration_seconds",
		Help:    "Time taken to answer.",
		Buckets: prometheus.ExponentialBuckets(0.0005, 2.5, 12),
	}
	responses := prometheus.CounterOpts{Name: "cogdiag_responses_stored_total", Help: "Students' responses stored."}
	m := &meters{
		registry:  prometheus.NewRegistry(),
		requests:  prometheus.NewCounterVec(requests, []string{"route", "status"}),
		durations: prometheus.NewHistogramVec(durations, []string{"route"}),
		responses: prometheus.NewCounter(responses),
	}
	m.registry.MustRegister(m.requests, m.durations, m.responses)
	m.registry.MustRegister(collectors.NewGoCollector())
	m.registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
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
