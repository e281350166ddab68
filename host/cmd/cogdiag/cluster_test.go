//go:build haproxy

package main

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"cogdiag/host/internal/jobs"
	"cogdiag/internal/plugintest"
)

var (
	clusterKills = flag.Int("kills", 12, "how often a server of the cluster is killed")
	// A server comes back on its port, so these are below the ones that the system gives out to others meanwhile.
	clusterPort = flag.Int("port", 19500, "the first of the six ports that the cluster listens on")
)

// TestAClusterLosesNothing runs deploy/postgres/haproxy.cfg as it is shipped.
func TestAClusterLosesNothing(t *testing.T) {
	sh := shell{t, plugintest.Host(t, "simplecd"), t.TempDir()}
	sh.run("simulate school --students 60 --exercises 20 --concepts 3")
	database := startDatabase(sh, *clusterPort+4, *clusterPort+5)
	c := startCluster(sh, database.url())
	load := startLoad(c)

	random, began := rand.New(rand.NewPCG(1, 1)), time.Now()
	var recovery time.Duration
	for killed := 0; killed < *clusterKills; {
		time.Sleep(time.Duration(500+random.IntN(2500)) * time.Millisecond)
		victims := []*member{c.members[random.IntN(len(c.members))]}
		if killed%10 == 2 && killed+len(c.members) <= *clusterKills {
			victims = c.members
		}
		for _, m := range victims {
			m.kill()
		}
		c.start(victims...)
		if killed += len(victims); recovery == 0 && killed >= *clusterKills/2 {
			load.awaitProgress()
			recovery = c.failOver(database)
			load.awaitProgress()
		}
	}
	for range 1 + *clusterKills/50 {
		c.restartInTurn(load)
	}
	load.finish()
	load.mustNotFail.Store(false)
	endless := c.startEndlessTraining(load)
	afterKill := c.killDuring(endless, 1)
	afterFreeze := c.freezeDuring(endless, 2)
	c.cancel(endless, 3)
	load.checkWrites()
	load.checkJobs()

	// Each running server rightly keeps the shared lock that says the store is in use.
	sh.eventually("the queue is empty, and no lock is left", func() bool {
		const left = `SELECT (SELECT count(*) FROM cogdiag.river_job WHERE state <> 'completed') +
			(SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND mode = 'ExclusiveLock')`
		return database.query(database.standbyPort, left) == "0"
	})
	logs := c.logs()
	restarted := regexp.MustCompile(`"job started" job=\d+ kind=\w+ attempt=[2-9]`).FindAllString(logs, -1)
	t.Logf("%d kills in %s; jobs were started again %d times, and %d automatic trainings ended",
		*clusterKills, time.Since(began).Round(time.Second), len(restarted), strings.Count(logs, "msg=trained"))
	t.Logf("a job was taken over %s after its server was killed, and %s after the next one froze",
		afterKill.Round(100*time.Millisecond), afterFreeze.Round(time.Second))
	t.Logf("every server was ready %s after the standby had been promoted", recovery.Round(10*time.Millisecond))
}

// cluster is three servers of one database, behind a proxy.
type cluster struct {
	shell
	store   string
	members []*member
	// url is the proxy's, and key is the one that the first start made.
	url, key string
}

// member is one of the servers, through all its restarts.
type member struct {
	process
	name, address string
}

// startCluster starts the servers together on an empty database.
func startCluster(sh shell, store string) *cluster {
	listen := fmt.Sprint("127.0.0.1:", *clusterPort)
	c := &cluster{shell: sh, store: store, url: "http://" + listen}
	proxy := exec.CommandContext(sh.t.Context(), "haproxy", "-db", "-f", "../../../deploy/postgres/haproxy.cfg")
	proxy.Env = append(os.Environ(), "COGDIAG_LISTEN="+listen)
	for i, name := range []string{"a", "b", "c"} {
		m := &member{name: name, address: fmt.Sprint("127.0.0.1:", *clusterPort+1+i)}
		m.shell, m.url = sh, "http://"+m.address
		c.members = append(c.members, m)
		proxy.Env = append(proxy.Env, "COGDIAG_SERVER_"+strings.ToUpper(name)+"="+m.address)
	}
	sh.t.Cleanup(c.showFaultsIfFailed)
	c.start(c.members...)
	shown := regexp.MustCompile(`shown only now: (\S+)`).FindAllStringSubmatch(c.logs(), -1)
	if len(shown) != 1 {
		sh.t.Fatalf("the servers made %d first keys", len(shown))
	}
	c.key = shown[0][1]
	c.startWithLog(proxy, "proxy")
	sh.t.Cleanup(func() { _ = proxy.Wait() }) // It reports the signal that ends it with the test.
	for _, m := range c.members {
		c.awaitInProxy(m)
	}
	return c
}

func (c *cluster) start(members ...*member) {
	c.t.Helper()
	for _, m := range members {
		m.Cmd = c.command("", "serve --dataset maths=school --addr "+m.address+" --store "+c.store)
		c.startWithLog(m.Cmd, m.name)
	}
	for _, m := range members {
		c.eventually("server "+m.name+" is ready", m.isReady)
	}
}

