package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/internal/plugintest"
)

func TestAStoreOfFormatOneGoesOnWithTheTerm(t *testing.T) {
	const school = "/v1/datasets/school"
	sh := shell{t, plugintest.Host(t, "simplecd"), t.TempDir()}
	sh.check(os.CopyFS(sh.dir, os.DirFS(filepath.Join(releases, "0.1.0-times"))))
	var recorded struct {
		Key string `json:"admin_key"`
	}
	sh.check(json.Unmarshal(sh.read(recordingFile), &recorded))
	sh.run("restore " + backupFile)
	server := sh.start("", "--dataset gone=student")
	defer server.kill()

	receipt := server.ask(recorded.Key, "POST "+school+"/responses", `{"responses": [
		{"student": " padded ", "exercise": "e1", "score": 0, "time": "2026-10-02T10:00:00+02:00"},
		{"student": "twice", "exercise": "e2", "score": 0.5, "time": "2026-09-15"}]}`)
	for _, c := range []struct {
		answer []byte
		want   string
	}{
		{receipt, `"added":1,"corrected":1`},
		{server.getter(recorded.Key)(school + "/students/twice/diagnosis"), `"verdict":"`},
		{server.getter(recorded.Key)("/v1/keys"), `"deleted_datasets":["gone"]`},
		{sh.run("diagnose factors.model student --format json"), `"verdict":"`},
	} {
		if !bytes.Contains(c.answer, []byte(c.want)) {
			t.Errorf("%s lacks %s", c.answer, c.want)
		}
	}
	if datasets := server.getter(recorded.Key)("/v1/datasets"); bytes.Contains(datasets, []byte("gone")) {
		t.Errorf("a deleted dataset has come back: %s", datasets)
	}
}
