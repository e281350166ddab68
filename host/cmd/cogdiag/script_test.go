package main

import (
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"cogdiag/internal/plugintest"
	"cogdiag/internal/providertest"
)

// TestScripts runs each file in testdata against the real program and its plugins.
func TestScripts(t *testing.T) {
	bin := filepath.Dir(plugintest.Host(t, "simplecd", "embedder", "dina"))
	provider := providertest.Start(t, providertest.Quirks{Key: "sk-secret"})
	// This one keeps its port, so that nothing else can answer there, but hangs up on everyone.
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	stopped := httptest.NewServer(http.HandlerFunc(hangUp))
	t.Cleanup(stopped.Close)
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("BIN", bin)
			env.Setenv("PROVIDER", provider.URL)
			env.Setenv("STOPPED_PROVIDER", stopped.URL)
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("TMPDIR", os.TempDir()) // a script's own is too long a path for a plugin's socket
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"refused": refused, "agree": agree},
	})
}

// agree FILE FILE compares two CSV files, whose numbers may differ by what rounding to float32 explains.
func agree(ts *testscript.TestScript, _ bool, args []string) {
	cells := func(file string) []string {
		return strings.Split(strings.ReplaceAll(ts.ReadFile(file), "\n", ","), ",")
	}
	near := func(a, b string) bool {
		x, xErr := strconv.ParseFloat(a, 64)
		y, yErr := strconv.ParseFloat(b, 64)
		return a == b || xErr == nil && yErr == nil && math.Abs(x-y) <= 1e-5
	}
	if !slices.EqualFunc(cells(args[0]), cells(args[1]), near) {
		ts.Fatalf("%s and %s differ", args[0], args[1])
	}
}

// refused PATTERN ARG... runs cogdiag, which must fail with no results and one line that matches the pattern.
func refused(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec("cogdiag", args[1:]...)
	stdout, stderr := ts.ReadFile("stdout"), ts.ReadFile("stderr")
	if err == nil || stdout != "" || !regexp.MustCompile(`\Acogdiag: .*`+args[0]+`.*\n\z`).MatchString(stderr) {
		ts.Fatalf("want a failure with one line that matches %q", args[0])
	}
}