func (c *cluster) startWithLog(command *exec.Cmd, name string) {
	c.t.Helper()
	log, err := os.OpenFile(filepath.Join(c.dir, name+".log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	c.check(err)
	command.Stderr = log
	c.check(command.Start())
	c.check(log.Close())
}

func (m *member) isReady() bool {
	_, _, err := exchange(m.url, "", "GET /readyz", "")
	return err == nil
}

func (c *cluster) awaitInProxy(m *member) {
	c.t.Helper()
	c.eventually("the proxy uses server "+m.name, func() bool {
		header, _, err := exchange(c.url, "", "GET /readyz", "")
		return err == nil && header.Get("Replica") == m.name
	})
}

// logs returns those of the servers and of the proxy.
func (c *cluster) logs() (all string) {
	paths, err := filepath.Glob(filepath.Join(c.dir, "*.log"))
	c.check(err)
	for _, path := range paths {
		all += string(c.read(filepath.Base(path)))
	}
	return all
}

func (c *cluster) showFaultsIfFailed() {
	if !c.t.Failed() {
		return
	}
	for line := range strings.Lines(c.logs()) {
		if !strings.Contains(line, "msg=request") && !strings.Contains(line, "database is not available") {
			fmt.Fprint(c.t.Output(), line)
		}
	}
}

// failOver returns how long after the promotion every server was ready again. None is restarted.
func (c *cluster) failOver(d *database) time.Duration {
	c.t.Helper()
	crash(d.primary)
	for _, m := range c.members {
		if m.isReady() {
			c.t.Errorf("server %s is ready without a database", m.name)
		}
		_, _, err := exchange(m.url, c.key, "GET /v1/datasets/maths", "")
		if err == nil || !strings.Contains(err.Error(), http.StatusText(http.StatusServiceUnavailable)) {
			c.t.Errorf("without a database, server %s gave %v", m.name, err)
		}
	}
	time.Sleep(3 * time.Second)
	d.promoteStandby()
	promoted := time.Now()
	for _, m := range c.members {
		c.eventually("server "+m.name+" recovers", m.isReady)
	}
	return time.Since(promoted)
}

// restartInTurn is a rolling upgrade, which no client must notice.
func (c *cluster) restartInTurn(load *clusterLoad) {
	c.t.Helper()
	for _, m := range c.members {
		c.awaitInProxy(m)
	}
	load.awaitProgress()
	load.mustNotFail.Store(true)
	for _, m := range c.members {
		c.check(m.Process.Signal(syscall.SIGTERM))
		c.check(m.Wait())
		c.start(m)
		c.awaitInProxy(m)
	}
}

// startEndlessTraining returns the id of a job that runs until it is cancelled.
func (c *cluster) startEndlessTraining(load *clusterLoad) int {
	c.t.Helper()
	var job jobs.Job
	const endless = `{"name": "endless", "settings": {"steps": 1000000}}`
	if !load.insist("POST /v1/datasets/maths/trainings", endless, &job) {
		c.t.Fatal("the training is not accepted")
	}
	return job.ID
}

// runnerOf returns the server that has begun an attempt at a job, or nil.
func (c *cluster) runnerOf(job, attempt int) *member {
	for _, m := range c.members {
		if m.hasLogged(`"job started" job=%d kind=training attempt=%d`, job, attempt) {
			return m
		}
	}
	return nil
}

func (m *member) hasLogged(format string, args ...any) bool {
	return bytes.Contains(m.read(m.name+".log"), fmt.Appendf(nil, format, args...))
}

func (c *cluster) awaitAttempt(job, attempt int) *member {
	c.t.Helper()
	c.eventually(fmt.Sprint("the job has attempt ", attempt), func() bool { return c.runnerOf(job, attempt) != nil })
	return c.runnerOf(job, attempt)
}

// killDuring kills the server that has an attempt at a job, and returns how long another took to begin the next.
// The killed one stays away until then.
func (c *cluster) killDuring(job, attempt int) time.Duration {
	c.t.Helper()
	killed := c.awaitAttempt(job, attempt)
	killed.kill()
	began := time.Now()
	c.awaitAttempt(job, attempt+1)
	took := time.Since(began)
	c.start(killed)
	return took
}

// freezeDuring is [cluster.killDuring] for a server that freezes, which to the database is like one that has dropped
// off the network. It returns once that server has thawed and let go of the job.
func (c *cluster) freezeDuring(job, attempt int) time.Duration {
	c.t.Helper()
	frozen := c.awaitAttempt(job, attempt)
	plugintest.Freeze(c.t, frozen.Process.Pid)
	began := time.Now()
	c.awaitAttempt(job, attempt+1)
	took := time.Since(began)

	c.check(frozen.Process.Signal(syscall.SIGCONT))
	c.eventually("the thawed server lets go of the job", func() bool {
		// It cannot store anything if the freeze has also cost it its link to the database.
		return frozen.hasLogged(`"job handed on" job=%d `, job) ||
			frozen.hasLogged(`"a job's end could not be stored" job=%d `, job)
	})
	c.eventually("the thawed server is ready", frozen.isReady)
	return took
}

// cancel ends a job, whose attempt must have gone on undisturbed.
func (c *cluster) cancel(id, attempt int) {
	c.t.Helper()
	runner, path := c.awaitAttempt(id, attempt), fmt.Sprint("/v1/jobs/", id)
	var job jobs.Job
	c.check(json.Unmarshal(runner.ask(c.key, "GET "+path, ""), &job))
	if job.State != jobs.Running {
		c.t.Errorf("after the thaw the job is %+v", job)
	}
	runner.ask(c.key, "POST "+path+"/cancel", "")
	c.eventually("the job is cancelled", func() bool {
		return runner.hasLogged(`"job ended" job=%d kind=training state=cancelled`, id)
	})
	if c.runnerOf(id, attempt+1) != nil {
		c.t.Error("the job was started once more")
	}
}
