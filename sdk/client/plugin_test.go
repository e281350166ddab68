package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"sync/atomic"
	"testing"

	"cogdiag/sdk"
	"cogdiag/sdk/client"
	"cogdiag/sdk/server"
	"cogdiag/sdk/tensor"
)

// TestMain makes the test binary double as the plugin.
func TestMain(m *testing.M) {
	if os.Getenv("COGDIAG_PLUGIN") == "" {
		os.Exit(m.Run())
	}
	server.Serve(mirrorInteraction{}, mirrorEstimator{}, mirrorText{})
}

func start(tb testing.TB) *client.Process {
	tb.Helper()
	path, err := os.Executable()
	if err != nil {
		tb.Fatal(err)
	}
	process := must(client.Start(tb.Context(), client.Command{Path: path}))
	tb.Cleanup(process.Stop)
	return process
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func bind(process *client.Process) (sdk.Interaction, sdk.Estimator, sdk.Text) {
	models := process.Models()
	return client.Bind(models[0], process).(sdk.Interaction),
		client.Bind(models[1], process).(sdk.Estimator),
		client.Bind(models[2], process).(sdk.Text)
}

// The mirrors hand back what they were given. The option "fault" makes them misbehave.

var (
	nan   = float32(math.NaN())
	loads atomic.Int32
)

var failures = map[string]error{
	"invalid":     sdk.Invalid("größe", "too large;\nlower it"),
	"wrapped":     fmt.Errorf("read the table: %w", sdk.Invalid("table", "no rows")),
	"unsupported": sdk.Unsupported("no partial credit"),
	"unavailable": sdk.Unavailable("the provider is down"),
	"plain":       errors.New("singular matrix"),
}

func fail(options sdk.Options) error {
	if options["fault"] == "panic" {
		panic("out of its depth")
	}
	return failures[options["fault"]]
}

// seen prints values in full, so that a test can compare what arrived with what it sent.
func seen(values ...any) *sdk.Report {
	rows := []sdk.Row{{Label: "r", Values: []float64{1}}}
	return &sdk.Report{
		Findings: []string{fmt.Sprintf("%+v", values)},
		Warnings: []string{"few answers"},
		Figures:  []sdk.Figure{{Name: "fit", Value: 0.25}},
		Tables:   []sdk.Table{{Name: "t", Label: "l", Columns: []string{"a", "b"}, Rows: rows}},
	}
}

func filled(rows, cols int, value float32) tensor.Matrix {
	return tensor.Wrap(rows, cols, slices.Repeat([]float32{value}, rows*cols))
}

type mirrorInteraction struct{}

func (mirrorInteraction) Describe() sdk.Description {
	fault := sdk.Option{
		Name: "fault", Kind: sdk.KindChoice, Default: "a", Help: "h", Choices: []string{"a"}, Min: 1, Max: 2,
	}
	can := sdk.Capabilities{
		PartialCredit: true, NewStudents: true, NewExercises: true, NewConcepts: true, HoldsStudents: true,
	}
	return sdk.Description{
		Name: "mirror-1", Summary: "Hands back its input.", StateVersion: 7, HostDefaults: sdk.Options{"width": "8"},
		Options:      []sdk.Option{fault},
		Capabilities: can,
		Limits:       sdk.Limits{MaxConcepts: 1, MaxTags: 2, MaxPairs: 3},
	}
}

func (mirrorInteraction) Init(_ context.Context, r *sdk.InitRequest) ([]sdk.Param, error) {
	params := []sdk.Param{{
		Name: fmt.Sprintf("%+v", *r), Value: filled(len(r.Bank.Concepts), r.Width, 0.5), Axis: sdk.AxisConcept,
		Min: -1, Max: float32(math.Inf(1)), LRScale: 3, Decay: true,
	}}
	switch r.Options["fault"] {
	case "init rows":
		params[0].Axis = sdk.AxisExercise
	case "init bounds":
		params[0].Min = nan
	case "init twice":
		params = append(params, params[0])
	}
	return params, fail(r.Options)
}

func (mirrorInteraction) Step(_ context.Context, r *sdk.StepRequest) (*sdk.Step, error) {
	step := &sdk.Step{Loss: float64(r.TagWeight+r.Progress) + float64(r.Seed), Vectors: r.Vectors, Shifts: r.Shifts}
	for _, param := range r.Params {
		step.Params = append(step.Params, param.Value)
	}
	switch r.Options["fault"] {
	case "show":
		return nil, sdk.Unsupported("%+v", *r)
	case "step loss":
		step.Loss = math.Inf(1)
	case "step nan":
		step.Vectors.Concepts = r.Vectors.Concepts.Clone()
		step.Vectors.Concepts.Data[len(r.Vectors.Concepts.Data)-1] = nan
	case "step shape":
		step.Vectors.Students = r.Vectors.Students.RowRange(0, 1)
	case "step params":
		step.Params = nil
	case "step shifts":
		step.Shifts = nil
	}
	return step, nil
}

func (mirrorInteraction) Load(_ context.Context, model *sdk.InteractionModel) (sdk.InteractionScorer, error) {
	if model.Options["fault"] == "mute" {
		return struct{ sdk.InteractionScorer }{}, nil
	}
	return mirrorLogits{model}, nil
}

type mirrorLogits struct{ model *sdk.InteractionModel }

func (m mirrorLogits) Score(_ context.Context, q *sdk.InteractionQuery) (*sdk.Logits, error) {
	students := q.Vectors.Students.Rows
	logits := &sdk.Logits{
		Pairs:     filled(1, q.Pairs.Len(), -2).Data,
		Grid:      filled(students, len(q.Grid), 3),
		Abilities: filled(students, len(q.Concepts), 4),
	}
	if m.model.Options["fault"] == "logits" {
		logits.Grid = tensor.Matrix{}
	}
	return logits, nil
}

func (m mirrorLogits) Explain(
	_ context.Context, exercise int, q *sdk.InteractionQuery, shifts []float32,
) (*sdk.Report, error) {
	return seen(*m.model, exercise, *q, shifts), nil
}

type mirrorEstimator struct{}

func (mirrorEstimator) Describe() sdk.Description { return sdk.Description{Name: "mirror-2"} }

func (mirrorEstimator) Fit(ctx context.Context, r *sdk.FitRequest) (*sdk.Fit, error) {
	for done := range 3 {
		r.Progress(sdk.Progress{Stage: "sampling", Done: done, Total: 2})
	}
	arrays := map[string]tensor.Matrix{"slip": filled(2, 1, 0.1)}
	fit := &sdk.Fit{
		State:  sdk.State{Arrays: arrays, JSON: json.RawMessage(`{"a":1}`)},
		Report: *seen(r.Options, r.Bank, r.Cohort, r.Seed, r.Threads),
	}
	switch r.Options["fault"] {
	case "slow":
		<-ctx.Done()
	case "fit json":
		fit.State.JSON = json.RawMessage(`{`)
	case "fit array":
		fit.State.Arrays["slip"].Data[1] = nan
	case "fit figure":
		fit.Report.Figures[0].Value = math.NaN()
	}
	return fit, fail(r.Options)
}

func (mirrorEstimator) Load(_ context.Context, model *sdk.EstimatorModel) (sdk.Scorer, error) {
	if model.Options["fault"] == "mute" {
		return struct{ sdk.Scorer }{}, nil
	}
	loads.Add(1)
	return mirrorScores{model}, nil
}

type mirrorScores struct{ model *sdk.EstimatorModel }

func (m mirrorScores) Score(_ context.Context, q *sdk.Query) (*sdk.Scores, error) {
	per := func(value float32) tensor.Matrix { return filled(q.Students, len(q.Concepts), value) }
	scores := &sdk.Scores{
		Pairs: filled(1, q.Pairs.Len(), 1).Data, Grid: filled(q.Students, len(q.Grid), 0),
		Mastery: per(0.5), Low: per(0.25), High: per(0.75),
	}
	switch m.model.Options["fault"] {
	case "count":
		return nil, sdk.Unsupported("%s after %d loads", m.model.Digest, loads.Load())
	case "scores range":
		scores.Mastery = per(1.5)
	case "scores order":
		scores.Low, scores.High = scores.High, scores.Low
	case "scores half":
		scores.Low = tensor.Matrix{}
	}
	return scores, nil
}

func (m mirrorScores) Explain(_ context.Context, exercise int, q *sdk.Query) (*sdk.Report, error) {
	return seen(*m.model, exercise, *q), nil
}

type mirrorText struct{}

func (mirrorText) Describe() sdk.Description { return sdk.Description{Name: "mirror-3"} }

func (mirrorText) Open(_ context.Context, profile *sdk.Profile) (sdk.Provider, error) {
	if profile.Settings["fault"] == "mute" {
		return struct{ sdk.Provider }{mirrorProvider{profile}}, nil
	}
	return mirrorProvider{profile}, nil
}

type mirrorProvider struct{ profile *sdk.Profile }

func (mirrorProvider) Info() sdk.ProviderInfo {
	return sdk.ProviderInfo{Identity: "mirror", Width: 4, MaxTexts: 2, MaxRunes: 3, Cheap: true}
}

func (m mirrorProvider) Embed(_ context.Context, texts []string) (tensor.Matrix, error) {
	switch m.profile.Settings["fault"] {
	case "embed length":
		return filled(len(texts), 4, 1), nil
	case "embed width":
		return filled(len(texts), 1, 1), nil
	}
	return filled(len(texts), 4, 0.5), nil
}

func (m mirrorProvider) Complete(_ context.Context, system, user string) (string, error) {
	return fmt.Sprint(*m.profile, system, user), nil
}
