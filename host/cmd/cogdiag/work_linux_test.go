package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"cogdiag/host/internal/store/stores"
	"cogdiag/internal/plugintest"
)

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came about that %s", what)
		}
	}
}

func descendantsOf(parent int) (found []procfs.Proc) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(children)) {
			pid, _ := strconv.Atoi(field)
			if child, err := procfs.NewProc(pid); err == nil {
				found = append(append(found, child), descendantsOf(pid)...)
			}
		}
	}
	return found
}

// worker returns the server's child that runs a job, if it has one.
func (p *process) worker() (procfs.Proc, bool) {
	for _, child := range descendantsOf(p.Process.Pid) {
		if args, _ := child.CmdLine(); slices.Contains(args, "work") {
			return child, true
		}
	}
	return procfs.Proc{}, false
}

func (p *process) startEndlessTraining() (child procfs.Proc) {
	p.t.Helper()
	status, answer := p.call(http.MethodPost, "/trainings", "", `{"settings": {"steps": 1000000}}`)
	if status != http.StatusAccepted {
		p.t.Fatalf("got %d: %s", status, answer)
	}
	eventually(p.t, "a worker gives way to other processes", func() (found bool) {
		const schedIdle = 5
		if child, found = p.worker(); !found {
			return false
		}
		stat, _ := child.Stat()
		return stat.Policy == schedIdle
	})
	return child
}

func TestAWorkerGivesWayAndCanBeKilledAlone(t *testing.T) {
	sh := shell{t, plugintest.Host(t, "simplecd"), t.TempDir()}
	sh.run("simulate school --students 40 --exercises 20 --concepts 3")
	sh.run("train school --out model --set steps=2")
	p := sh.start("key", "--load maths=model --dataset maths=school")

	child := p.startEndlessTraining()
	if rank, _ := os.ReadFile(fmt.Sprintf("/proc/%d/oom_score_adj", child.PID)); string(rank) != "1000\n" {
		t.Errorf("the worker's rank for killing is %q", rank)
	}
	sh.check(syscall.Kill(child.PID, syscall.SIGKILL))
	eventually(t, "the job says why it failed", func() bool {
		_, job := p.callAt(http.MethodGet, "/v1/jobs/1", "", "")
		return strings.Contains(job, "when memory runs out")
	})
	p.must(http.MethodGet, "/diagnoses?limit=1", "")

	child = p.startEndlessTraining()
	p.kill()
	eventually(t, "the worker and the plugins end with the server", func() bool {
		args, _ := child.CmdLine()
		return len(args) == 0 && len(sh.plugins()) == 0
	})
}

func TestNoChildOfAServerHasTheDatabasesPassword(t *testing.T) {
	const password = "only-for-the-server"
	location := withPassword(t, password)
	t.Setenv(stores.Variable, location)
	t.Setenv("DATABASE_URL", location)
	t.Setenv("PGPASSWORD", password)
	sh := shell{t, plugintest.Host(t, "simplecd"), t.TempDir()}
	sh.run("simulate school --students 40 --exercises 20 --concepts 3")
	sh.run("train school --out model --set steps=2")
	p := sh.start("key", "--load maths=model --dataset maths=school")
	defer p.kill()
	p.startEndlessTraining()

	children := descendantsOf(p.Process.Pid)
	if len(children) < 2 {
		t.Errorf("the server has %d children, and not a worker and a plugin", len(children))
	}
	for _, child := range children {
		args, _ := child.CmdLine()
		environment, _ := child.Environ()
		if strings.Contains(fmt.Sprint(args, environment), password) {
			t.Errorf("%v has the password", args)
		}
	}
}
