package store

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, dir string) *Store {
	t.Helper()
	s := must(Open(dir))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func update(t *testing.T, s *Store, change func(*bolt.Tx) error) {
	t.Helper()
	if err := s.db.Update(change); err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got %v, want an error with %q", err, part)
	}
}

func fileOf(s *Store, version Version) []byte {
	return must(s.ModelFile(version.Name, version.Number))
}

func TestOnlyAChangedFileMakesAVersion(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	small, large := []byte("small"), bytes.Repeat([]byte("0123456"), chunkSize/2)
	for i, step := range []struct {
		file []byte
		want int
	}{{small, 1}, {small, 1}, {large, 2}, {small, 3}, {large, 4}, {large, 4}} {
		if got := must(s.AddVersion(Operator, Version{Name: "maths", Source: Loaded}, step.file)).Number; got != step.want {
			t.Errorf("step %d made version %d, want %d", i, got, step.want)
		}
	}
	must(s.AddVersion(Operator, Version{Name: "art", Source: Loaded}, small))
	_ = s.Close()

	s = open(t, dir)
	versions := must(s.AllVersions())
	if len(versions) != 5 || versions[0].Name != "art" || versions[0].Number != 1 || !versions[4].Current {
		t.Fatalf("after a restart the models are %+v", versions)
	}
	if !bytes.Equal(fileOf(s, versions[4]), large) {
		t.Error("a file of several chunks came back changed")
	}
}

func TestDamageIsFoundAndLoadingAgainRepairsIt(t *testing.T) {
	s := open(t, t.TempDir())
	version := must(s.AddVersion(Operator, Version{Name: "maths", Source: Loaded}, []byte("file")))
	update(t, s, func(tx *bolt.Tx) error {
		return tx.Bucket(blobsBucket).Bucket([]byte(version.Blob)).Put(numberKey(0), []byte("fale"))
	})
	_, err := s.ModelFile(version.Name, version.Number)
	wantError(t, err, "damaged")
	if again := must(s.AddVersion(Operator, Version{Name: "maths", Source: Loaded}, []byte("file"))); again.Number != 1 || string(fileOf(s, again)) != "file" {
		t.Errorf("loading again gave %+v", again)
	}
}

func TestANewerStoreIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	update(t, s, func(tx *bolt.Tx) error { return tx.Bucket(metaBucket).Put(formatKey, []byte("99")) })
	_ = s.Close()
	before := must(os.ReadFile(filepath.Join(dir, fileName)))
	_, err := Open(dir)
	wantError(t, err, "format 99")
	if !bytes.Equal(before, must(os.ReadFile(filepath.Join(dir, fileName)))) {
		t.Error("the file changed")
	}
}

func TestOneProcessOwnsAStore(t *testing.T) {
	dir := t.TempDir()
	open(t, dir)
	_, err := Open(dir)
	wantError(t, err, "in use")
}
