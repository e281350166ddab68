package auth_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/store"
)

func TestTheFirstKeyIsShownOnceAndStoredHashed(t *testing.T) {
	dir := t.TempDir()
	start := func() (*auth.Keyring, string) {
		kept, err := store.Open(dir)
		if err != nil {
			t.Fatal(err)
		}
		defer kept.Close()
		keys, made, err := auth.Stored(kept)
		if err != nil {
			t.Fatal(err)
		}
		return keys, made
	}
	first, key := start()
	second, again := start()
	if key == "" || again != "" {
		t.Fatalf("the starts showed %q and %q", key, again)
	}
	for _, keys := range []*auth.Keyring{first, second} {
		if !keys.Accepts(key) || keys.Accepts(key+"x") || keys.Accepts("") {
			t.Error("the key, and only the key, must be accepted")
		}
	}
	file, err := os.ReadFile(filepath.Join(dir, "cogdiag.db"))
	if err != nil || bytes.Contains(file, []byte(key)) {
		t.Errorf("the store has the key itself, or cannot be read: %v", err)
	}
}
