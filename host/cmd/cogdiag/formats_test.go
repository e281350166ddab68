package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"testing"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/internal/plugintest"
)

// releases has a folder for each release, with files that it wrote and what it then said of them. Once a release is
// out, its folder never changes: a later one that fails here would fail on a school's files.
const releases = "testdata/formats"

const (
	recordingFile = "testimony.json"
	packedStore   = "cogdiag.db.gz"
	backupFile    = "cogdiag.backup"
	storeFile     = "cogdiag-store/cogdiag.db"
)

// recording is the JSON that a release answered, by command line and by path.
type recording struct {
	// AdminKey and TeacherKey open only the store beside them.
	AdminKey   string         `json:"admin_key"`
	TeacherKey string         `json:"teacher_key"`
	Commands   map[string]any `json:"commands"`
	Admin      map[string]any `json:"admin"`
	Teacher    map[string]any `json:"teacher"`
}

func TestTheFilesOfEveryReleaseStillOpen(t *testing.T) {
	bin := hostWithEveryPlugin(t)
	if _, err := os.Stat(filepath.Join(releases, version)); err != nil {
		t.Fatalf("%v; make it with: go test ./host/cmd/cogdiag -run Record -record", err)
	}
	folders, _ := filepath.Glob(filepath.Join(releases, "*")) // The pattern is valid.
	for _, folder := range folders {
		unpack := func(t *testing.T) (sh shell, recorded recording) {
			sh = shell{t, bin, t.TempDir()}
			sh.check(os.CopyFS(sh.dir, os.DirFS(folder)))
			sh.check(json.Unmarshal(sh.read(recordingFile), &recorded))
			return sh, recorded
		}
		release := filepath.Base(folder)
		t.Run(release+"/models", func(t *testing.T) {
			sh, recorded := unpack(t)
			if release == "0.1.0" {
				sh.wantCorrectedIntervals(recorded.Commands, "diagnose fuzzycdf-sigam.model student --format json", 0.1)
				sh.wantCorrectedIntervals(recorded.Commands, "diagnose dina.model newcomers --format json", 0.25)
				sh.wantCorrectedIntervals(recorded.Commands, "diagnose dino.model newcomers --format json", 0.25)
			}
			sh.wantAnswers(recorded.Commands, sh.run)
		})
		t.Run(release+"/store", func(t *testing.T) {
			sh, recorded := unpack(t)
			packed, err := gzip.NewReader(bytes.NewReader(sh.read(packedStore)))
			sh.check(err)
			file, err := io.ReadAll(packed)
			sh.check(err)
			sh.write(storeFile, file)
			sh.wantStore(recorded)
		})
		t.Run(release+"/backup", func(t *testing.T) {
			sh, recorded := unpack(t)
			sh.run("restore " + backupFile)
			sh.wantStore(recorded)
		})
	}
}

// conceptRows returns the rows of the first student of a diagnosis in JSON.
func conceptRows(diagnosis any) []any {
	students := diagnosis.(map[string]any)["students"].([]any)
	return students[0].(map[string]any)["concepts"].([]any)
}

// wantCorrectedIntervals is for a diagnosis whose intervals took the model to be true when it was recorded. Each must
// hold its expected score, and end near where it did. They are then taken out of the record, so that the rest of it
// can be compared as usual.
func (sh shell) wantCorrectedIntervals(commands map[string]any, line string, within float64) {
	sh.t.Helper()
	var diagnosis any
	sh.check(json.Unmarshal(sh.run(line), &diagnosis))
	for i, row := range conceptRows(diagnosis) {
		then, now := conceptRows(commands[line])[i].(map[string]any), row.(map[string]any)
		low, expected, high := now["low"].(float64), now["expected_score"].(float64), now["high"].(float64)
		moved := max(math.Abs(low-then["low"].(float64)), math.Abs(high-then["high"].(float64)))
		if low >= expected || high <= expected || moved > within {
			sh.t.Errorf("%s: %v has become %v", line, then, now)
		}
		delete(then, "low")
		delete(then, "high")
	}
}

// wantRepeatCounted is for a student whose second try, a wrong one on c2, was set aside when their diagnosis was
// recorded. It must now count and lower that concept. A diagnosis that was recorded with it is left in the record.
func (sh shell) wantRepeatCounted(answers map[string]any, get func(string) []byte) {
	sh.t.Helper()
	const path, evidenceWithout = "/v1/datasets/school/students/s01/diagnosis", 5.0
	onC2 := func(diagnosis any) map[string]any {
		return conceptRows(diagnosis)[1].(map[string]any)
	}
	if answers[path] == nil || onC2(answers[path])["evidence"] != evidenceWithout {
		return
	}
	var diagnosis any
	sh.check(json.Unmarshal(get(path), &diagnosis))
	then, now := onC2(answers[path]), onC2(diagnosis)
	fall := then["expected_score"].(float64) - now["expected_score"].(float64)
	if now["evidence"] != evidenceWithout+1 || fall <= 0 || fall > 0.1 {
		sh.t.Errorf("%s: %v has become %v", path, then, now)
	}
	delete(answers, path)
}

func (sh shell) wantStore(recorded recording) {
	server := sh.start("", "")
	defer server.kill()
	sh.wantRepeatCounted(recorded.Admin, server.getter(recorded.AdminKey))
	sh.wantAnswers(recorded.Admin, server.getter(recorded.AdminKey))
	sh.wantAnswers(recorded.Teacher, server.getter(recorded.TeacherKey))

	batch := `{"responses": [{"student": "later", "exercise": "e1", "score": 0.25}]}`
	server.ask(recorded.AdminKey, "POST /v1/datasets/school/responses", batch)
	stored := server.ask(recorded.AdminKey, "GET /v1/datasets/school/students/later/responses", "")
	if !bytes.Contains(stored, []byte("0.25")) {
		sh.t.Errorf("a new response came back as %s", stored)
	}
}

func (sh shell) wantAnswers(want map[string]any, ask func(string) []byte) {
	sh.t.Helper()
	if len(want) == 0 {
		sh.t.Fatal("nothing was recorded")
	}
	for question, then := range want {
		var now any
		sh.check(json.Unmarshal(ask(question), &now))
		if err := stillHolds(then, now); err != nil {
			sh.t.Errorf("%s: %v (see Releasing in docs/install.md)", question, err)
		}
	}
}

// stillHolds compares two JSON values. It allows new fields, other warnings, and the last digits that differ between
// processors.
func stillHolds(then, now any) error {
	switch then := then.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range then {
			if err := stillHolds(value, fields[name]); err != nil && name != "warnings" {
				return fmt.Errorf(".%s%w", name, err)
			}
		}
		return nil
	case []any:
		items, _ := now.([]any)
		if len(items) != len(then) {
			return fmt.Errorf(" had %d items and has %d", len(then), len(items))
		}
		for i, item := range then {
			if err := stillHolds(item, items[i]); err != nil {
				return fmt.Errorf("[%d]%w", i, err)
			}
		}
		return nil
	case float64:
		if number, ok := now.(float64); ok && math.Abs(number-then) < 1e-4 {
			return nil
		}
	}
	if then != now {
		return fmt.Errorf(" was %v and is %v", then, now)
	}
	return nil
}

func hostWithEveryPlugin(t *testing.T) string {
	plugins, _ := filepath.Glob("../../../plugins/*/main.go") // The pattern is valid.
	for i, path := range plugins {
		plugins[i] = filepath.Base(filepath.Dir(path))
	}
	return plugintest.Host(t, plugins...)
}
