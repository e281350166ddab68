package private

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAReadableFileIsReplacedByAPrivateOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report.html")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Chmod(path, 0o644)); err != nil {
		t.Fatal(err)
	}
	if err := WriteFile(path, []byte("new")); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || info.Size() != 3 {
		t.Errorf("got %v, %v", info, err)
	}
}
