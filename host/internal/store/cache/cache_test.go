package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestCachesThatShareAFileAgree(t *testing.T) {
	path, keys := filepath.Join(t.TempDir(), "new", "text.db"), [][]byte{[]byte("key")}
	added, interned := make([][]byte, 4), make([][]byte, 4)
	var group sync.WaitGroup
	for i := range added {
		group.Go(func() {
			cache := New(path)
			added[i] = []byte{byte(i)}
			_, err := cache.Get("values", keys)
			if err == nil {
				err = cache.Add("values", keys, added[i:i+1])
			}
			if err == nil {
				interned[i], err = cache.Intern("probes", []byte{byte(i)}, func(earlier []byte) bool {
					return int(earlier[0])%2 == i%2
				})
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	got, err := New(path).Get("values", append(keys, []byte("other")))
	if err != nil || got[1] != nil || !bytes.Equal(bytes.Join(added, nil), bytes.Repeat(got[0], len(added))) {
		t.Errorf("added %v, then got %v, %v", added, got, err)
	}
	if !bytes.Equal(interned[0], interned[2]) || !bytes.Equal(interned[1], interned[3]) ||
		bytes.Equal(interned[0], interned[1]) {
		t.Errorf("interned %v", interned)
	}
}

func TestDamagedCache(t *testing.T) {
	path, keys := filepath.Join(t.TempDir(), "text.db"), [][]byte{[]byte("key")}
	if err := New(path).Add("values", keys, [][]byte{[]byte("a vector")}); err != nil {
		t.Fatal(err)
	}
	whole, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	get := func(content []byte) ([][]byte, error) {
		path := filepath.Join(t.TempDir(), "text.db")
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		return New(path).Get("values", keys)
	}
	if got, err := get(bytes.ReplaceAll(whole, []byte("a vector"), []byte("a sector"))); err != nil || got[0] != nil {
		t.Errorf("a changed value gave %q, %v", got, err)
	}
	for _, content := range [][]byte{[]byte("not a cache"), whole[:2*os.Getpagesize()]} {
		if _, err := get(content); err == nil || !strings.Contains(err.Error(), "delete it") {
			t.Errorf("%d bytes gave %v", len(content), err)
		}
	}
}
