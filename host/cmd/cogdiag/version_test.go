package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryFileHasTheSameVersion(t *testing.T) {
	for path, want := range map[string]string{
		"sdk/python/pyproject.toml":                     "\nversion = \"" + version + "\"\n",
		"CHANGELOG.md":                                  "\n## " + version + " ",
		"docs/install.md":                               "cogdiag-" + version + "-",
		"deploy/postgres/compose.yaml":                  ":-cogdiag:" + version + "}",
		"deploy/postgres/kubernetes/kustomization.yaml": `newTag: "` + version + `"`,
		"deploy/kubernetes/Dockerfile":                  "\nFROM cogdiag:" + version + "\n",
	} {
		content, err := os.ReadFile(filepath.Join("../../..", path))
		if err != nil || !strings.Contains(string(content), want) {
			t.Errorf("%s lacks %q (%v)", path, want, err)
		}
	}
}
