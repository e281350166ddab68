package main

import (
	"os"
	"path/filepath"
	"testing"

	"cogdiag/sdk"
)

func TestOnlyAFileSettingIsReadFromDisk(t *testing.T) {
	path := filepath.Join(t.TempDir(), "weights")
	if err := os.WriteFile(path, []byte("\xff\xfea\x00=\x001\x00\n\x00"), 0o600); err != nil { // UTF-16
		t.Fatal(err)
	}
	declared := []sdk.Option{
		{Name: "weights", Kind: sdk.KindFile},
		{Name: "label", Kind: sdk.KindChoice, Choices: []string{path}},
	}
	settings, err := parseSettings(declared, []string{"weights=" + path, "label=" + path})
	if err != nil || settings["weights"] != "a=1\n" || settings["label"] != path {
		t.Errorf("got %q, %v", settings, err)
	}
	if _, err := parseSettings(declared, []string{"weights=" + path + "-missing"}); err == nil {
		t.Error("a missing file was accepted")
	}
}
