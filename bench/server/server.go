package main

import (
	"context"
	"crypto/rand"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"time"
)

// server is a cogdiag process with default settings, apart from having no limit on the rate.
type server struct {
	setup   setup
	process *exec.Cmd
	// dir is its temporary folder.
	dir         string
	storeAt     string
	removeStore func()

	url, key string
	client   *http.Client
	// ctx ends when the client is to leave.
	ctx context.Context
}

// start runs a server on an empty store.
func start(with setup) *server {
	transport := &http.Transport{MaxIdleConnsPerHost: 256, ExpectContinueTimeout: time.Minute}
	s := &server{
		setup:  with,
		dir:    must(os.MkdirTemp("", "cogdiag-bench")),
		key:    rand.Text(),
		client: &http.Client{Transport: transport},
		ctx:    context.Background(),
	}
	s.storeAt, s.removeStore = with.newStore(s.dir)
	s.launch()
	return s
}

func (s *server) logPath() string { return filepath.Join(s.dir, "log") }

// launch starts the process, and returns once it listens.
func (s *server) launch() {
	log := must(os.Create(s.logPath()))
	defer log.Close()
	arguments := []string{"serve", "--addr", "127.0.0.1:0", "--rate", "0", "--store", s.storeAt}
	s.process = exec.Command(s.setup.program, append(arguments, s.setup.flags...)...)
	s.process.Env = slices.Concat(os.Environ(), s.setup.env, []string{"COGDIAG_API_KEY=" + s.key})
	s.process.Stderr = log
	check(s.process.Start())

	listening := regexp.MustCompile(`url=(\S+)\n`)
	for range 30_000 {
		if found := listening.FindSubmatch(must(os.ReadFile(log.Name()))); found != nil {
			s.url = string(found[1])
			return
		}
		time.Sleep(time.Millisecond)
	}
	panic("the server did not start; see " + log.Name())
}

func (s *server) stop() {
	_ = s.process.Process.Signal(syscall.SIGTERM)
	_ = s.process.Wait()
}

// remove stops the server, and deletes all that it has stored.
func (s *server) remove() {
	s.stop()
	s.removeStore()
	check(os.RemoveAll(s.dir))
}
