package sdk_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

var declared = []sdk.Option{
	{Name: "depth", Kind: sdk.KindInt, Default: "2", Min: 1, Max: 4},
	{Name: "rate", Kind: sdk.KindFloat, Default: "0.5"},
	{Name: "tied", Kind: sdk.KindBool, Default: "false"},
	{Name: "link", Kind: sdk.KindChoice, Default: "logit", Choices: []string{"logit", "probit"}},
	{Name: "hidden", Kind: sdk.KindInts, Default: "8", Min: 1, Max: 64},
}

func TestResolveOptionsFillsInDefaults(t *testing.T) {
	options, err := sdk.ResolveOptions(declared, sdk.Options{"depth": "4", "tied": "true", "hidden": "64,1"})
	equal(t, err, nil)
	equal(t, options.Int("depth"), 4)
	equal(t, options.Float("rate"), 0.5)
	equal(t, options.Bool("tied"), true)
	equal(t, options["link"], "logit")
	equal(t, options.Ints("hidden"), []int{64, 1})
}

func TestResolveOptionsNamesTheFault(t *testing.T) {
	for setting, want := range map[string]string{
		"depth=5":    "not between 1 and 4",
		"depth=1.5":  "not a whole number",
		"rate=NaN":   "not a number",
		"tied=maybe": "not true or false",
		"link=Logit": "logit, probit",
		"hidden=8,":  "not a number",
		"dept=1":     "depth, hidden, link, rate, tied",
	} {
		name, value, _ := strings.Cut(setting, "=")
		_, err := sdk.ResolveOptions(declared, sdk.Options{name: value})
		got, ok := errors.AsType[*sdk.Error](err)
		if !ok || got.Code != sdk.CodeInvalid || got.Field != name || !strings.Contains(got.Message, want) {
			t.Errorf("%s: got %v, want %q", setting, err, want)
		}
	}
}

func TestCodeOfSeesThroughWrapping(t *testing.T) {
	equal(t, sdk.CodeOf(fmt.Errorf("embed: %w", sdk.Unavailable("down"))), sdk.CodeUnavailable)
	equal(t, sdk.CodeOf(errors.New("plain")), sdk.CodeInternal)
}

func TestExtendLeavesTheBankAlone(t *testing.T) {
	// The slices have room to spare, into which a careless append would write.
	bank := sdk.Bank{
		Concepts: append(make([]string, 0, 4), "a"), Exercises: []string{"e"}, Subjective: []bool{false},
		KnownConcepts: 1, KnownExercises: 1,
		Tags: tensor.Lists{Start: append(make([]int32, 0, 4), 0, 1), Index: make([]int32, 1, 4)},
	}
	strategies := []sdk.Strategy{{Name: "s", Concepts: []int32{1}}}
	added := sdk.Bank{Concepts: []string{"b"}, Exercises: []string{"f"}, Subjective: []bool{true}}
	added.Strategies = [][]sdk.Strategy{strategies}
	added.Tags.Append(0, 1)
	whole := bank.Extend(&added)
	other := sdk.Bank{Concepts: []string{"c"}}
	other.Tags.Append(1)
	bank.Extend(&other)
	equal(t, whole, &sdk.Bank{
		Concepts: []string{"a", "b"}, Exercises: []string{"e", "f"}, Subjective: []bool{false, true},
		KnownConcepts: 1, KnownExercises: 1,
		Tags:       tensor.Lists{Start: []int32{0, 1, 3}, Index: []int32{0, 0, 1}},
		Strategies: [][]sdk.Strategy{nil, strategies},
	})
	equal(t, sdk.AxisNone.Rows(whole), 0)
	equal(t, sdk.AxisConcept.Rows(&bank), 1)
	equal(t, sdk.AxisExercise.Rows(whole), 2)
	equal(t, sdk.AxisTag.Rows(whole), 3)
}

func TestResponsesAreSelectedAndGrouped(t *testing.T) {
	pairs := sdk.Pairs{Student: []int32{0, 2, 2}, Exercise: []int32{5, 6, 7}}
	responses := sdk.Responses{Pairs: pairs, Score: []float32{1, 0, 0.5}}
	equal(t, responses.Starts(4), []int32{0, 1, 1, 3, 3})
	equal(t, responses.Where(func(i int) bool { return i != 1 }),
		sdk.Responses{Pairs: sdk.Pairs{Student: []int32{0, 2}, Exercise: []int32{5, 7}}, Score: []float32{1, 0.5}})
}

func TestPairsAreListedByStudent(t *testing.T) {
	pairs := sdk.Pairs{Student: []int32{2, 0, 2}, Exercise: []int32{5, 6, 7}}
	query := sdk.Query{Cohort: sdk.Cohort{Students: 3}, Pairs: pairs}
	equal(t, query.PairsByStudent(), tensor.Lists{Start: []int32{0, 1, 1, 3}, Index: []int32{1, 0, 2}})
}

func TestExpectedScoresAverageEachSample(t *testing.T) {
	query := sdk.Query{Concepts: []int32{4, 9}, Samples: tensor.Lists{Start: []int32{0, 2, 3}, Index: []int32{0, 2, 1}}}
	grid := tensor.Wrap(2, 3, []float32{1, 0.25, 0, 0.5, 1, 1})
	equal(t, query.ExpectedScores(grid), tensor.Wrap(2, 2, []float32{0.5, 0.25, 0.75, 1}))
}
