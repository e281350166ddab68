package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"
)

const (
	// growthFactor is how much larger a dimension's second size is than its first.
	growthFactor = 5
	// patience is how much of the server's processor time a client waits for, and grace how much more it may take then.
	patience, grace = 4 * time.Second, time.Second
)

// outcome is what one request cost, and how it ended.
type outcome struct {
	usage
	ending string
}

// The endings of a request that are faults. Any other is "answered" or a refusal.
const (
	killed    = "KILLED THE SERVER"
	wentOn    = "WENT ON AFTER THE CLIENT LEFT"
	abandoned = "was left, and stopped"
)

// growth tries each dimension at two sizes, and shows the requests that cost most or whose cost grows too fast.
func growth() {
	faults := 0
	for _, dimension := range dimensions {
		if !isAskedFor(dimension.name) {
			continue
		}
		small, large := dimension.try(dimension.size/growthFactor), dimension.try(dimension.size)
		fmt.Printf("%s, at %d and %d:\n", dimension.name, dimension.size/growthFactor, dimension.size)
		for _, step := range slices.Sorted(maps.Keys(large)) {
			before, after, remark := small[step], large[step], ""
			const slack = 300 * time.Millisecond
			if after.processor > 2*growthFactor*before.processor+slack {
				remark = ", GROWS TOO FAST"
			}
			if remark != "" || after.ending == killed || after.ending == wentOn {
				faults++
			} else if after.processor < slack && after.ending == before.ending && !strings.HasPrefix(step, "upload") {
				continue
			}
			fmt.Printf("  %-42s %6v, %6v; %4d MiB; %.150s%s\n",
				step, before.processor, after.processor, after.mebibytes, after.ending, remark)
		}
	}
	if faults > 0 {
		fmt.Println(faults, "faults")
		os.Exit(1)
	}
}

// isAskedFor reports whether --only lets a request of this name be made.
func isAskedFor(name string) bool { return len(*only) == 0 || slices.Contains(*only, name) }

// startCapped returns a server that knows of the cap on its memory.
func startCapped() *server {
	capped := chosenSetup()
	capped.env = []string{fmt.Sprintf("GOMEMLIMIT=%dMiB", *memoryCap)}
	return start(capped)
}

// storeBase stores the small dataset, and trains on it.
func (s *server) storeBase() {
	body, header := formOfFiles(baseFiles())
	s.call(http.MethodPost, dataset+"/files", body, nil, header...)
	s.train(string(object{"model": (*models)[0]}.encode()))
}

// try returns the outcome of each request that the dimension bears on.
func (d dimension) try(n int) map[string]outcome {
	s, outcomes := startCapped(), map[string]outcome{}
	defer s.remove()
	s.storeBase()
	send := func(step, method, path string, body []byte, header ...string) bool {
		outcomes[step] = s.measure(func() error { return s.try(method, path, body, nil, header...) })
		return outcomes[step].ending == "answered"
	}
	stored := false
	switch {
	case d.cohort != nil:
		body := d.cohort(n)
		send("diagnose", http.MethodPost, "/v1/models/bench/diagnose", body.encode())
		body["pairs"] = each(min(n, 10_000), func(i int) object {
			return object{"student": fmt.Sprint("s", i), "exercise": "e1"}
		})
		send("predict", http.MethodPost, "/v1/models/bench/predict", body.encode())
		body["pairs"] = each(min(n/5, 20_000), func(i int) object {
			return object{"student": "s0", "exercise": "e1", "time": dayOf(n + i)}
		})
		send("predict at many times", http.MethodPost, "/v1/models/bench/predict", body.encode())
	case d.changes != nil:
		stored = send("edit", http.MethodPatch, dataset, d.changes(n).encode())
	default:
		const path = dataset + "/files?untagged=true"
		body, header := formOfFiles(d.files(n))
		stored = send("upload", http.MethodPost, path, body, header...)
		send("upload again", http.MethodPost, path, body, header...)
		for _, other := range dimensions {
			if other.name == d.followedBy {
				body, header = formOfFiles(other.files(n))
				send("upload "+other.name, http.MethodPost, path, body, header...)
			}
		}
	}
	if !stored {
		return outcomes
	}
	send("store a response", http.MethodPost, dataset+"/responses", batchOf([]response{{"s0", "e0", 1}}))
	for step, path := range s.questions(n) {
		send(step, http.MethodGet, path, nil)
	}
	if *training {
		queued := s.startTraining(string(object{"model": (*models)[0]}.encode()))
		outcomes["train"] = s.measure(func() error {
			err := s.await(queued)
			if errors.Is(err, context.Canceled) {
				s.ctx = context.Background()
				s.call(http.MethodPost, fmt.Sprint("/v1/jobs/", queued.ID, "/cancel"), nil, nil)
			}
			return err
		})
	}
	return outcomes
}

