package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

// largeRequest is one of the largest requests that the server's limits allow.
type largeRequest struct {
	name, method, path string
	body               []byte
	header             []string
}

func upload(name string, files map[string]string) largeRequest {
	body, header := formOfFiles(files)
	path := "/v1/datasets/" + name + "/files?untagged=true&replace=true"
	return largeRequest{name, http.MethodPost, path, body, header}
}

// logOf returns a file of about so many MiB, in which each student has answersEach responses.
func logOf(mebibytes, answersEach int) map[string]string {
	const bytesPerRow = 13
	pair := func(i int) string { return fmt.Sprintf("s%d,e%d", i/answersEach, i%100) }
	return map[string]string{"responses.csv": answers(mebibytes<<20/bytesPerRow, pair)}
}

func largeRequests() []largeRequest {
	const diagnose, large, edited = "/v1/models/bench/diagnose", "/v1/datasets/large", "/v1/datasets/edited"
	emptyObjects := `{"exercises":[` + strings.Repeat("{},", 2_700_000) + `{}]}`
	all := []largeRequest{
		upload("log-250", logOf(240, 100)),
		upload("log-100", logOf(100, 100)),
		upload("log-20", logOf(20, 100)),
		upload("students-20", logOf(20, 1)),
		upload("students-30", logOf(30, 1)),
		upload("rows-20", gradebook(1_800_000, 2)),
		upload("gradebook-20", gradebook(50_000, 200)),
		{name: "empty objects", method: http.MethodPost, path: diagnose, body: []byte(emptyObjects)},
		{name: "model file", method: http.MethodPost, path: "/v1/models/other/versions", body: make([]byte, 100<<20)},
		{name: "backup", method: http.MethodGet, path: "/v1/backup"},
		{name: "training", method: http.MethodPost, path: large + "/trainings", body: []byte("{}")},
	}
	reads := []string{"files", "summary", "diagnoses?limit=10000", "diagnoses.csv", "diagnoses.xlsx", "difficulties"}
	for _, path := range reads {
		all = append(all, largeRequest{name: path, method: http.MethodGet, path: large + "/" + path})
	}
	for _, dimension := range dimensions {
		if dimension.cohort != nil {
			body := dimension.cohort(dimension.size).encode()
			all = append(all, largeRequest{name: dimension.name, method: http.MethodPost, path: diagnose, body: body})
		} else if dimension.changes != nil {
			body := dimension.changes(dimension.size).encode()
			all = append(all, largeRequest{name: dimension.name, method: http.MethodPatch, path: edited, body: body})
		}
	}
	return slices.DeleteFunc(all, func(d largeRequest) bool { return !isAskedFor(d.name) })
}

// tally counts the requests of one largeRequest that ended in one way, and keeps the longest time that one took.
type tally struct {
	count   int
	longest time.Duration
}

// greedy has twenty clients send the largest requests over and over, while another diagnoses one student.
func greedy() {
	const clients = 20
	s, all := startCapped(), largeRequests()
	defer s.remove()
	s.storeBase()
	large := logOf(12, 100)
	large["exercises.csv"] = tagsFile("e", 100, 20)
	for _, d := range []largeRequest{upload("large", large), upload("edited", baseFiles())} {
		s.call(d.method, d.path, d.body, nil, d.header...)
	}
	var trained job
	s.call(http.MethodPost, "/v1/datasets/large/trainings", []byte(`{"model": "factors"}`), &trained)
	check(s.await(trained))

	var (
		mu      sync.Mutex
		tallies = map[string]tally{}
		sending sync.WaitGroup
		end     = time.Now().Add(cmp.Or(*length, time.Minute))
	)
	send := func(d largeRequest) {
		began := time.Now()
		// With this header, a body that is refused for its length is not sent.
		header := append([]string{"Expect", "100-continue"}, d.header...)
		ending := endingOf(s.try(d.method, d.path, d.body, nil, header...))
		mu.Lock()
		key := fmt.Sprintf("%-30s %s", d.name, ending)
		tallies[key] = tally{tallies[key].count + 1, max(tallies[key].longest, time.Since(began))}
		mu.Unlock()
		time.Sleep(100 * time.Millisecond)
	}
	used := s.during(func() {
		for client := range clients {
			sending.Go(func() {
				for turn := client * 7; time.Now().Before(end); turn++ {
					send(all[turn%len(all)])
				}
			})
		}
		for time.Now().Before(end) {
			send(largeRequest{name: "one student", method: http.MethodGet, path: dataset + "/students/s0/diagnosis"})
		}
		sending.Wait()
	})
	for _, key := range slices.Sorted(maps.Keys(tallies)) {
		fmt.Printf("%-70s %4d times, at most %.1f s\n", key, tallies[key].count, tallies[key].longest.Seconds())
	}
	cancellations := strings.Count(string(must(os.ReadFile(s.logPath()))), "cancelled for lack of memory")
	fmt.Printf("The most memory was %d of %d MiB. Work was cancelled %d times.\n",
		used.mebibytes, *memoryCap, cancellations)
	s.get("/healthz", nil)
}

// endingOf names how a request ended.
func endingOf(err error) string {
	if problem, ok := errors.AsType[*problem](err); ok {
		return fmt.Sprint(problem.Status, " ", problem.Code)
	}
	if err != nil {
		return "failed: " + err.Error()[strings.LastIndex(err.Error(), ": ")+1:]
	}
	return "answered"
}
