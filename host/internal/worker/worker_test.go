package worker

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"reflect"
	"regexp"
	"syscall"
	"testing"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/evaluate"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/metrics"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/simulate"
	"cogdiag/host/internal/supervisor"
	"cogdiag/host/internal/text"
	"cogdiag/host/internal/train"
	"cogdiag/sdk"
)

func here() Here {
	plugins := supervisor.New(supervisor.Config{})
	return Here{model.Runtime{Plugins: plugins, Text: text.NewSource(plugins)}}
}

// unruly has two more models: one is killed, and one never ends.
type unruly struct{ Here }

func (u unruly) Train(ctx context.Context, data *dataset.Dataset, spec train.Spec) (*model.Model, error) {
	switch spec.Model {
	case "killed":
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	case "endless":
		spec.Progress(sdk.Progress{Stage: "started"})
		select {}
	}
	return u.Here.Train(ctx, data, spec)
}

func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] != "work" {
		m.Run()
	} else if err := Serve(context.Background(), unruly{here()}, os.Stdin, os.Stdout); err != nil {
		panic(err)
	}
}

var (
	child  = Child{Args: []string{"work"}, Logger: slog.New(slog.DiscardHandler)}
	noText = sdk.Options{"text_components": "0"}
)

func school() *dataset.Dataset {
	data, _ := simulate.Generate(simulate.Config{Students: 40, Exercises: 20, Concepts: 3, Answers: 12, MaxTags: 1})
	return data
}

func TestAChildTrainsTheSameModel(t *testing.T) {
	t.Parallel()
	reports := 0
	spec := train.Spec{Model: "factors", Seed: 3, Settings: noText, Progress: func(sdk.Progress) { reports++ }}
	got, err := child.Train(t.Context(), school(), spec)
	if err != nil || reports == 0 {
		t.Fatalf("got %v after %d reports", err, reports)
	}
	want, _ := here().Train(t.Context(), school(), spec)
	if got.Digest() != want.Digest() {
		t.Error("the models differ")
	}
}

func TestAChildMakesTheSameComparison(t *testing.T) {
	t.Parallel()
	spec := evaluate.Spec{
		Variants:  []evaluate.Variant{{Model: "factors", Settings: noText}},
		Scenarios: []metrics.Scenario{metrics.Standard, metrics.NewStudents},
		Seeds:     2,
		SplitSeed: new(uint64(0)),
	}
	var documents [2]any
	for i, runner := range []Runner{child, here()} {
		comparison, err := runner.Evaluate(t.Context(), school(), spec)
		if err != nil {
			t.Fatal(err)
		}
		encoded, _ := json.Marshal(comparison)
		_ = json.Unmarshal(timings.ReplaceAll(encoded, []byte(`"seconds":0`)), &documents[i])
	}
	if documents[0] == nil || !reflect.DeepEqual(documents[0], documents[1]) {
		t.Errorf("got %v, want %v", documents[0], documents[1])
	}
}

var timings = regexp.MustCompile(`"\w*seconds":(\{[^}]*\}|[\d.e-]+)`)

func TestAChildsFailureIsExplained(t *testing.T) {
	t.Parallel()
	wrong := train.Spec{Model: "factors", Settings: sdk.Options{"colour": "red"}}
	_, got := child.Train(t.Context(), school(), wrong)
	_, want := here().Train(t.Context(), school(), wrong)
	if sdk.CodeOf(got) != sdk.CodeInvalid || !reflect.DeepEqual(message.Of(got), message.Of(want)) {
		t.Errorf("got %v, want %v", got, want)
	}

	if _, err := child.Train(t.Context(), school(), train.Spec{Model: "killed"}); message.Of(err).Code != "job_killed" {
		t.Errorf("a killed child gave %v", err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	endless := train.Spec{Model: "endless", Progress: func(sdk.Progress) { cancel() }}
	if _, err := child.Train(ctx, school(), endless); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled child gave %v", err)
	}
}
