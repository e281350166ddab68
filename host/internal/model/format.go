package model

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// A model file is a prelude, a JSON manifest, the float32 values of the manifest's arrays in its order,
// and the SHA-256 of all that. Numbers are little-endian.
const (
	magic = "COGDIAG\x00"
	// formatVersion is the format that is written. Format 1 lacks the unanswered exercises, and is read as it stands.
	formatVersion = 2
	preludeSize   = len(magic) + 4 + 8 + 8
	valueSize     = 4
)

type prelude struct {
	Magic                  [len(magic)]byte
	Version                uint32
	FileSize, ManifestSize uint64
}

type manifest struct {
	Contents
	States []storedState `json:"states"`
}

// manifestOptions pass a plugin's own JSON through, and keep nil apart from empty.
var manifestOptions = json.JoinOptions(
	json.Deterministic(true), json.FormatNilSliceAsNull(true), json.FormatNilMapAsNull(true),
	jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true),
)

type storedState struct {
	Name   string         `json:"name"`
	JSON   jsontext.Value `json:"json,omitzero"`
	Arrays []storedArray  `json:"arrays,omitempty"`
}

type storedArray struct {
	Name string `json:"name"`
	Rows uint32 `json:"rows"`
	Cols uint32 `json:"cols"`
}

func (c *Contents) encode() ([]byte, error) {
	m := manifest{Contents: *c}
	var arrays [][]float32
	var values int
	for _, name := range slices.Sorted(maps.Keys(c.states)) {
		state := c.states[name]
		stored := storedState{Name: name}
		if len(state.JSON) > 0 {
			stored.JSON = jsontext.Value(state.JSON)
		}
		for _, name := range slices.Sorted(maps.Keys(state.Arrays)) {
			array := state.Arrays[name]
			if len(array.Data) != array.Rows*array.Cols {
				array = array.Clone() // It is a view of a larger matrix.
			}
			if slices.ContainsFunc(array.Data, isNaN) {
				return nil, fmt.Errorf("array %q has a value that is not a number", name)
			}
			stored.Arrays = append(stored.Arrays, storedArray{name, uint32(array.Rows), uint32(array.Cols)})
			arrays = append(arrays, array.Data)
			values += len(array.Data)
		}
		m.States = append(m.States, stored)
	}
	described, err := json.Marshal(m, manifestOptions)
	if err != nil {
		return nil, err
	}
	size := preludeSize + len(described) + 4*values + sha256.Size
	file, err := binary.Append(make([]byte, 0, size), binary.LittleEndian,
		prelude{[len(magic)]byte([]byte(magic)), formatVersion, uint64(size), uint64(len(described))})
	if err != nil {
		return nil, err
	}
	file = append(file, described...)
	for _, array := range arrays {
		file, _ = binary.Append(file, binary.LittleEndian, array) // fails only for other types
	}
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
		return nil, message.Invalid("", "model_file_truncated",
			"the model file is truncated: it has {size} of {whole} bytes; copy it again, or train again",
			len(file), p.FileSize)
	}
	body, sum := file[:len(file)-sha256.Size], file[len(file)-sha256.Size:]
	var m manifest
	err = kernel.Together(func() error {
		if sha256.Sum256(body) != [sha256.Size]byte(sum) {
			return corruptFile("its checksum does not match")
		}
		return nil
	}, func() error { return m.read(body[preludeSize:], p.ManifestSize) })
	if err != nil {
		return nil, err
	}
	return &Model{Card: m.Card, contents: &m.Contents, encoded: file}, nil
}

// read takes a manifest of the given size, followed by its values.
func (m *manifest) read(body []byte, size uint64) error {
	switch {
	case size > uint64(len(body)):
		return corruptFile("its manifest runs past its end")
	case !fewObjects(body[:size]):
		return corruptFile("it lists more than any model has")
	}
	if err := json.Unmarshal(body[:size], m, manifestOptions); err != nil {
		return corruptFile(err)
	}
	if err := m.readStates(body[size:]); err != nil {
		return err
	}
	if err := m.verify(); err != nil {
		return corruptFile(err)
	}
	return nil
}

func readPrelude(file []byte) (p prelude, err error) {
	switch {
	case len(file) == 0:
		return p, message.Invalid("", "model_file_empty", "the model file is empty; copy it again, or train again")
	case !startsLikeModel(file):
		return p, message.Invalid("", "not_a_model_file",
			"this is not a cogdiag model; give a file that training wrote")
	case len(file) < preludeSize+sha256.Size:
		return p, message.Invalid("", "model_file_too_short",
			"the model file is truncated: it has only {size} bytes; copy it again, or train again", len(file))
	}
	if _, err := binary.Decode(file, binary.LittleEndian, &p); err != nil {
		return p, err
	}
	if p.Version < 1 || p.Version > formatVersion {
		return p, message.Invalid("", "model_format_unknown",
			"the model file has format {format}, and this cogdiag reads formats up to {newest}; "+
				"upgrade cogdiag, or train again",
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
		state := sdk.State{JSON: []byte(stored.JSON), Arrays: make(map[string]tensor.Matrix, len(stored.Arrays))}
		for _, shape := range stored.Arrays {
			cells := uint64(shape.Rows) * uint64(shape.Cols)
			if cells > uint64(len(values)/valueSize) || max(shape.Rows, shape.Cols) > dataset.MaxResponses {
				return corruptFile(fmt.Sprintf("array %q runs past its end", shape.Name))
			}
			array := tensor.New(int(shape.Rows), int(shape.Cols))
			for i := range array.Data {
				array.Data[i] = math.Float32frombits(binary.LittleEndian.Uint32(values[valueSize*i:]))
				if isNaN(array.Data[i]) {
					return corruptFile(fmt.Sprintf("array %q has a value that is not a number", shape.Name))
				}
			}
			state.Arrays[shape.Name] = array
			values = values[valueSize*len(array.Data):]
		}
		m.states[stored.Name] = state
	}
	return nil
}

func corruptFile(cause any) error {
	return message.Invalid("", "model_file_corrupt",
		"the model file is corrupt: {cause}; copy it again, or train again", cause)
}
