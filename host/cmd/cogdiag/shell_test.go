package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cogdiag/host/internal/auth"
)

// shell runs the real program in a folder of its own.
type shell struct {
	t        *testing.T
	bin, dir string
}

func (sh shell) check(err error) {
	sh.t.Helper()
	if err != nil {
		sh.t.Fatal(err)
	}
}

func (sh shell) command(key, line string) *exec.Cmd {
	command := exec.CommandContext(sh.t.Context(), sh.bin, strings.Fields(line)...)
	command.Dir, command.Env = sh.dir, append(os.Environ(), auth.KeyVariable+"="+key)
	return command
}

func (sh shell) run(line string) []byte {
	sh.t.Helper()
	output, err := sh.command("", line).Output()
	sh.check(err)
	return output
}

// process is a running server.
type process struct {
	shell
	*exec.Cmd
	// shown is the key that it made, if any.
	url, shown string
}

func (sh shell) start(environmentKey, flags string) *process {
	sh.t.Helper()
	p := &process{shell: sh, Cmd: sh.command(environmentKey, "serve --addr 127.0.0.1:0 "+flags)}
	stderr, err := p.StderrPipe()
	sh.check(err)
	sh.check(p.Start())
	var said string
	for lines := bufio.NewScanner(stderr); p.url == "" && lines.Scan(); said += lines.Text() {
		if _, made, ok := strings.Cut(lines.Text(), "shown only now: "); ok {
			p.shown = made
		}
		_, p.url, _ = strings.Cut(lines.Text(), "url=")
	}
	if p.url == "" {
		sh.t.Fatalf("the server did not start: %s", said)
	}
	go func() { _, _ = io.Copy(io.Discard, stderr) }()
	return p
}

func (p *process) kill() {
	p.check(p.Process.Kill())
	_ = p.Wait() // It reports the signal.
}

func (sh shell) read(name string) []byte {
	sh.t.Helper()
	content, err := os.ReadFile(filepath.Join(sh.dir, name))
	sh.check(err)
	return content
}

func (sh shell) write(name string, content []byte) {
	sh.t.Helper()
	path := filepath.Join(sh.dir, name)
	sh.check(os.MkdirAll(filepath.Dir(path), 0o700))
	sh.check(os.WriteFile(path, content, 0o600))
}

func (p *process) getter(key string) func(string) []byte {
	return func(path string) []byte { return p.ask(key, "GET "+path, "") }
}

func (p *process) ask(key, route, body string) []byte {
	p.t.Helper()
	_, answer, err := exchange(p.url, key, route, body)
	p.check(err)
	return answer
}

// oneTry keeps no connection, because Go repeats some requests that fail on a kept one.
var oneTry = &http.Client{Timeout: time.Minute, Transport: &http.Transport{DisableKeepAlives: true}}

// exchange sends a request for a route, "METHOD PATH", and fails unless it succeeds. A body is JSON or a zip.
func exchange(url, key, route, body string) (http.Header, []byte, error) {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, url+path, strings.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Authorization", "Bearer "+key)
	if strings.HasPrefix(body, "PK") {
		request.Header.Set("Content-Type", "application/zip")
	}
	response, err := oneTry.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s: %s: %s", route, response.Status, answer)
	}
	return response.Header, answer, err
}
