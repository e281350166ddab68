//go:build haproxy

package main

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"cogdiag/host/internal/jobs"
)

// answersEach is how many answers a write has. They are of a student of its own, and have neither a time nor an event,
// so a batch that was stored twice would show.
const answersEach = 10

// clusterLoad is the clients of a cluster, and what they have been told.
type clusterLoad struct {
	*cluster
	clients             sync.WaitGroup
	isOver              atomic.Bool
	mustNotFail         atomic.Bool
	successes, failures atomic.Int64

	mu sync.Mutex
	// isAcknowledged has every write that was sent, by its student.
	isAcknowledged map[string]bool
	// seeds has the seed of each training that was accepted, by its job. No two requests have the same.
	seeds map[int]int
}

func startLoad(c *cluster) *clusterLoad {
	l := &clusterLoad{cluster: c, isAcknowledged: map[string]bool{}, seeds: map[int]int{}}
	c.t.Cleanup(l.finish)
	l.repeat(100*time.Millisecond, func(n int) { l.sendUntilStored(fmt.Sprint("keyed-a-", n)) })
	l.repeat(100*time.Millisecond, func(n int) { l.sendUntilStored(fmt.Sprint("keyed-b-", n)) })
	l.repeat(100*time.Millisecond, func(n int) { l.sendOnce(fmt.Sprint("once-", n)) })
	l.repeat(300*time.Millisecond, func(n int) { l.uploadUntilStored(fmt.Sprint("uploaded-", n)) })
	l.repeat(300*time.Millisecond, l.train)
	return l
}

func (l *clusterLoad) repeat(pause time.Duration, request func(n int)) {
	l.clients.Go(func() {
		for n := 1; !l.isOver.Load(); n++ {
			request(n)
			time.Sleep(pause)
		}
	})
}

func (l *clusterLoad) finish() {
	l.isOver.Store(true)
	l.clients.Wait()
}

func (l *clusterLoad) awaitProgress() {
	l.t.Helper()
	before := l.successes.Load()
	l.eventually("the clients are served", func() bool { return l.successes.Load() > before+50 })
}

// try sends a request through the proxy, and decodes its answer unless that is nil. A client may meet a server or a
// database that is away, and no other failure.
func (l *clusterLoad) try(route, body string, answer any, header ...string) (succeeded bool) {
	method, path, _ := strings.Cut(route, " ")
	request, _ := http.NewRequestWithContext(l.t.Context(), method, l.url+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+l.key)
	if len(header) > 0 {
		request.Header.Set(header[0], header[1])
	}
	mustNotFail := l.mustNotFail.Load() // A request from before may still be on its way to failing.
	var content []byte
	response, err := oneTry.Do(request)
	if err == nil {
		defer response.Body.Close()
		content, err = io.ReadAll(response.Body)
	}
	switch {
	case err != nil, response.StatusCode == http.StatusBadGateway, response.StatusCode == http.StatusServiceUnavailable:
	case response.StatusCode >= http.StatusMultipleChoices:
		l.t.Errorf("%s: %s: %s", route, response.Status, content)
	default:
		l.successes.Add(1)
		if answer != nil {
			if err := json.Unmarshal(content, answer); err != nil {
				l.t.Errorf("%s: %v", route, err)
			}
		}
		return true
	}
	l.failures.Add(1)
	if mustNotFail {
		l.t.Errorf("%s failed although no server was killed: %v %s", route, err, content)
	}
	return false
}

