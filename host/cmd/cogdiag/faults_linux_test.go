package main

import (
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	json "github.com/go-json-experiment/json/v1"
	"golang.org/x/sys/unix"

	"cogdiag/internal/plugintest"
)

// call asks about the dataset maths. It returns the status 0 if there was no answer.
func (p *process) call(method, path, idempotencyKey, body string) (status int, answer string) {
	return p.callAt(method, "/v1/datasets/maths"+path, idempotencyKey, body)
}

func (p *process) callAt(method, path, idempotencyKey, body string) (status int, answer string) {
	request, _ := http.NewRequestWithContext(p.t.Context(), method, p.url+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer key")
	request.Header.Set("Idempotency-Key", idempotencyKey)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, ""
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, ""
	}
	return response.StatusCode, string(content)
}

func (p *process) must(method, path, body string) string {
	p.t.Helper()
	status, answer := p.call(method, path, "", body)
	if status != http.StatusOK {
		p.t.Fatalf("%s %s: %d %s", method, path, status, answer)
	}
	return answer
}

func (p *process) create() {
	p.must(http.MethodPut, "", "")
	p.must(http.MethodPatch, "", `{"exercises": [{"id": "e01"}]}`)
}

// count reads a number from an answer.
func (p *process) count(path, field string) int {
	p.t.Helper()
	var answer map[string]any
	p.check(json.Unmarshal([]byte(p.must(http.MethodGet, path, "")), &answer))
	return int(answer[field].(float64))
}

const batchSize = 100

// send stores a batch of a student's responses, once however often it is sent.
func (p *process) send(student string, batch int) int {
	row := fmt.Sprintf(`{"student": %q, "exercise": "e01", "score": 1, "time": %d}`, student, 1_700_000_000+batch)
	body := `{"responses": [` + strings.Repeat(row+",", batchSize-1) + row + `]}`
	status, _ := p.call(http.MethodPost, "/responses", fmt.Sprint(student, " ", batch), body)
	return status
}

// plugins returns the processes that run a plugin from the folder which this test made.
func (sh shell) plugins() (pids []int) {
	links, _ := filepath.Glob("/proc/[0-9]*/exe")
	for _, link := range links {
		if program, _ := os.Readlink(link); strings.HasPrefix(program, sh.bin+"-plugin-") {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(link)))
			pids = append(pids, pid)
		}
	}
	return pids
}

// COGDIAG_KILLS sets the number of rounds. Each kills the plugin, and then the server.
func TestKillsLoseNoAcknowledgedWriteAndLeaveNoOrphan(t *testing.T) {
	rounds, _ := strconv.Atoi(cmp.Or(os.Getenv("COGDIAG_KILLS"), "4"))
	sh, random := shell{t, plugintest.Host(t, "simplecd"), t.TempDir()}, rand.New(rand.NewPCG(1, 1))
	sh.run("simulate school --students 40 --exercises 20 --concepts 3")
	sh.run("train school --out model --set steps=2")
	pause := func() { time.Sleep(time.Duration(random.IntN(150)) * time.Millisecond) }
	var (
		acknowledged [3]int
		killed       int
	)
	for round := 0; ; round++ {
		p := sh.start("key", "--load maths=model")
		p.create()
		total := 0
		for writer, batches := range acknowledged {
			// The batch that was under way is there whole or not at all, and sending it again stores it once.
			student := fmt.Sprint("writer", writer)
			if round > 0 {
				got := p.count("/students/"+student+"/responses", "total")
				if got != batches*batchSize && got != (batches+1)*batchSize {
					t.Fatalf("after round %d, %d acknowledged batches are %d responses", round, batches, got)
				}
			}
			if status := p.send(student, batches); status != http.StatusOK {
				t.Fatalf("sending a batch again got %d", status)
			}
			acknowledged[writer]++
			total += acknowledged[writer] * batchSize
		}
		if got := p.count("", "responses"); got != total {
			t.Fatalf("after round %d there are %d responses, want %d", round, got, total)
		}
		if round == rounds {
			t.Logf("%d kills of the server and %d of its plugin lost none of %d responses", rounds, killed, total)
			p.kill()
			return
		}

		var load sync.WaitGroup
		for writer := range acknowledged {
			load.Go(func() {
				student := fmt.Sprint("writer", writer)
				for p.send(student, acknowledged[writer]) == http.StatusOK {
					time.Sleep(5 * time.Millisecond)
					acknowledged[writer]++
				}
			})
		}
		// An erasure brings a compaction, so some kills fall into one.
		p.must(http.MethodPatch, "", `{"students": [{"id": "reader"}, {"id": "leaver"}]}`)
		if round%4 == 1 {
			load.Go(func() { p.call(http.MethodDelete, "/students/leaver", "", "") })
		}
		pause()
		for _, pid := range sh.plugins() {
			sh.check(syscall.Kill(pid, syscall.SIGKILL))
			killed++
		}
		p.must(http.MethodGet, "/students/reader/diagnosis", "")
		pause()
		p.kill()
		load.Wait()
		for deadline := time.Now().Add(30 * time.Second); len(sh.plugins()) > 0; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("round %d left the orphans %v", round, sh.plugins())
			}
		}
	}
}

// A limit on the size of the server's files stands in for the end of the disk.
func TestAFullDiskGivesAnErrorAndAStoreThatStillOpens(t *testing.T) {
	sh := shell{t, plugintest.Host(t), t.TempDir()}
	p := sh.start("key", "")
	p.create()
	sh.check(unix.Prlimit(p.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 256 << 10, Max: unix.RLIM_INFINITY}, nil))
	batches, status := 0, 0
	for ; batches < 1000; batches++ {
		if status = p.send("s", batches); status != http.StatusOK {
			break
		}
	}
	if status != http.StatusInsufficientStorage || batches == 0 || p.count("", "responses") != batches*batchSize {
		t.Fatalf("batch %d got %d, and there are %d responses", batches, status, p.count("", "responses"))
	}
	unlimited := &unix.Rlimit{Cur: unix.RLIM_INFINITY, Max: unix.RLIM_INFINITY}
	sh.check(unix.Prlimit(p.Process.Pid, unix.RLIMIT_FSIZE, unlimited, nil))
	if status := p.send("s", batches); status != http.StatusOK {
		t.Errorf("with room again, a batch got %d", status)
	}
	p.kill()

	sh.run("backup saved")
	sh.run("restore saved --store restored")
	for _, flags := range []string{"", "--store restored"} {
		if p = sh.start("key", flags); p.count("/students/s/responses", "total") != (batches+1)*batchSize {
			t.Errorf("serve %s has %d responses of %d batches", flags, p.count("", "responses"), batches+1)
		}
		p.kill()
	}
}
