package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cogdiag/host/internal/config"
)

func TestASlipInTheTableOfLTIIsNamed(t *testing.T) {
	const good = "console_url = 'https://school.example/console/'\n"
	for table, want := range map[string]string{
		"":                                       "console_url",
		"console_url = 'https://school.example'": "ends in /console/",
		"console_url = 'http://school.example/console/'": "https",
		good + "session_hours = -1":                      "session_hours",
		good + "issuer = 'https://moodle.example'":       "registered on the running server",
	} {
		path := filepath.Join(t.TempDir(), "config.toml")
		if err := os.WriteFile(path, []byte("[lti]\n"+table), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := config.Load(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", table, err, want)
		}
	}
}
