package model

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2/maybe"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/private"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// A model file is a prelude, a JSON manifest, the float32 values of the manifest's arrays in its order,
// and the SHA-256 of all that. Numbers are little-endian.
const (
	magic         = "COGDIAG\x00"
	formatVersion = 1
	preludeSize   = len(magic) + 4 + 8 + 8
	valueSize     = 4
)

type prelude struct {
	Magic                  [len(magic)]byte
	Version                uint32
	FileSize, ManifestSize uint64
}

type manifest struct {
	contents
	States []storedState `json:"states"`
}

type storedState struct {
	Name   string          `json:"name"`
	JSON   json.RawMessage `json:"json,omitempty"`
	Arrays []storedArray   `json:"arrays,omitempty"`
}

type storedArray struct {
	Name string `json:"name"`
	Rows uint32 `json:"rows"`
	Cols uint32 `json:"cols"`
}

func (c *contents) encode() ([]byte, error) {
	m := manifest{contents: *c}
	var values []byte
	for _, name := range slices.Sorted(maps.Keys(c.states)) {
		state := c.states[name]
		stored := storedState{Name: name, JSON: state.JSON}
		for _, name := range slices.Sorted(maps.Keys(state.Arrays)) {
			array := state.Arrays[name].Clone()
			if slices.ContainsFunc(array.Data, isNaN) {
				return nil, fmt.Errorf("array %q has a value that is not a number", name)
			}
			stored.Arrays = append(stored.Arrays, storedArray{name, uint32(array.Rows), uint32(array.Cols)})
			values, _ = binary.Append(values, binary.LittleEndian, array.Data) // fails only for other types
		}
		m.States = append(m.States, stored)
	}
	described, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	size := preludeSize + len(described) + len(values) + sha256.Size
	file, err := binary.Append(make([]byte, 0, size), binary.LittleEndian,
		prelude{[len(magic)]byte([]byte(magic)), formatVersion, uint64(size), uint64(len(described))})
	if err != nil {
		return nil, err
	}
	file = append(append(file, described...), values...)
	sum := sha256.Sum256(file)
	return append(file, sum[:]...), nil
}

func isNaN(value float32) bool { return math.IsNaN(float64(value)) }

// Decode reads a model's file, and keeps it. Any fault in the file is an [sdk.CodeInvalid] error.
func Decode(file []byte) (*Model, error) {
	p, err := readPrelude(file)
	switch {
	case err != nil:
		return nil, err
	case uint64(len(file)) < p.FileSize:
		return nil, badFile("is truncated: it has %d of %d bytes", len(file), p.FileSize)
	}
	body, sum := file[:len(file)-sha256.Size], file[len(file)-sha256.Size:]
	if sha256.Sum256(body) != [sha256.Size]byte(sum) || p.ManifestSize > uint64(len(body)-preludeSize) {
		return nil, badFile("is corrupt: its checksum does not match")
	}
	body = body[preludeSize:]
	if !fewObjects(body[:p.ManifestSize]) {
		return nil, badFile("is corrupt: it lists more than any model has")
	}
	var m manifest
	if err := json.Unmarshal(body[:p.ManifestSize], &m); err != nil {
		return nil, badFile("is corrupt: %v", err)
	}
	if err := m.readStates(body[p.ManifestSize:]); err != nil {
		return nil, err
	}
	if err := m.check(); err != nil {
		return nil, badFile("is corrupt: %v", err)
	}
	return &Model{contents: m.contents, encoded: file}, nil
}

func readPrelude(file []byte) (p prelude, err error) {
	switch {
	case len(file) == 0:
		return p, badFile("is empty")
	case !startsLikeModel(file):
		return p, sdk.Invalid("", "this is not a cogdiag model; give a file that cogdiag train wrote")
	case len(file) < preludeSize+sha256.Size:
		return p, badFile("is truncated: it has only %d bytes", len(file))
	}
	if _, err := binary.Decode(file, binary.LittleEndian, &p); err != nil {
		return p, err
	}
	if p.Version != formatVersion {
		return p, sdk.Invalid("", "the model file has format %d, and this cogdiag reads format %d; upgrade cogdiag, or train again",
			p.Version, formatVersion)
	}
	return p, nil
}

func startsLikeModel(file []byte) bool {
	return bytes.HasPrefix([]byte(magic), file[:min(len(file), len(magic))])
}

func (m *manifest) readStates(values []byte) error {
	m.states = make(map[string]sdk.State, len(m.States))
	for _, stored := range m.States {
		state := sdk.State{JSON: stored.JSON, Arrays: make(map[string]tensor.Matrix, len(stored.Arrays))}
		for _, shape := range stored.Arrays {
			if uint64(shape.Rows)*uint64(shape.Cols) > uint64(len(values)/valueSize) || max(shape.Rows, shape.Cols) > dataset.MaxResponses {
				return badFile("is corrupt: array %q runs past its end", shape.Name)
			}
			array := tensor.New(int(shape.Rows), int(shape.Cols))
			if _, err := binary.Decode(values, binary.LittleEndian, array.Data); err != nil {
				return err
			}
			if slices.ContainsFunc(array.Data, isNaN) {
				return badFile("is corrupt: array %q has a value that is not a number", shape.Name)
			}
			state.Arrays[shape.Name], values = array, values[valueSize*len(array.Data):]
		}
		m.states[stored.Name] = state
	}
	return nil
}

func badFile(format string, args ...any) error {
	return sdk.Invalid("", "the model file %s; copy it again, or train again", fmt.Sprintf(format, args...))
}

// Load reads the model at path.
func Load(path string) (*Model, error) {
	file, err := readModelFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w; give a file that cogdiag train wrote", err)
	}
	m, err := Decode(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// readModelFile returns a model's whole file, and only the start of any other, which may be of any size.
func readModelFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, int64(len(magic))))
	if err != nil || !startsLikeModel(start) {
		return start, err
	}
	return io.ReadAll(io.MultiReader(bytes.NewReader(start), file))
}

// Save writes the model to path, whole or not at all. It replaces only what [CheckDestination] allows.
func (m *Model) Save(path string) error {
	if err := CheckDestination(path); err != nil {
		return err
	}
	write := private.WriteFile
	if !m.Card.HoldsStudents {
		write = func(path string, content []byte) error { return maybe.WriteFile(path, content, 0o644) }
	}
	if err := write(path, m.encoded); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

// CheckDestination refuses a path whose folder is missing, or where something other than a model would be lost.
func CheckDestination(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return fmt.Errorf("%s: there is no folder %s; create it first", path, filepath.Dir(path))
		}
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a file; name the model file to write", path)
	}
	existing, err := readModelFile(path)
	if err == nil && !startsLikeModel(existing) {
		return fmt.Errorf("%s exists and is not a model; choose another name, or remove it", path)
	}
	return err
}
