//go:build linux

package supervisor

import (
	"bufio"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"cogdiag/internal/plugintest"
	"cogdiag/sdk"
	"cogdiag/sdk/client"
	"cogdiag/sdk/server"
)

// TestMain makes the test binary double as a plugin, and as a host to be killed.
func TestMain(m *testing.M) {
	if names := os.Getenv("SERVE"); names != "" {
		var models []sdk.Describer
		for name := range strings.FieldsSeq(names) {
			models = append(models, puppet(name))
		}
		server.Serve(models...)
		return
	}
	if dir := os.Getenv("HOST"); dir != "" {
		s := New(Config{Dirs: []string{dir}})
		scorer := load(s, "alpha")
		fmt.Println(must(order(scorer, "pid")), must(order(scorer, "spawn")))
		time.Sleep(time.Hour)
	}
	os.Exit(m.Run())
}

// puppet does as a query's student key, or a fit's option, says.
type puppet string

func (p puppet) Describe() sdk.Description { return sdk.Description{Name: string(p)} }

func (p puppet) Load(context.Context, *sdk.EstimatorModel) (sdk.Scorer, error) { return p, nil }

func (puppet) Score(context.Context, *sdk.Query) (*sdk.Scores, error) { return &sdk.Scores{}, nil }

func (puppet) Fit(_ context.Context, request *sdk.FitRequest) (*sdk.Fit, error) {
	obey(request.Options["order"])
	return &sdk.Fit{}, nil
}

func (puppet) Explain(_ context.Context, _ int, query *sdk.Query) (*sdk.Report, error) {
	return &sdk.Report{Findings: []string{obey(query.StudentKeys[0])}}, nil
}