// questions lists every route that reads a dataset, by its operation id, and then some with long filters.
func (s *server) questions(n int) func(yield func(step, path string) bool) {
	routes := s.routes()
	fill := strings.NewReplacer("{dataset}", "bench", "{student}", "s0", "{exercise}", "e0", "{concept}", "c0")
	return func(yield func(step, path string) bool) {
		for _, operation := range slices.Sorted(maps.Keys(routes)) {
			route := routes[operation]
			path := fill.Replace(route.path)
			if operation == "get-impact" {
				path += "?version=1"
			}
			if route.method == http.MethodGet && strings.HasPrefix(path, dataset) && !strings.Contains(path, "{") {
				yield(operation, path)
			}
		}
		// A query has at most 64 KiB. These filters name what exists in some dimensions, and are refused in the others.
		for _, filter := range []struct{ path, parameter, prefix string }{
			{"/diagnoses", "group", "g"},
			{"/diagnoses", "concept", "t"},
			{"/diagnoses", "student", "s"},
			{"/students", "group", "g"},
			{"/summary", "group", "g"},
			{"/exercises", "exercise", "x"},
			{"/students/s0/trend", "concept", "t"},
			{"/students/s0/next", "concept", "t"},
			{"/students/s0/next", "exercise", "x"},
		} {
			query := strings.Join(ids(filter.parameter+"="+filter.prefix, min(n/25, 4000)), "&")
			yield(filter.path+" by "+filter.parameter, dataset+filter.path+"?"+query)
		}
		repeated := strings.Repeat("concept=c0&", min(n/25, 4000))
		yield("next by one concept, repeated", dataset+"/students/s0/next?"+repeated)
	}
}

// measure makes a request. If that kills the server or leaves it at work, it starts the server again.
func (s *server) measure(request func() error) (result outcome) {
	ctx, leave := context.WithCancel(context.Background())
	s.ctx = ctx
	go func(limit time.Duration, pid int) {
		for ctx.Err() == nil && usageOf(family(pid)).processor < limit {
			time.Sleep(100 * time.Millisecond)
		}
		leave()
	}(s.usage().processor+patience, s.process.Process.Pid)
	var err error
	result.usage = s.during(func() { err = request() })
	leave()
	s.ctx = context.Background()

	switch {
	case result.mebibytes > *memoryCap:
		result.ending = killed
	case !errors.Is(err, context.Canceled):
		result.ending = endingOf(err)
	case s.comesToRest():
		result.ending = abandoned
	default:
		result.ending = wentOn
	}
	if result.ending == killed || result.ending == wentOn {
		_ = s.process.Process.Kill()
		s.stop()
		s.launch()
	}
	return result
}

func (s *server) comesToRest() bool {
	const interval = 500 * time.Millisecond
	for spent := time.Duration(0); spent < grace; {
		lately := s.during(func() { time.Sleep(interval) }).processor
		if lately < interval/20 {
			return true
		}
		spent += lately
	}
	return false
}
