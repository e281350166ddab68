//go:build browser

package console_test

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/internal/plugintest"
)

// key is the administrator's.
const key = "a-key-for-the-browser-test"

// program is the real cogdiag, with a folder to work in.
type program struct {
	t         testing.TB
	path, dir string
}

func newProgram(t testing.TB) program {
	return program{t, plugintest.Host(t, "simplecd", "embedder", "dina"), t.TempDir()}
}

func (p program) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(p.t.Context(), p.path, args...)
	command.Dir = p.dir
	command.Env = append(os.Environ(),
		"COGDIAG_API_KEY="+key, "HOME="+p.dir, "XDG_CACHE_HOME="+p.dir, "XDG_CONFIG_HOME="+p.dir)
	return command
}

func (p program) run(args ...string) {
	p.t.Helper()
	if output, err := p.command(args...).CombinedOutput(); err != nil {
		p.t.Fatalf("cogdiag %v: %v\n%s", args, err, output)
	}
}

func (p program) write(name, content string) (path string) {
	p.t.Helper()
	path = filepath.Join(p.dir, name)
	check(p.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// server is a cogdiag that serves until it is stopped, or the test ends.
type server struct {
	program
	args    []string
	url     string
	running *exec.Cmd
}

func (p program) serve(args ...string) *server {
	p.t.Helper()
	s := &server{program: p, args: args, url: "http://127.0.0.1:0"}
	s.start()
	p.t.Cleanup(func() { _ = s.running.Wait() })
	return s
}

// start starts the server, at the address that it had before.
func (s *server) start() {
	s.t.Helper()
	s.running = s.command(append([]string{"serve", "--addr", strings.TrimPrefix(s.url, "http://")}, s.args...)...)
	s.url = startAndRead(s.t, s.running, `(http://\S+)`)
}

func (s *server) stop() {
	s.t.Helper()
	s.signal(syscall.SIGTERM)
	_ = s.running.Wait()
}

func (s *server) signal(signal syscall.Signal) {
	s.t.Helper()
	check(s.t, s.running.Process.Signal(signal))
}

// call makes a request under /v1 as the administrator, and returns the answer, which must be a success.
func (s *server) call(method, route, body string) string {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+"/v1/"+route, strings.NewReader(body))
	check(s.t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + key}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	check(s.t, err)
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= http.StatusBadRequest {
		s.t.Fatalf("%s %s: %s %s %v", method, route, response.Status, answer, err)
	}
	return string(answer)
}

func (s *server) issueKey(grant string) (id, secret string) {
	s.t.Helper()
	var issued struct{ ID, Secret string }
	check(s.t, json.Unmarshal([]byte(s.call(http.MethodPost, "keys", grant)), &issued))
	return issued.ID, issued.Secret
}

// startAndRead starts a command, and returns the pattern's group from the first line of its output that matches.
func startAndRead(t testing.TB, command *exec.Cmd, pattern string) string {
	t.Helper()
	output, input, err := os.Pipe()
	check(t, err)
	t.Cleanup(func() { _ = output.Close() })
	command.Stdout, command.Stderr = input, input
	check(t, command.Start())
	check(t, input.Close())
	wanted, said := regexp.MustCompile(pattern), ""
	for lines := bufio.NewScanner(output); lines.Scan(); said += "\n" + lines.Text() {
		if match := wanted.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return match[1]
		}
	}
	t.Fatalf("%s did not start:%s", command.Path, said)
	return ""
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
