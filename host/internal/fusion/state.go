package fusion

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/host/internal/factor"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
	"cogdiag/sdk/nn"
)

// model is everything that training leaves.
type model struct {
	*network
	factors *factor.Model
	frozen  frozen
	params  []sdk.Param
	// students holds the keys of the response matrix's columns, where its rows are the features.
	students []string
	// nextShare scales the network's weight in the prediction of a next answer.
	nextShare float32
}

// layout is the JSON part of a state.
type layout struct {
	Params   []paramLayout `json:"params"`
	Students []string      `json:"students,omitempty"`
	// NextShare is left out where it is 1.
	NextShare *float32 `json:"next_share,omitempty"`
}

type paramLayout struct {
	Name string   `json:"name"`
	Axis sdk.Axis `json:"axis,omitempty"`
}

func paramArray(name string) string { return "interaction." + name }

func frozenArray(k kind, depth int) string { return fmt.Sprintf("frozen.%s.%d", k, depth) }

// arrays returns all but the factors by name, without copying.
func (m *model) arrays() map[string]kernel.Matrix {
	arrays := map[string]kernel.Matrix{}
	for i, v := range m.vars {
		arrays[m.names[i]] = v.Value
	}
	for depth, state := range m.frozen {
		for _, k := range []kind{exercise, concept} {
			arrays[frozenArray(k, depth)] = state[k]
		}
	}
	for _, param := range m.params {
		arrays[paramArray(param.Name)] = param.Value
	}
	return arrays
}

func (m *model) state() (sdk.State, error) {
	arrays, described := m.arrays(), layout{Students: m.students}
	if m.nextShare != 1 {
		described.NextShare = &m.nextShare
	}
	m.factors.Store(arrays)
	for _, param := range m.params {
		described.Params = append(described.Params, paramLayout{param.Name, param.Axis})
	}
	text, err := json.Marshal(described)
	return sdk.State{Arrays: arrays, JSON: text}, err
}

func loadModel(stored *sdk.EstimatorModel) (*model, error) {
	var described layout
	if err := json.Unmarshal(stored.State.JSON, &described); err != nil {
		return nil, fmt.Errorf("reading the model's layout: %w", err)
	}
	a, err := newArchitecture(stored.Options, &stored.Bank)
	if err != nil {
		return nil, err
	}
	known, arrays := sizes(len(described.Students), &stored.Bank), factor.Arrays{Stored: stored.State.Arrays}
	m := &model{frozen: make(frozen, a.layers+1), students: described.Students, nextShare: 1}
	if described.NextShare != nil {
		m.nextShare = *described.NextShare
	}
	m.network = newNetwork(a, known, func(s shape) *nn.Var { return nn.Constant(arrays.Get(s.name, s.rows, s.cols)) })
	for depth := range m.frozen {
		for _, k := range []kind{exercise, concept} {
			m.frozen[depth][k] = arrays.Get(frozenArray(k, depth), known[k], a.width)
		}
	}
	for _, param := range described.Params {
		value := stored.State.Arrays[paramArray(param.Name)]
		m.params = append(m.params, sdk.Param{Name: param.Name, Axis: param.Axis, Value: value})
	}
	if arrays.Err != nil {
		return nil, arrays.Err
	}
	m.factors, err = factor.Load(stored)
	return m, err
}

// digest identifies a model that has not been stored, for the plugin's cache.
func (m *model) digest() string {
	arrays, sum := m.arrays(), sha256.New()
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		_ = binary.Write(sum, binary.LittleEndian, arrays[name].Data) // a hash never fails
	}
	return hex.EncodeToString(sum.Sum(nil))
}
