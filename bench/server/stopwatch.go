package main

import (
	"errors"
	"fmt"
	"log"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// stopwatch times a server's routes, which it knows by their operation ids in /openapi.json.
type stopwatch struct {
	*server
	routes map[string]route
	// untimed has the operations that have yet to be called.
	untimed map[string]bool
	// names fills in the parameters of paths.
	names map[string]string
	// Times go into results, under conditions.
	results    *results
	conditions conditions
}

type route struct{ method, path string }

// routes returns the server's routes, by operation id.
func (s *server) routes() map[string]route {
	var spec struct {
		Paths map[string]map[string]struct{ OperationID string }
	}
	s.get("/openapi.json", &spec)
	routes := map[string]route{}
	for path, methods := range spec.Paths {
		for method, operation := range methods {
			routes[operation.OperationID] = route{strings.ToUpper(method), path}
		}
	}
	return routes
}

func newStopwatch(s *server, into *results, under conditions) *stopwatch {
	w := &stopwatch{
		server: s, routes: s.routes(), untimed: map[string]bool{}, names: map[string]string{},
		results: into, conditions: under,
	}
	for operation := range w.routes {
		w.untimed[operation] = true
	}
	return w
}

// request is a call of one operation.
type request struct {
	operation string
	// note tells it from the operation's other rows.
	note   string
	query  string
	body   []byte
	header []string
	// into is as for [server.try].
	into any
}

var pathParameter = regexp.MustCompile(`\{\w+\}`)

func (w *stopwatch) send(r request) error {
	to := w.routes[r.operation]
	path := pathParameter.ReplaceAllStringFunc(to.path, func(name string) string {
		return url.PathEscape(w.names[strings.Trim(name, "{}")])
	})
	return w.try(to.method, path+"?"+r.query, r.body, r.into, r.header...)
}

// record times do as the row of r, and reports whether the server did it.
// What is quick is done up to most times, for the median.
func (w *stopwatch) record(r request, most int, do func() error) bool {
	const enough = 100 * time.Millisecond
	to, exists := w.routes[r.operation]
	if !exists {
		return false // The program may be another release.
	}
	delete(w.untimed, r.operation)
	row := row{to, r.note}
	var times []time.Duration
	for first := time.Now(); len(times) < most && time.Since(first) < enough; {
		took, err := w.timeOf(do)
		if errors.Is(err, errRefused) {
			log.Printf("%v: %v", w.conditions, err)
			w.results.set(row, w.conditions, refused)
			return false
		}
		check(err)
		times = append(times, took)
	}
	slices.Sort(times)
	w.results.set(row, w.conditions, times[(len(times)-1)/2])
	return true
}

// timeOf returns the time that passes during do or, with --processor, the processor time that the server takes.
func (w *stopwatch) timeOf(do func() error) (time.Duration, error) {
	if *byProcessor {
		before := w.usage().processor
		err := do()
		return w.usage().processor - before, err
	}
	began := time.Now()
	err := do()
	return time.Since(began), err
}

// once times a request that changes something.
func (w *stopwatch) once(r request) bool { return w.record(r, 1, func() error { return w.send(r) }) }

// often times a request that can be repeated.
func (w *stopwatch) often(r request) { w.record(r, 9, func() error { return w.send(r) }) }

// each times operations that need nothing but their path.
func (w *stopwatch) each(operations ...string) {
	for _, operation := range operations {
		w.often(request{operation: operation})
	}
}

// untilDone times a request together with the job that it queues.
func (w *stopwatch) untilDone(r request) bool {
	var queued job
	r.into = &queued
	r.note = strings.TrimPrefix(r.note+", until the job ends", ", ")
	return w.record(r, 1, func() error {
		if err := w.send(r); err != nil {
			return err
		}
		w.names["job"] = fmt.Sprint(queued.ID)
		return w.await(queued)
	})
}

// erase times a deletion, and keeps the compaction that follows it out of the next timing.
func (w *stopwatch) erase(operation string) {
	w.once(request{operation: operation})
	w.compact()
}

func (w *stopwatch) compact() {
	var compaction job
	w.call(http.MethodPost, "/v1/compactions", nil, &compaction)
	check(w.await(compaction))
}

func (w *stopwatch) missed() []string { return slices.Sorted(maps.Keys(w.untimed)) }
