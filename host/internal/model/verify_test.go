package model_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/host/internal/dataset"
	. "cogdiag/host/internal/model"
	"cogdiag/host/internal/simulate"
	"cogdiag/host/internal/supervisor"
	"cogdiag/host/internal/text"
	"cogdiag/host/internal/train"
	"cogdiag/internal/plugintest"
)

// forge returns file with another manifest and a checksum to match.
func forge(file, manifest []byte) []byte {
	p := must(ReadPrelude(file))
	values := file[PreludeSize+int(p.ManifestSize) : len(file)-sha256.Size]
	p.ManifestSize, p.FileSize = uint64(len(manifest)), uint64(PreludeSize+len(manifest)+len(values)+sha256.Size)
	forged := slices.Concat(must(binary.Append(nil, binary.LittleEndian, p)), manifest, values)
	sum := sha256.Sum256(forged)
	return append(forged, sum[:]...)
}

// spoil gives each value of a JSON tree wrong contents in turn, and calls try.
// In a list of the bank it visits only the first.
func spoil(path string, value any, set func(any), try func(path string)) {
	var wrong []any
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			spoil(path+"."+key, value[key], func(v any) { value[key] = v }, try)
		}
		wrong = []any{nil}
	case []any:
		for i := range value {
			if i == 0 || path == ".states" || i%8 == 0 && strings.HasSuffix(path, ".arrays") {
				spoil(fmt.Sprintf("%s[%d]", path, i), value[i], func(v any) { value[i] = v }, try)
			}
		}
		wrong = []any{nil, value[min(1, len(value)):], slices.Concat(value, value)}
	case string:
		wrong = []any{"", "2000000000", strings.Repeat("4096,", 5000) + "1"}
	default:
		wrong = []any{0, 4_000_000_000}
	}
	for _, v := range wrong {
		set(v)
		try(path)
	}
	set(value)
}

func TestAForgedFileIsRefusedOrWorks(t *testing.T) {
	plugins := supervisor.New(supervisor.Config{Dirs: []string{plugintest.Dir(t, "simplecd", "embedder")}})
	t.Cleanup(plugins.Close)
	rt := Runtime{Plugins: plugins, Text: text.NewSource(plugins)}
	data, _ := simulate.Generate(simulate.Config{
		Students: 20, Exercises: text.MinWorded, Concepts: 3, Answers: text.MinWorded, MaxTags: 2,
	})
	data.Concepts[0].Parent = data.Concepts[1].ID
	data = with(data, func(b *dataset.Builder) {
		planned := dataset.Exercise{ID: "planned", Concepts: []string{"later"}, Text: "an exercise with no answer"}
		check(b.AddExercise(planned))
	})
	settings := map[string]string{"steps": "1", "width": "4", "rank": "2", "text_components": "2"}
	file := must(train.Run(t.Context(), rt, data, train.Spec{Model: "simplecd", Settings: settings})).Encode()
	var manifest map[string]any
	check(json.NewDecoder(bytes.NewReader(file[PreludeSize:])).Decode(&manifest))
	manifest["card"] = map[string]any{"model": "simplecd", "settings": manifest["card"].(map[string]any)["settings"]}
	// A student with one known exercise and one new one takes every path through the model.
	var builder dataset.Builder
	check(builder.AddExercise(dataset.Exercise{ID: "new", Concepts: []string{"new"}, Text: "a new exercise"}))
	check(builder.AddResponse(dataset.Response{Student: "s", Exercise: "new", Score: 1}))
	check(builder.AddResponse(dataset.Response{Student: "s", Exercise: data.Exercises[1].ID, Score: 0}))
	student := must(builder.Build())

	refused, tried := 0, 0
	spoil("", manifest, func(any) {}, func(path string) {
		defer func() {
			if fault := recover(); fault != nil {
				t.Errorf("a wrong %s panics: %v", path, fault)
			}
		}()
		var snapshot *Snapshot
		m, err := Decode(forge(file, must(json.Marshal(manifest))))
		if err == nil {
			snapshot, err = m.Open(t.Context(), rt)
		}
		if err == nil {
			_, err = diagnose(t, snapshot, student, Filter{})
		}
		if tried++; err != nil {
			refused++
		} else if strings.HasPrefix(path, ".bank.concepts[0].id") || path == ".bank.exercises" {
			t.Errorf("a wrong %s is taken", path)
		}
	})
	if refused == tried || refused < tried/2 {
		t.Errorf("%d of %d forged files were refused", refused, tried)
	}

	crowded := `{"bank":{"exercises":[` + strings.Repeat("{},", 4*dataset.MaxExercises) + `{}]}}`
	_, err := Decode(forge(file, []byte(crowded)))
	wantError(t, err, "more than any model has")
}
