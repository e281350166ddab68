//go:build linux

package model_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	. "cogdiag/host/internal/model"
	"cogdiag/host/internal/supervisor"
	"cogdiag/host/internal/text"
	"cogdiag/host/internal/train"
	"cogdiag/sdk"
	"cogdiag/sdk/server"
)

// TestMain makes the test binary double as a plugin, whose whole code is the file that CODE names.
func TestMain(m *testing.M) {
	if path := os.Getenv("CODE"); path != "" {
		server.Serve(constant(must(os.ReadFile(path))))
		return
	}
	os.Exit(m.Run())
}

// constant gives one probability for everything, or else random ones.
type constant string

func (constant) Describe() sdk.Description {
	return sdk.Description{Name: "ours", Capabilities: sdk.Capabilities{NewStudents: true}, StateVersion: 1}
}

func (constant) Fit(context.Context, *sdk.FitRequest) (*sdk.Fit, error) { return &sdk.Fit{}, nil }

func (c constant) Load(context.Context, *sdk.EstimatorModel) (sdk.Scorer, error) { return c, nil }

func (c constant) Score(_ context.Context, query *sdk.Query) (*sdk.Scores, error) {
	scores := query.NewScores()
	for i := range scores.Pairs {
		probability, err := strconv.ParseFloat(string(c), 32)
		if err != nil {
			probability = rand.Float64()
		}
		scores.Pairs[i] = float32(probability)
	}
	return scores, nil
}

// workshop is a folder with a plugin that is a launcher and its code, as a Python plugin is.
type workshop struct {
	t   *testing.T
	dir string
}

func newWorkshop(t *testing.T) workshop {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	w := workshop{t, t.TempDir()}
	w.edit("0.99")
	w.build("first")
	return w
}

func (w workshop) edit(code string) {
	check(os.WriteFile(filepath.Join(w.dir, "code"), []byte(code), 0o600))
}

// build changes the launcher's checksum.
func (w workshop) build(label string) {
	script := fmt.Sprintf("#!/bin/sh\n# %s\ncd %q\necho $$ >pid\nCODE=code exec %q\n",
		label, w.dir, must(os.Executable()))
	check(os.WriteFile(filepath.Join(w.dir, "cogdiag-plugin-ours"), []byte(script), 0o700))
}

// crash kills the process that was started last.
func (w workshop) crash() {
	pid := strings.TrimSpace(string(must(os.ReadFile(filepath.Join(w.dir, "pid")))))
	check(syscall.Kill(must(strconv.Atoi(pid)), syscall.SIGKILL))
}

// host returns the runtime of a newly started host.
func (w workshop) host() Runtime {
	plugins := supervisor.New(supervisor.Config{Dirs: []string{w.dir}})
	w.t.Cleanup(plugins.Close)
	return Runtime{Plugins: plugins, Text: text.NewSource(plugins)}
}

func (w workshop) train() *Model {
	return must(train.Run(w.t.Context(), w.host(), school(), train.Spec{Model: "ours"}))
}

func (w workshop) predict(s *Snapshot) (float32, error) {
	pairs := []Pair{{Student: "anyone", Exercise: school().Exercises[0].ID}}
	probabilities, err := s.Predict(w.t.Context(), school(), pairs)
	if err != nil {
		return 0, err
	}
	return probabilities[0], nil
}

func TestAPluginThatScoresOtherwiseIsRefused(t *testing.T) {
	w := newWorkshop(t)
	trained := w.train()
	w.edit("0.49")
	_, err := trained.Open(t.Context(), w.host())
	wantError(t, err, "cogdiag-plugin-ours", "probability 0.99 became 0.49", "checksum is the same")
	w.build("second")
	_, err = trained.Open(t.Context(), w.host())
	wantError(t, err, "checksum was "+trained.Card.PluginSHA256[:12])

	w.edit("0.99001")
	if warnings := must(trained.Open(t.Context(), w.host())).Review(school()); len(warnings) > 0 {
		t.Errorf("a new build with the same figures gives the warnings %v", warnings)
	}
}

func TestAPluginThatIsRebuiltUnderAnOpenModelIsRefusedUntilItIsPutBack(t *testing.T) {
	w := newWorkshop(t)
	withProbes := w.train()
	for _, trained := range []*Model{withProbes, must(withProbes.WithoutProbes())} {
		s := must(trained.Open(t.Context(), w.host()))
		w.edit("0.49")
		w.crash()
		for range 2 {
			if got, err := w.predict(s); !errors.Is(err, message.ErrConflict) {
				t.Fatalf("got %v, %v", got, err)
			}
		}
		w.edit("0.99")
		w.build("put back for " + trained.Digest())
		if got, err := w.predict(s); got != 0.99 {
			t.Errorf("with the plugin put back: %v, %v", got, err)
		}
	}
}

func TestAModelOfNewCodeReplacesAProcessThatHasTheOld(t *testing.T) {
	w := newWorkshop(t)
	running := w.host()
	old := must(w.train().Open(t.Context(), running))
	w.edit("0.49")
	if got, err := w.predict(must(w.train().Open(t.Context(), running))); got != 0.49 {
		t.Errorf("the new model gives %v, %v", got, err)
	}
	_, err := w.predict(old)
	wantError(t, err, "0.99 became 0.49")
}

func TestAModelWithNoProbesSaysThatItsPluginIsAnotherBuild(t *testing.T) {
	w := newWorkshop(t)
	released := must(w.train().WithoutProbes())
	w.edit("random")
	for _, trained := range []*Model{released, w.train()} {
		if warnings := must(trained.Open(t.Context(), w.host())).Review(school()); len(warnings) > 0 {
			t.Errorf("the same build gives the warnings %v", warnings)
		}
		w.build("second")
		opened := must(trained.Open(t.Context(), w.host()))
		wantWarning(t, opened.Review(school()), "plugin_unchecked", "cogdiag-plugin-ours")
		w.build("first")
	}
}

func TestKeysOfStudentsMatchInNoOtherModel(t *testing.T) {
	p, student := newPlain(), school().Students[0].ID
	p.Description.Capabilities.HoldsStudents = true
	fit := func(data *dataset.Dataset, seed uint64) *Model {
		spec := train.Spec{Model: "plain", Seed: seed, Settings: sdk.Options{TextSetting: "0", "rank": "3"}}
		return must(train.Run(t.Context(), p.Runtime(), data, spec))
	}
	first := fit(school(), 0)
	if again := fit(with(school(), func(*dataset.Builder) {}), 0); !bytes.Equal(first.Encode(), again.Encode()) {
		t.Error("the same data and seed gave another file")
	}
	unsalted := must(p.train(t, "factors", school()))
	for name, other := range map[string]*Model{
		"another seed": fit(school(), 1), "more answers": fit(withNewcomers(school()), 0), "no salt": unsalted,
	} {
		if bytes.Contains(first.Encode(), []byte(other.StudentKey(student))) {
			t.Errorf("%s gives the same key", name)
		}
	}
	var sent []string
	p.Observe = func(query *sdk.Query) { sent = query.StudentKeys }
	must(diagnose(t, must(first.Open(t.Context(), p.Runtime())), school(), Filter{Students: []string{student}}))
	key := first.StudentKey(student)
	if !slices.Equal(sent, []string{key}) || !bytes.Contains(first.Encode(), []byte(key)) {
		t.Errorf("the plugin was sent %q", sent)
	}
}
