package conformance_test

import (
	"os"
	"path/filepath"
	"testing"

	"cogdiag/internal/plugintest"
	"cogdiag/sdk/client"
	"cogdiag/sdk/conformance"
)

func TestEveryBundledPluginConforms(t *testing.T) {
	mains, err := filepath.Glob("../../plugins/*/main.go")
	if err != nil || len(mains) == 0 {
		t.Fatalf("found no plugins: %v", err)
	}
	for _, main := range mains {
		name := filepath.Base(filepath.Dir(main))
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(plugintest.Dir(t, name), "cogdiag-plugin-"+name)
			command := client.Command{Path: path, Env: os.Environ()}
			err := conformance.Run(t.Context(), command, nil, func(result conformance.Result) {
				if result.Err != nil {
					t.Errorf("%s: %s: %v", result.Model, result.Check, result.Err)
				}
			})
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}
