// Package plugintest gives tests real executables, the bundled plugins and the host beside them, and freezes processes.
// Dir and Host return a new folder on each call, which the test may change and which is removed after it.
package plugintest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Dir returns a folder that holds the named plugins, each built from plugins/NAME.
func Dir(tb testing.TB, plugins ...string) string {
	tb.Helper()
	dir := tb.TempDir()
	for _, name := range plugins {
		install(tb, "cogdiag/plugins/"+name, filepath.Join(dir, "cogdiag-plugin-"+name))
	}
	return dir
}

// Host returns the path of cogdiag, in a folder with the named plugins.
func Host(tb testing.TB, plugins ...string) string {
	tb.Helper()
	path := filepath.Join(Dir(tb, plugins...), "cogdiag")
	install(tb, "cogdiag/host/cmd/cogdiag", path)
	return path
}

// The go command runs as it would have when the tests began, whatever they have since done to HOME or the directory.
var (
	startEnv    = os.Environ()
	startDir, _ = os.Getwd()
)

var builds sync.Map // From a package to the func() (string, error) that builds it once.

// install copies with cp, because a file that this process writes cannot be run while any of its forks holds it open.
func install(tb testing.TB, pkg, path string) {
	tb.Helper()
	once, _ := builds.LoadOrStore(pkg, sync.OnceValues(func() (string, error) { return build(pkg) }))
	built, err := once.(func() (string, error))()
	if err == nil {
		_, err = run("cp", built, path)
	}
	if err != nil {
		tb.Fatal(err)
	}
}

// build goes through go run, which unlike go build caches what it links, so all packages' tests share one link.
func build(pkg string) (string, error) {
	goMod, err := run("go", "env", "GOMOD")
	if err != nil {
		return "", err
	}
	path := filepath.Join(filepath.Dir(goMod), ".tools", "test", filepath.Base(pkg))
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return "", err
	}
	draft := fmt.Sprintf("%s.%d", path, os.Getpid())
	if _, err := run("go", "run", "-exec", "cp", pkg, draft); err != nil {
		return "", err
	}
	return path, os.Rename(draft, path)
}

func run(program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Dir = startEnv, startDir
	output, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return strings.TrimSpace(string(output)), nil
}
