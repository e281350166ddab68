package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"

	"cogdiag/sdk"
	"cogdiag/sdk/client"
	"cogdiag/sdk/tensor"
)

func lists(rows ...[]int32) (l tensor.Lists) {
	for _, row := range rows {
		l.Append(row...)
	}
	return l
}

// calls has a request of every kind, with every field set.
type calls struct {
	init     sdk.InitRequest
	step     sdk.StepRequest
	trained  sdk.InteractionModel
	vectors  sdk.InteractionQuery
	fit      sdk.FitRequest
	fitted   sdk.EstimatorModel
	query    sdk.Query
	exercise int
}

func newCalls(fault string) *calls {
	options := sdk.Options{"fault": fault}
	bank := sdk.Bank{
		Concepts: []string{"", "分数", "c"}, Exercises: []string{"e1", "e2"}, Tags: lists([]int32{0}, []int32{1, 2}),
		Subjective: []bool{false, true}, Strategies: [][]sdk.Strategy{nil, {{Name: "s", Concepts: []int32{2}}}},
		KnownConcepts: 3, KnownExercises: 2, ExerciseText: filled(2, 1, 7), ConceptText: filled(3, 1, 8),
	}
	added := sdk.Bank{Concepts: []string{"d"}, Exercises: []string{"e3"}, Subjective: []bool{true}}
	added.Tags.Append(1, 3)
	pairs := sdk.Pairs{Student: []int32{0, 1}, Exercise: []int32{0, 1}}
	offset := sdk.Param{
		Name: "offset", Value: filled(3, 1, 9), Axis: sdk.AxisTag,
		Min: 1, Max: 10, LRScale: 2, Decay: true,
	}
	params := []sdk.Param{offset}
	cohort := sdk.Cohort{
		Students: 2, StudentKeys: []string{"k1", "k2"},
		Responses: sdk.Responses{Pairs: pairs, Score: []float32{0.5, 1}, Time: []int64{1 << 40, 0}},
	}
	return &calls{
		init: sdk.InitRequest{Options: options, Width: 2, Bank: bank, Seed: 1 << 63},
		step: sdk.StepRequest{
			Options: options, Params: params, Bank: bank, Pairs: pairs,
			Vectors: sdk.Vectors{Students: filled(2, 2, 1), Exercises: filled(2, 2, 2), Concepts: filled(3, 2, 3)},
			Scores:  []float32{0, 1}, Shifts: []float32{-1, 2}, Weights: []float32{3, 4},
			TagWeight: 0.5, Seed: 6, Progress: 0.25,
		},
		trained: sdk.InteractionModel{
			Digest: "d" + fault, Options: options, Bank: bank, Params: params,
			Exercises: filled(2, 2, 4), Concepts: filled(3, 2, 5),
		},
		vectors: sdk.InteractionQuery{
			Vectors: sdk.Vectors{Students: filled(2, 2, 1), Exercises: filled(1, 2, 2), Concepts: filled(1, 2, 3)},
			Added:   added, Pairs: pairs, Grid: []int32{2, 0, 1}, Concepts: []int32{3},
		},
		fit: sdk.FitRequest{Options: options, Bank: bank, Cohort: cohort, Seed: 5, Threads: 2},
		fitted: sdk.EstimatorModel{
			Digest: "d" + fault, Options: options, Bank: bank,
			State: sdk.State{Arrays: map[string]tensor.Matrix{"guess": filled(1, 2, 6)}, JSON: json.RawMessage(`[1]`)},
		},
		query: sdk.Query{
			Cohort: cohort, Added: added, Pairs: pairs,
			Grid: []int32{2, 0}, Concepts: []int32{3}, Samples: lists([]int32{0, 1}),
		},
		exercise: 2,
	}
}

// run makes every call, and returns all the results and errors.
func (c *calls) run(
	ctx context.Context, interaction sdk.Interaction, estimator sdk.Estimator, text sdk.Text,
) (results []any, err error) {
	keep := func(result any, failure error) {
		results = append(results, result)
		err = errors.Join(err, failure)
	}
	c.fit.Progress = func(progress sdk.Progress) { keep(progress, nil) }
	keep(interaction.Describe(), nil)
	keep(interaction.Init(ctx, &c.init))
	keep(interaction.Step(ctx, &c.step))
	keep(estimator.Fit(ctx, &c.fit))
	logits := must(interaction.Load(ctx, &c.trained))
	keep(logits.Score(ctx, &c.vectors))
	keep(logits.(sdk.InteractionExplainer).Explain(ctx, c.exercise, &c.vectors, []float32{1, 2}))
	scorer := must(estimator.Load(ctx, &c.fitted))
	keep(scorer.Score(ctx, &c.query))
	keep(scorer.(sdk.Explainer).Explain(ctx, c.exercise, &c.query))
	provider := must(text.Open(ctx, &sdk.Profile{Settings: c.init.Options, Key: "key"}))
	keep(provider.Info(), nil)
	keep(provider.Embed(ctx, []string{"a", "b"}))
	keep(provider.(sdk.Completer).Complete(ctx, "system", "user"))
	return results, err
}

