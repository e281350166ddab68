//go:build haproxy

package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"cogdiag/internal/plugintest"
)

const (
	replicaKey = "shared"
	burstSize  = 32
)

// TestReplicasLoseNoRequest runs deploy/haproxy.cfg as it is shipped, with ports of the test's own.
func TestReplicasLoseNoRequest(t *testing.T) {
	sh := shell{t, plugintest.Host(t, "simplecd"), t.TempDir()}
	sh.run("simulate school --students 40 --exercises 20 --concepts 3")
	sh.run("train school --out model --set steps=5")
	const flags = "--stateless --load maths=model"
	a, b := sh.start(replicaKey, flags), sh.start(replicaKey, flags)

	pool := pool{shell: sh, url: startProxy(sh, a, b)}
	for student := range burstSize {
		direct := askAbout(a.url, student)
		sh.check(direct.err)
		pool.want = append(pool.want, direct.body)
	}
	pool.await("a")
	pool.await("b")

	// Frozen, it takes requests and answers none, so some are sure to be under way when it dies.
	plugintest.Freeze(t, a.Process.Pid)
	if served := pool.burst(a.kill); served["b"] != burstSize {
		t.Errorf("while a was killed, the answers came from %v", served)
	}
	pool.burst(func() {})

	a = sh.start(replicaKey, flags+" --addr "+a.address())
	defer a.kill()
	pool.await("a")

	// A rolling update stops a replica more gently.
	pool.burst(func() { sh.check(b.Process.Signal(syscall.SIGTERM)) })
	sh.check(b.Wait())
	if served := pool.burst(func() {}); served["a"] != burstSize {
		t.Errorf("after b had stopped, the answers came from %v", served)
	}
}

func (p *process) address() string { return strings.TrimPrefix(p.url, "http://") }

// startProxy hands HAProxy a socket that is already listening, and returns its URL.
func startProxy(sh shell, a, b *process) string {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	sh.check(err)
	defer listener.Close()
	socket, err := listener.File()
	sh.check(err)
	defer socket.Close()

	proxy := exec.CommandContext(sh.t.Context(), "haproxy", "-db", "-f", "../../../deploy/haproxy.cfg")
	proxy.Env = append(os.Environ(), "COGDIAG_LISTEN=fd@3",
		"COGDIAG_REPLICA_A="+a.address(), "COGDIAG_REPLICA_B="+b.address())
	proxy.ExtraFiles, proxy.Stderr = []*os.File{socket}, sh.t.Output()
	sh.check(proxy.Start())
	sh.t.Cleanup(func() { _ = proxy.Wait() }) // It reports the signal that ends it with the test.
	return "http://" + listener.Addr().String()
}

// pool is the replicas as a client sees them. want has the right answer about each student.
type pool struct {
	shell
	url  string
	want []string
}

// burst asks about every student at once, calls midway when a quarter are answered, and counts the answers by replica.
func (p pool) burst(midway func()) map[string]int {
	p.t.Helper()
	replies := make(chan reply, burstSize)
	for student := range burstSize {
		go func() { replies <- askAbout(p.url, student) }()
	}
	served := map[string]int{}
	for i := range burstSize {
		if i == burstSize/4 {
			midway()
		}
		got := <-replies
		if got.err != nil || got.body != p.want[got.student] {
			p.t.Fatalf("student %d: got %s (%v), want %s", got.student, got.body, got.err, p.want[got.student])
		}
		served[got.replica]++
	}
	return served
}

// await keeps up the load until the proxy gives some of it to the replica.
func (p pool) await(replica string) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); p.burst(func() {})[replica] == 0; {
		if time.Now().After(deadline) {
			p.t.Fatalf("replica %s gets no requests", replica)
		}
	}
}

type reply struct {
	student       int
	replica, body string
	err           error
}

func askAbout(url string, student int) reply {
	body := fmt.Sprintf(`{"students": [{"id": "%d", "responses": [{"exercise": "e%02d", "score": %d}]}]}`,
		student, 1+student/2, student%2)
	header, answer, err := exchange(url, replicaKey, "POST /v1/models/maths/diagnose", body)
	return reply{student, header.Get("Replica"), string(answer), err}
}
