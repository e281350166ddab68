package supervisor

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/sdk/client"
)

// stamp changes whenever a file does.
type stamp struct {
	Size     int64       `json:"size"`
	Modified int64       `json:"modified"`
	Mode     fs.FileMode `json:"mode"`
}

func stampOf(path string) (stamp, error) {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}, err
	}
	return stamp{Size: info.Size(), Modified: info.ModTime().UnixNano(), Mode: info.Mode()}, nil
}

func digestOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// record is what one start of an executable showed. A failure is kept too, so that a plugin which hangs does not
// delay every command.
type record struct {
	Stamp  stamp          `json:"stamp"`
	SHA256 string         `json:"sha256,omitempty"`
	Models []client.Model `json:"models,omitempty"`
	Fault  string         `json:"fault,omitempty"`
	Failed time.Time      `json:"-"`
}

func (r *record) failedBefore(moment time.Time) bool { return r.Fault != "" && r.Failed.Before(moment) }

// cache keeps records by path in one file. Whatever is lost from it costs one more start of a plugin.
type cache struct {
	path string // Empty if the user has no cache folder.
	mu   sync.Mutex
}

func newCache() *cache {
	dir, err := os.UserCacheDir()
	if err != nil {
		return &cache{}
	}
	// A release drops the capabilities that it does not know, so its records are of no use to one that knows more.
	known := crc32.ChecksumIEEE(fmt.Appendf(nil, "%+v", client.Model{}))
	name := fmt.Sprintf("plugins-%d-%08x.json", client.ProtocolVersion, known)
	return &cache{path: filepath.Join(dir, "cogdiag", name)}
}

func (c *cache) read() map[string]record {
	var records map[string]record
	data, err := os.ReadFile(c.path)
	if err != nil || json.Unmarshal(data, &records) != nil || records == nil {
		return map[string]record{}
	}
	return records
}

// put also drops the records of executables that have changed or gone.
func (c *cache) put(path string, latest record) error {
	if c.path == "" {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	records := c.read()
	records[path] = latest
	maps.DeleteFunc(records, func(path string, r record) bool {
		current, err := stampOf(path)
		return err != nil || current != r.Stamp
	})
	if err := os.MkdirAll(filepath.Dir(c.path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(c.path), "plugins-*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(records), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), c.path)
}