func wantError(t *testing.T, err error, code sdk.Code, words ...string) {
	t.Helper()
	if err == nil || sdk.CodeOf(err) != code {
		t.Fatalf("got %v with code %d, want code %d and %q", err, sdk.CodeOf(err), code, words)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q lacks %q", err, word)
		}
	}
}

func TestAPluginAnswersAsItsImplementationDoes(t *testing.T) {
	interaction, estimator, text := bind(start(t))
	got := must(newCalls("").run(t.Context(), interaction, estimator, text))
	want := must(newCalls("").run(t.Context(), mirrorInteraction{}, mirrorEstimator{}, mirrorText{}))
	for i := range want {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Errorf("result %d:\n got %+v\nwant %+v", i, got[i], want[i])
		}
	}
	step := newCalls("show").step
	_, err := interaction.Step(t.Context(), &step)
	wantError(t, err, sdk.CodeUnsupported, strings.Join(strings.Fields(fmt.Sprintf("%+v", step)), " "))
}

func TestViewsAndLargeArraysArrive(t *testing.T) {
	interaction, _, _ := bind(start(t))
	request := newCalls("").step
	wide := tensor.New(700_001, 3) // Past gRPC's default limit of 4 MiB.
	for i := range wide.Data {
		wide.Data[i] = float32(i)
	}
	request.Vectors.Students = wide.ColRange(1, 3)
	request.Bank.Tags = lists([]int32{2}, []int32{0}, []int32{1, 2}, []int32{0}).RowRange(1, 3)
	var calls sync.WaitGroup
	for range 3 {
		calls.Go(func() {
			got := must(interaction.Step(t.Context(), &request))
			if !reflect.DeepEqual(got.Vectors.Students, request.Vectors.Students.Clone()) {
				t.Error("the student vectors changed on the way")
			}
		})
	}
	calls.Wait()
}

func TestErrorsKeepTheirCodeAndField(t *testing.T) {
	interaction, estimator, _ := bind(start(t))
	for fault, want := range map[string]sdk.Error{
		"invalid":     {Code: sdk.CodeInvalid, Field: "größe", Message: "too large; lower it"},
		"wrapped":     {Code: sdk.CodeInvalid, Field: "table", Message: "read the table: no rows"},
		"unsupported": {Code: sdk.CodeUnsupported, Message: "no partial credit"},
		"unavailable": {Code: sdk.CodeUnavailable, Message: "the provider is down"},
		"plain":       {Message: "singular matrix"},
		"panic":       {Message: "panic: out of its depth"},
	} {
		c := newCalls(fault)
		_, unaryErr := interaction.Init(t.Context(), &c.init)
		_, streamErr := estimator.Fit(t.Context(), &c.fit)
		for _, err := range []error{unaryErr, streamErr} {
			if got, ok := errors.AsType[*sdk.Error](err); !ok || *got != want {
				t.Errorf("%s: got %#v, want %#v", fault, got, want)
			}
		}
	}
}

func TestBadRepliesNameThePlugin(t *testing.T) {
	interaction, estimator, text := bind(start(t))
	for fault, want := range map[string]string{
		"init rows":    "has length 3, not 2",
		"init bounds":  "has the bounds NaN",
		"init twice":   "appears twice",
		"step loss":    "the loss holds +Inf",
		"step nan":     "concept vectors holds NaN",
		"step shape":   "student vectors is 1 x 2, not 2 x 2",
		"step params":  "gradients has length 0, not 1",
		"step shifts":  "shifts has length 0, not 2",
		"logits":       "the grid is 0 x 0, not 2 x 3",
		"fit json":     "JSON is not valid",
		"fit array":    "array slip holds NaN",
		"fit figure":   "figure fit holds NaN",
		"scores range": "mastery holds 1.5",
		"scores order": "from 0.75 down to 0.25",
		"scores half":  "high has length 2, not 0",
		"embed length": "has length 2, not 1",
		"embed width":  "is 2 x 1, not 2 x 4",
	} {
		_, err := newCalls(fault).run(t.Context(), interaction, estimator, text)
		wantError(t, err, sdk.CodeInternal, "plugin client.test gave a bad reply", want)
	}
}

