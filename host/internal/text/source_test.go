package text

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/simulate"
	"cogdiag/host/internal/supervisor"
	"cogdiag/internal/plugintest"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

func newSource(tb testing.TB) *Source {
	tb.Helper()
	plugins := supervisor.New(supervisor.Config{Dirs: []string{plugintest.Dir(tb, "embedder")}})
	tb.Cleanup(func() { plugins.Close() })
	source := NewSource(plugins)
	tb.Cleanup(source.Close)
	return source
}

func bank(exercises int) Items {
	data, _ := simulate.Generate(simulate.Config{Students: 1, Exercises: exercises, Concepts: 16})
	return Items{Exercises: data.Exercises, Concepts: data.Concepts}
}

func fit(tb testing.TB, source *Source, items Items, components int) (*Basis, Features) {
	tb.Helper()
	basis, features, err := source.Fit(tb.Context(), Request{Items: items}, components)
	if err != nil {
		tb.Fatal(err)
	}
	return basis, features
}

func TestStoredBasisGivesTheTrainingFeatures(t *testing.T) {
	source := newSource(t)
	for _, test := range []struct{ exercises, components, width int }{
		{200, 64, 64},
		{maxSample + 500, 8, 8},
		{10, 4096, 2048},
	} {
		items := bank(test.exercises)
		basis, features := fit(t, source, items, test.components)
		all := tensor.Stack(features.Exercises, features.Concepts)
		deviation := math.Sqrt(sumOfSquares(all) / float64(len(all.Data)))
		if all.Rows != test.exercises+16 || all.Cols != test.width || math.Abs(deviation-0.5) > 0.01 {
			t.Fatalf("%+v: %d x %d with deviation %v", test, all.Rows, all.Cols, deviation)
		}
		loaded, err := LoadBasis(basis.State())
		if err != nil {
			t.Fatal(err)
		}
		names := map[string]string{}
		for _, concept := range items.Concepts {
			names[concept.ID] = concept.Name
		}
		for exercise := range 10 {
			one := Items{Exercises: items.Exercises[exercise : exercise+1], Names: names}
			alone, err := source.Features(t.Context(), loaded, one)
			if err != nil {
				t.Fatal(err)
			}
			for j, value := range alone.Exercises.Row(0) {
				if math.Abs(float64(value-all.At(exercise, j))) > 1e-5 {
					t.Fatalf("%+v: feature %d of exercise %d is %v alone and %v in training",
						test, j, exercise, value, all.At(exercise, j))
				}
			}
		}
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	source, items := newSource(t), bank(500)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	firstBasis, first := fit(t, source, items, 64)
	runtime.GOMAXPROCS(4)
	basis, features := fit(t, source, items, 64)
	if !reflect.DeepEqual(basis, firstBasis) || !reflect.DeepEqual(features, first) {
		t.Error("1 and 4 threads differ")
	}
}

func TestTooLittleText(t *testing.T) {
	var alike Items
	for range 100 {
		alike.Exercises = append(alike.Exercises, dataset.Exercise{Text: "See the sheet"})
	}
	source, neverOpened := newSource(t), NewSource(nil)
	for name, test := range map[string]struct {
		source     *Source
		items      Items
		components int
	}{
		"63 exercises":             {neverOpened, bank(63), 64},
		"no components":            {neverOpened, bank(100), 0},
		"no text":                  {neverOpened, Items{Exercises: make([]dataset.Exercise, 100)}, 4096},
		"63 exercises, many asked": {source, bank(63), 100},
		"all alike":                {source, alike, 64},
	} {
		basis, features := fit(t, test.source, test.items, test.components)
		if basis != nil || !features.Exercises.Empty() {
			t.Errorf("%s gave features", name)
		}
	}
}

func TestAnotherEmbedderOrADamagedBasisIsRefused(t *testing.T) {
	source, items := newSource(t), bank(64)
	basis, _ := fit(t, source, items, 4)
	state := basis.State()
	state.JSON = bytes.Replace(state.JSON, []byte("builtin/"), []byte("other/"), 1)
	other, err := LoadBasis(state)
	if err != nil {
		t.Fatal(err)
	}
	_, err = source.Features(t.Context(), other, items)
	if sdk.CodeOf(err) != sdk.CodeUnsupported || !strings.Contains(err.Error(), "other/") {
		t.Errorf("another embedder gave %v", err)
	}
	state.Arrays["axes"] = tensor.New(3, 4)
	if _, err := LoadBasis(state); sdk.CodeOf(err) != sdk.CodeInvalid {
		t.Errorf("a damaged basis gave %v", err)
	}
}

func BenchmarkFit(b *testing.B) {
	source := newSource(b)
	for _, exercises := range []int{1000, 8000} {
		b.Run(fmt.Sprintf("exercises=%d", exercises), func(b *testing.B) {
			items := bank(exercises)
			for b.Loop() {
				fit(b, source, items, 64)
			}
		})
	}
}