func obey(order string) string {
	switch order {
	case "env":
		return strings.Join(os.Environ(), "\n")
	case "exit":
		fmt.Fprintf(os.Stderr, "{\"@message\": 1}\n%s\nout of\x1b memory\n\n", strings.Repeat("#", 1<<20))
		os.Exit(3)
	case "crash":
		go panic("lost its way")
		select {}
	case "hang":
		select {}
	case "dawdle":
		time.Sleep(400 * time.Millisecond)
	case "freeze":
		_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
		select {}
	case "spawn":
		child := exec.Command("sleep", "600")
		child.Stdout, child.Stderr = os.Stdout, os.Stderr
		return strconv.Itoa(must(child, child.Start()).Process.Pid)
	}
	return strconv.Itoa(os.Getpid())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func load(s *Supervisor, name string) sdk.Scorer {
	estimator := must(s.Find(context.Background(), name)).(sdk.Estimator)
	return must(estimator.Load(context.Background(), &sdk.EstimatorModel{Digest: "d"}))
}

func order(scorer sdk.Scorer, order string) (string, error) {
	query := &sdk.Query{Cohort: sdk.Cohort{Students: 1, StudentKeys: []string{order}}}
	query.Added.Concepts = []string{"c"}
	query.Added.Tags.Append(0)
	report, err := scorer.(sdk.Explainer).Explain(context.Background(), 0, query)
	if err != nil {
		return "", err
	}
	return report.Findings[0], nil
}

// folder is a plugin folder with a cache of its own.
type folder struct {
	t   *testing.T
	dir string
}

func newFolder(t *testing.T) folder {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	return folder{t, t.TempDir()}
}

// script installs a plugin that notes each of its starts.
func (f folder) script(name, body string) string {
	path := filepath.Join(f.dir, prefix+name)
	text := fmt.Sprintf("#!/bin/sh\necho $$ >>%q\n%s\n", filepath.Join(f.dir, name+".starts"), body)
	return must(path, os.WriteFile(path, []byte(text), 0o700))
}

func (f folder) serve(name, models string) string {
	return f.script(name, fmt.Sprintf("echo warming up\nSERVE=%q exec %q", models, must(os.Executable())))
}

// starts returns the ids of the processes that a plugin has had.
func (f folder) starts(name string) []string {
	data, _ := os.ReadFile(filepath.Join(f.dir, name+".starts"))
	return strings.Fields(string(data))
}

func (f folder) wantStarts(name string, want int) {
	f.t.Helper()
	if got := len(f.starts(name)); got != want {
		f.t.Errorf("%s started %d times, want %d", name, got, want)
	}
}

func (f folder) supervise(more ...string) *Supervisor {
	s := New(Config{Dirs: append(more, f.dir)})
	s.timeouts.minPause = time.Millisecond
	f.t.Cleanup(s.Close)
	return s
}

func wantError(t *testing.T, err error, code sdk.Code, parts ...string) {
	t.Helper()
	for _, part := range parts {
		isOneLine := err != nil && !strings.ContainsAny(err.Error(), "\n\x1b")
		if !isOneLine || sdk.CodeOf(err) != code || !strings.Contains(err.Error(), part) {
			t.Fatalf("got %q with code %d, want one line with %q and code %d", err, sdk.CodeOf(err), part, code)
		}
	}
}

func wantGone(t *testing.T, pids ...string) {
	t.Helper()
	for _, pid := range pids {
		for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(5 * time.Millisecond) {
			stat, err := os.ReadFile("/proc/" + pid + "/stat")
			if err != nil || strings.Contains(string(stat), ") Z ") {
				break
			}
			if time.Now().After(deadline) {
				kill(pid)
				t.Fatalf("process %s lives on", pid)
			}
		}
	}
}

func kill(pid string) { _ = syscall.Kill(must(strconv.Atoi(pid)), syscall.SIGKILL) }

func TestOnlyNeededPluginsStartOnceDescribed(t *testing.T) {
	f := newFolder(t)
	path := f.serve("a", "alpha beta")
	f.serve("g", "gamma")
	first := f.supervise()
	first.timeouts.otherClaims = time.Minute
	if must(order(load(first, "alpha"), "pid")) != must(order(load(first, "beta"), "pid")) {
		t.Error("two models of one plugin have different processes")
	}
	f.wantStarts("a", 1)
	wantGone(t, f.starts("g")...)

	second := f.supervise()
	models := must(second.List(t.Context()))
	digest := fmt.Sprintf("%x", sha256.Sum256(must(os.ReadFile(path))))
	if len(models) != 3 {
		t.Fatalf("listed %+v", models)
	}
	beta := models[1]
	if beta.Name != "beta" || beta.Path != path || beta.SHA256 != digest || beta.Interface != client.Estimator {
		t.Errorf("listed %+v", beta)
	}
	load(second, "beta")
	f.wantStarts("a", 2)
	f.wantStarts("g", 1)

	f.serve("g", "gamma delta")
	if got := must(second.Lookup(t.Context(), "delta")); got.SHA256 == models[2].SHA256 {
		t.Error("a changed executable kept its digest")
	}
}

func TestABadCacheChangesNothing(t *testing.T) {
	f := newFolder(t)
	path := f.serve("a", "alpha")
	s := f.supervise()
	load(s, "alpha")
	must(0, os.WriteFile(s.cache.path, []byte("{"), 0o600))
	load(f.supervise(), "alpha")
	t.Setenv("XDG_CACHE_HOME", path) // A file, in which no folder can be made.
	t.Setenv("TMPDIR", filepath.Join(f.dir, strings.Repeat("long", 30)))
	load(f.supervise(), "alpha")
	f.wantStarts("a", 3)
}

func TestAnUnknownModelListsTheInstalledOnes(t *testing.T) {
	f := newFolder(t)
	f.serve("a", "beta alpha")
	s := f.supervise(filepath.Join(f.dir, "absent"))
	_, err := s.Find(t.Context(), "gamma")
	wantError(t, err, sdk.CodeInvalid, `"gamma"`, "alpha, beta", f.dir, "absent: no such file")
	f.serve("g", "gamma")
	load(s, "gamma")
}

func TestTwoClaimsToANameAreAnError(t *testing.T) {
	f := newFolder(t)
	a, b := f.serve("a", "alpha beta"), f.serve("b", "beta")
	must(0, os.Symlink(a, a+"-copy"))
	s := f.supervise(f.dir)
	s.timeouts.otherClaims = time.Minute
	_, err := s.Find(t.Context(), "beta")
	wantError(t, err, sdk.CodeInvalid, a, b)
	load(s, "alpha")
}

func TestBrokenPluginsAreNamedAndPassedOver(t *testing.T) {
	f := newFolder(t)
	f.serve("a", "alpha")
	ours := client.ProtocolVersion
	greet := func(version int, rest string) string { return fmt.Sprintf("echo '1|%d|%s'; sleep 600", version, rest) }
	f.script("dies", "echo 'No module named numpy' >&2; exit 1")
	f.script("old", greet(ours-1, "unix|"+f.dir+"/s|grpc"))
	f.script("new", greet(ours+1, "unix|"+f.dir+"/s|grpc"))
	f.script("tls", greet(ours, "unix|"+f.dir+"/s|grpc|"+strings.Repeat("A", 80)))
	f.script("deaf", greet(ours, "unix|"+f.dir+"/s|grpc"))
	f.serve("shouts", "LOUD")
	f.serve("twins", "twin twin")
	must(0, os.Chmod(f.serve("locked", "locked"), 0o600))
	s := f.supervise()
	load(s, "alpha")
	_, err := s.Find(t.Context(), "other")
	wantError(t, err, sdk.CodeInvalid,
		"installed models: alpha)",
		"dies did not start: exit status 1; it last said: No module named numpy",
		fmt.Sprintf("version %d and cogdiag speaks version %d; update the plugin", ours-1, ours),
		fmt.Sprintf("version %d and cogdiag speaks version %d; update cogdiag", ours+1, ours),
		"without TLS", "deaf did not start", `"LOUD" is not lower-case`, "two models named twin", "permission denied")
	wantGone(t, f.starts("deaf")...)
}

func TestAPluginThatHangsAtStartHoldsNobodyUp(t *testing.T) {
	f := newFolder(t)
	f.serve("a", "alpha")
	f.script("mute", "sleep 600")
	s := f.supervise()
	s.timeouts.start, s.timeouts.otherClaims = time.Hour, 200*time.Millisecond
	load(s, "alpha")
	s.Close()
	wantGone(t, f.starts("mute")...)

	s = f.supervise()
	s.timeouts.otherClaims = time.Hour
	load(s, "alpha")
	s = f.supervise()
	s.timeouts.start = 100 * time.Millisecond
	_, err := s.Find(t.Context(), "other")
	wantError(t, err, sdk.CodeInvalid, "mute did not start: it printed no handshake in time")
}

func TestAPluginMayBeKilledBetweenCalls(t *testing.T) {
	f := newFolder(t)
	f.serve("a", "alpha")
	scorer := load(f.supervise(), "alpha")
	for range 3 {
		child := must(order(scorer, "spawn")) // It holds the plugin's pipes open.
		kill(must(order(scorer, "pid")))
		var calls sync.WaitGroup
		for range 8 {
			calls.Go(func() {
				if _, err := order(scorer, "pid"); err != nil {
					t.Error(err)
				}
			})
		}
		calls.Wait()
		wantGone(t, child)
	}
	f.wantStarts("a", 4)
}

func TestADyingPluginGivesItsLastWords(t *testing.T) {
	for command, want := range map[string]string{
		"exit":  "plugin cogdiag-plugin-a died (exit status 3); it last said: out of memory",
		"crash": "plugin cogdiag-plugin-a died (exit status 2); it last said: panic: lost its way",
	} {
		f := newFolder(t)
		f.serve("a", "alpha")
		scorer := load(f.supervise(), "alpha")
		_, err := order(scorer, command)
		wantError(t, err, sdk.CodeUnavailable, want)
		f.wantStarts("a", 2)
		must(order(scorer, "pid"))
	}
}

func TestRestartsBackOff(t *testing.T) {
	limits := timeouts{minPause: time.Second, maxPause: 5 * time.Second}
	pauses := map[int]time.Duration{0: 0, 1: time.Second, 3: 4 * time.Second, 1000: 5 * time.Second}
	for fruitless, want := range pauses {
		if got := limits.pause(fruitless); got != want {
			t.Errorf("after %d fruitless starts the pause is %v, want %v", fruitless, got, want)
		}
	}
	f := newFolder(t)
	f.serve("a", "alpha")
	s := f.supervise()
	s.timeouts.minPause, s.timeouts.maxPause = time.Hour, time.Hour
	scorer := load(s, "alpha")
	_, err := order(scorer, "exit")
	wantError(t, err, sdk.CodeUnavailable, "died")
	time.AfterFunc(200*time.Millisecond, s.Close)
	_, err = order(scorer, "pid")
	wantError(t, err, sdk.CodeUnavailable, "shutting down")
	f.wantStarts("a", 2)
}

func TestOnlyAFitMayOverrunTheDeadline(t *testing.T) {
	f := newFolder(t)
	f.serve("a", "alpha")
	s := f.supervise()
	scorer := load(s, "alpha")
	s.timeouts.call = 100 * time.Millisecond
	estimator := must(s.Find(t.Context(), "alpha")).(sdk.Estimator)
	must(estimator.Fit(t.Context(), &sdk.FitRequest{Options: sdk.Options{"order": "dawdle"}}))
	_, err := order(scorer, "hang")
	wantError(t, err, sdk.CodeUnavailable, "cogdiag-plugin-a took more than 100ms")
	f.wantStarts("a", 1)
	wantGone(t, f.starts("a")...)
}

func TestAFrozenFitIsNoticed(t *testing.T) {
	f := newFolder(t)
	f.serve("a", "alpha")
	s := f.supervise()
	s.timeouts.ping = 200 * time.Millisecond
	estimator := must(s.Find(t.Context(), "alpha")).(sdk.Estimator)
	_, err := estimator.Fit(t.Context(), &sdk.FitRequest{Options: sdk.Options{"order": "freeze"}})
	wantError(t, err, sdk.CodeUnavailable, "cogdiag-plugin-a was frozen")
	wantGone(t, f.starts("a")...)
}

func TestSecretsStayWithTheHost(t *testing.T) {
	f := newFolder(t)
	f.serve("a", "alpha")
	for _, name := range []string{"COGDIAG_API_KEY", "OPENAI_API_KEY", "HF_TOKEN"} {
		t.Setenv(name, "hush-hush")
	}
	t.Setenv("VIRTUAL_ENV", "/venv")
	t.Setenv("no_proxy", "localhost")
	env := must(order(load(f.supervise(), "alpha"), "env"))
	if strings.Contains(env, "hush-hush") {
		t.Error("a secret reached the plugin")
	}
	cores := fmt.Sprint("GOMAXPROCS=", runtime.GOMAXPROCS(0))
	for _, want := range []string{"PATH=", "VIRTUAL_ENV=/venv", "no_proxy=localhost", cores} {
		if !strings.Contains(env, want) {
			t.Errorf("the plugin lacks %s", want)
		}
	}
}

func TestCloseEndsEvenAFrozenPlugin(t *testing.T) {
	f := newFolder(t)
	f.serve("a", "alpha")
	s := f.supervise()
	scorer := load(s, "alpha")
	child, pid := must(order(scorer, "spawn")), must(order(scorer, "pid"))
	plugintest.Freeze(t, must(strconv.Atoi(pid)))
	s.Close()
	wantGone(t, pid, child)
	_, err := order(scorer, "pid")
	wantError(t, err, sdk.CodeUnavailable, "shutting down")
}

func TestAKilledHostLeavesNothingBehind(t *testing.T) {
	f := newFolder(t)
	f.serve("a", "alpha")
	sockets := filepath.Dir(f.dir)
	host := exec.Command(must(os.Executable()))
	host.Env = append(os.Environ(), "HOST="+f.dir, "TMPDIR="+sockets)
	stdout := must(host.StdoutPipe())
	must(0, host.Start())
	pids := strings.Fields(must(bufio.NewReader(stdout).ReadString('\n')))
	must(0, host.Process.Kill())
	_ = host.Wait()
	wantGone(t, pids[0], pids[1])
	if left := must(filepath.Glob(filepath.Join(sockets, "plugin*"))); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