func TestBadRequestsDoNotReachTheImplementation(t *testing.T) {
	interaction, estimator, text := bind(start(t))
	for want, spoil := range map[string]func(*calls){
		"tags has index 3, but there are 3":       func(c *calls) { c.init.Bank.Tags = lists([]int32{0}, []int32{3}) },
		"row 1 of tags is empty":                  func(c *calls) { c.init.Bank.Tags = lists([]int32{0}, nil) },
		"students has index -1":                   func(c *calls) { c.step.Pairs.Student = []int32{0, -1} },
		"scores has length 1, not 2":              func(c *calls) { c.step.Scores = c.step.Scores[:1] },
		"exercise vectors has length 1, not 2":    func(c *calls) { c.step.Vectors.Exercises = filled(1, 2, 0) },
		"student vectors have width 3, not 2":     func(c *calls) { c.vectors.Vectors.Students = filled(2, 3, 0) },
		"the grid has index 3, but there are 3":   func(c *calls) { c.vectors.Grid = []int32{3} },
		"concepts has index 4, but there are 4":   func(c *calls) { c.query.Concepts = []int32{4} },
		"samples has index 2, but there are 2":    func(c *calls) { c.query.Samples = lists([]int32{2}) },
		"students has index 1, but there are 1":   func(c *calls) { c.fit.Students = 1 },
		"to explain has index 3, but there are 3": func(c *calls) { c.exercise = 3 },
	} {
		c := newCalls("")
		spoil(c)
		_, err := c.run(t.Context(), interaction, estimator, text)
		wantError(t, err, sdk.CodeInternal, "bad request", want)
	}
}

func TestAbsentOptionalCallsAreUnsupported(t *testing.T) {
	interaction, estimator, text := bind(start(t))
	ctx, c := t.Context(), newCalls("mute")
	_, err := must(interaction.Load(ctx, &c.trained)).(sdk.InteractionExplainer).Explain(ctx, 0, &c.vectors, nil)
	wantError(t, err, sdk.CodeUnsupported, "mirror-1 cannot explain")
	_, err = must(estimator.Load(ctx, &c.fitted)).(sdk.Explainer).Explain(ctx, 0, &c.query)
	wantError(t, err, sdk.CodeUnsupported, "mirror-2 cannot explain")
	_, err = must(text.Open(ctx, &sdk.Profile{Settings: c.init.Options})).(sdk.Completer).Complete(ctx, "", "")
	wantError(t, err, sdk.CodeUnsupported, "no chat model")
}

func TestADroppedModelIsLoadedOnceMore(t *testing.T) {
	_, estimator, _ := bind(start(t))
	c := newCalls("count")
	var scorers []sdk.Scorer
	for i := range 40 {
		model := c.fitted
		model.Digest = fmt.Sprint("model ", i)
		must(estimator.Load(t.Context(), &model))
		scorers = append(scorers, must(estimator.Load(t.Context(), &model)))
	}
	_, err := scorers[39].Score(t.Context(), &c.query)
	wantError(t, err, sdk.CodeUnsupported, "model 39 after 40 loads")
	errs := make(chan error)
	for range 8 {
		go func() {
			_, err := scorers[0].Score(t.Context(), &c.query)
			errs <- err
		}()
	}
	for range 8 {
		wantError(t, <-errs, sdk.CodeUnsupported, "model 0 after 41 loads")
	}
}

func TestACancelledFitLeavesThePluginRunning(t *testing.T) {
	process := start(t)
	_, estimator, _ := bind(process)
	ctx, cancel := context.WithCancel(t.Context())
	request := newCalls("slow").fit
	request.Progress = func(sdk.Progress) { cancel() }
	if _, err := estimator.Fit(ctx, &request); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if err := process.Ping(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestAnotherStateVersionIsRefused(t *testing.T) {
	process := start(t)
	model := process.Models()[0]
	model.StateVersion = 6
	_, err := client.Bind(model, process).(sdk.Interaction).Init(t.Context(), &newCalls("").init)
	wantError(t, err, sdk.CodeUnsupported, "mirror-1 with state version 6")
}