func (l *clusterLoad) insist(route, body string, answer any, header ...string) (succeeded bool) {
	for range 3000 {
		if l.try(route, body, answer, header...) {
			return true
		}
		if l.t.Failed() {
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	return false
}

func (l *clusterLoad) note(student string, isAcknowledged bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.isAcknowledged[student] = isAcknowledged
}

func rowsOf(student, format string) []string {
	rows := make([]string, answersEach)
	for i := range rows {
		rows[i] = fmt.Sprintf(format, student, 1+i, (i+len(student))%2)
	}
	return rows
}

func batchOf(student string) string {
	rows := rowsOf(student, `{"student": %q, "exercise": "e%02d", "score": %d}`)
	return `{"responses": [` + strings.Join(rows, ",") + `]}`
}

const storeResponses = "POST /v1/datasets/maths/responses"

func (l *clusterLoad) sendOnce(student string) {
	l.note(student, l.try(storeResponses, batchOf(student), nil))
}

// sendUntilStored also asks for the student, which any of the servers must know of at once.
func (l *clusterLoad) sendUntilStored(student string) {
	isStored := l.insist(storeResponses, batchOf(student), nil, "Idempotency-Key", student)
	if l.note(student, isStored); !isStored {
		return
	}
	var stored struct {
		Total int `json:"total"`
	}
	if l.try("GET /v1/datasets/maths/students/"+student+"/responses", "", &stored) && stored.Total != answersEach {
		l.t.Errorf("just after they were stored, %s has %d answers", student, stored.Total)
	}
}

func (l *clusterLoad) uploadUntilStored(student string) {
	var archive bytes.Buffer
	packer := zip.NewWriter(&archive)
	file, _ := packer.Create("responses.csv") // A buffer takes anything.
	fmt.Fprint(file, "student,exercise,score\n", strings.Join(rowsOf(student, "%s,e%02d,%d\n"), ""))
	_ = packer.Close()
	l.note(student, l.insist("POST /v1/datasets/maths/files", archive.String(), nil, "Content-Type", "application/zip"))
}

// train keeps a few trainings waiting.
func (l *clusterLoad) train(seed int) {
	if list, ok := l.jobs(); !ok || len(slices.DeleteFunc(list, hasEnded)) >= 2 {
		return
	}
	var job jobs.Job
	request := fmt.Sprintf(`{"name": "asked", "seed": %d, "settings": {"steps": 20}}`, seed)
	if l.try("POST /v1/datasets/maths/trainings", request, &job) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.seeds[job.ID] = seed
	}
}

func hasEnded(job jobs.Job) bool { return !job.IsWaiting() }

func (l *clusterLoad) jobs() (list []jobs.Job, ok bool) {
	var page struct {
		Jobs []jobs.Job `json:"jobs"`
	}
	ok = l.try("GET /v1/jobs?limit=1000", "", &page)
	return page.Jobs, ok
}

// checkWrites requires each write to be stored once, or not at all if it was not acknowledged.
func (l *clusterLoad) checkWrites() {
	l.t.Helper()
	_, exported, err := exchange(l.url, l.key, "GET /v1/datasets/maths/files", "")
	l.check(err)
	archive, err := zip.NewReader(bytes.NewReader(exported), int64(len(exported)))
	l.check(err)
	file, err := archive.Open("responses.csv")
	l.check(err)
	rows, err := csv.NewReader(file).ReadAll()
	l.check(err)
	stored := map[string]int{}
	for _, row := range rows[1:] {
		stored[row[0]]++
	}
	var acknowledged, uploads int
	for student, isAcknowledged := range l.isAcknowledged {
		if count := stored[student]; count != answersEach && (isAcknowledged || count != 0) {
			l.t.Errorf("%s has %d answers (acknowledged: %v)", student, count, isAcknowledged)
		}
		if isAcknowledged && strings.HasPrefix(student, "uploaded") {
			uploads++
		} else if isAcknowledged {
			acknowledged++
		}
	}
	l.t.Logf("checked %d acknowledged batches and %d uploads of %d answers each; %d requests had failed on the way",
		acknowledged, uploads, answersEach, l.failures.Load())
}

// checkJobs requires every job to end, and each training to have stored one version at most.
func (l *clusterLoad) checkJobs() {
	l.t.Helper()
	var list []jobs.Job
	l.eventually("every job has ended", func() (ok bool) {
		list, ok = l.jobs()
		return ok && !slices.ContainsFunc(list, func(job jobs.Job) bool { return job.IsWaiting() })
	})
	var listed struct {
		Versions []struct {
			Seed int `json:"seed"`
		} `json:"versions"`
	}
	l.insist("GET /v1/models/asked/versions", "", &listed)
	versions := map[int]int{}
	for _, version := range listed.Versions {
		if versions[version.Seed]++; versions[version.Seed] > 1 {
			l.t.Errorf("the training with the seed %d stored a second version", version.Seed)
		}
	}
	var succeeded, givenUp int
	for id, seed := range l.seeds {
		place := slices.IndexFunc(list, func(job jobs.Job) bool { return job.ID == id })
		switch {
		case place < 0:
			l.t.Errorf("job %d is lost", id)
		case list[place].State == jobs.Succeeded && versions[seed] == 1:
			succeeded++
		case list[place].State == jobs.Failed && strings.Contains(list[place].Error.String(), "the server stopped"):
			givenUp++
		default:
			l.t.Errorf("job %d has %d versions, and ended as %+v", id, versions[seed], list[place])
		}
	}
	l.eventually("the dataset's own model is current", func() bool {
		var status struct {
			State string `json:"state"`
		}
		return l.try("GET /v1/datasets/maths/model", "", &status) && status.State == "current"
	})
	l.t.Logf("%d trainings stored one version each, and %d were given up after losing their server too often",
		succeeded, givenUp)
}
