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
	takeover := c.freezeDuringATraining(load)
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
	if len(restarted) == 0 {
		t.Error("no job was interrupted, so the test has not shown that one is taken over")
	}
	t.Logf("%d kills in %s; jobs were started again %d times, and %d automatic trainings ended",
		*clusterKills, time.Since(began).Round(time.Second), len(restarted), strings.Count(logs, "msg=trained"))
	t.Logf("the job of a frozen server was taken over after %s", takeover.Round(time.Second))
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
	sh.check(proxy.Start())
	sh.t.Cleanup(func() { _ = proxy.Wait() }) // It reports the signal that ends it with the test.
	for _, m := range c.members {
		c.awaitInProxy(m)
	}
	return c
}

func (c *cluster) start(members ...*member) {
	c.t.Helper()
	for _, m := range members {
		log, err := os.OpenFile(filepath.Join(c.dir, m.name+".log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		c.check(err)
		m.Cmd = c.command("", "serve --dataset maths=school --addr "+m.address+" --store "+c.store)
		m.Stderr = log
		c.check(m.Start())
		c.check(log.Close())
	}
	for _, m := range members {
		c.eventually("server "+m.name+" is ready", m.isReady)
	}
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

func (c *cluster) logs() (all string) {
	for _, m := range c.members {
		all += string(c.read(m.name + ".log"))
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

// freezeDuringATraining returns how long another server took to start the job. To the database, a frozen server is like
// one that has dropped off the network. When it thaws, it must not disturb the job.
func (c *cluster) freezeDuringATraining(load *clusterLoad) time.Duration {
	c.t.Helper()
	var job jobs.Job
	const endless = `{"name": "endless", "settings": {"steps": 1000000}}`
	load.insist("POST /v1/datasets/maths/trainings", endless, &job)
	awaitAttempt := func(attempt int) (runner *member) {
		started := fmt.Appendf(nil, `"job started" job=%d kind=training attempt=%d`, job.ID, attempt)
		c.eventually(string(started), func() bool {
			for _, runner = range c.members {
				if bytes.Contains(c.read(runner.name+".log"), started) {
					return true
				}
			}
			return false
		})
		return runner
	}
	frozen := awaitAttempt(1)
	plugintest.Freeze(c.t, frozen.Process.Pid)
	began := time.Now()
	awaitAttempt(2)
	took := time.Since(began)

	c.check(frozen.Process.Signal(syscall.SIGCONT))
	c.eventually("the thawed server lets go of the job", func() bool {
		return bytes.Contains(c.read(frozen.name+".log"), fmt.Appendf(nil, `"job handed on" job=%d `, job.ID))
	})
	c.eventually("the thawed server is ready", frozen.isReady)
	route := fmt.Sprintf("POST /v1/jobs/%d/cancel", job.ID)
	c.check(json.Unmarshal(frozen.ask(c.key, route, ""), &job))
	if job.State != jobs.Running {
		c.t.Errorf("after the thaw the job is %+v", job)
	}
	return took
}
