package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func load(t *testing.T, content string) (*Config, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.toml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestProfileAsWindowsSavesIt(t *testing.T) {
	c, err := load(t, "\ufefftext_profile = 'a'\r\n"+
		"[profiles.a]\r\nbatch = 8\r\nkey_env = 'A_KEY'\r\nrefined = 'edits.csv'\r\n")
	if err != nil {
		t.Fatal(err)
	}
	p, _ := c.Profile(c.Default())
	besideConfig := filepath.Join(filepath.Dir(c.Path), "edits.csv")
	if p.Name != "a" || len(p.Settings) != 1 || p.Settings["batch"] != "8" || p.Refined != besideConfig {
		t.Errorf("%+v", p)
	}
	if _, err := p.Key(); err == nil || !strings.Contains(err.Error(), "A_KEY is not set") {
		t.Errorf("no variable gave %v", err)
	}
	t.Setenv("A_KEY", "secret\n")
	if key, err := p.Key(); key != "secret" || err != nil {
		t.Errorf("key %q, %v", key, err)
	}
}

func TestOnlyTheUsualFileMayBeMissing(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv(Variable, "")
	if c, err := Load(""); err != nil || c.Default() != Builtin {
		t.Errorf("%+v, %v", c, err)
	}
	t.Setenv(Variable, filepath.Join(t.TempDir(), "absent.toml"))
	if _, err := Load(""); err == nil {
		t.Error("a named file was missing, with no error")
	}
}

func TestMistakes(t *testing.T) {
	for content, want := range map[string]string{
		"text_profile = local":                       "line 1",
		"text_profile = 'b'\n[profiles.a]":           "name one of: builtin, a",
		"[profile.a]":                                "[profiles.NAME]",
		"[profiles.builtin]":                         "other than builtin",
		"[profiles.a]\ntext_profile = 'a'":           "move it above",
		"[profiles.a]\napi_key = 'sk-secret'":        "key_env",
		"[profiles.a]\nkey_env = 'sk-secret'":        "not the key itself",
		"[profiles.a]\nkey_env = secret":             "line 2",
		"[profiles.a]\nmodel = ['m']":                "must be a string",
		"[profiles.a]\nconcurrency = 0":              "from 1 to 64",
		"[profiles.a]\nrefiner = 'b'":                "no [profiles.b]",
		"[profiles.a]\nexercise_prompt = 'Be brief'": "has a refiner",
		"[profiles.a]\nvectors = 'v'\nmodel = 'm'":   "remove the other lines",
	} {
		_, err := load(t, content)
		said := fmt.Sprint(err)
		if err == nil || !strings.Contains(said, want) || strings.Contains(said, "secret") ||
			strings.Contains(said, "\n") {
			t.Errorf("%q gave %v", content, err)
		}
	}
}
