package main

import (
	"slices"
	"strings"
	"testing"

	"cogdiag/sdk"
	"cogdiag/sdk/fuzzy"
)

// strategyBank has a subjective exercise with two strategies, and an objective one without.
func strategyBank() sdk.Bank {
	bank := newBank(5, []int32{1, 2, 3, 4}, []int32{0, 1, 2, 3})
	bank.Subjective[0] = true
	first := sdk.Strategy{Name: "A", Concepts: []int32{1, 2}}
	second := sdk.Strategy{Name: "B", Concepts: []int32{3, 4}}
	bank.Strategies = [][]sdk.Strategy{{first, second}, nil}
	return bank
}

func TestEachSettingGivesItsMeasure(t *testing.T) {
	const file = "exercise,concepts,value\ne1,a,0.5\ne1,a|d,0.55\n"
	bank, x := strategyBank(), []float32{0.9, 0.3, 0.4, 0.6}
	for _, test := range []struct {
		setting, file string
		want          []float32
	}{
		{conjunctive, "", []float32{0.3, 0.3}},
		{disjunctive, "", []float32{0.9, 0.9}},
		{minMax, "", []float32{0.9, 0.3}},
		{byStrategies, "", []float32{0.4, 0.3}},
		{disjunctive, file, []float32{0.9, 0.55}},
		{learned, file, []float32{0.55}},
		{learned, strings.ReplaceAll(file, "\n", "\r"), []float32{0.55}},
		{learned, "```csv\nsep=;\nOur \"measures\" of concepts\n" + file + "\n```", []float32{0.55}},
		{learned, "\ufeffValue; Exercise ;concepts;\r\n\r\n;;\r\n0,5;e1;a;\r\n0,55; e1;\"d | a\"\r\n", []float32{0.55}},
	} {
		rules := must(checkedRules(sdk.Options{measureOption: test.setting, fileOption: test.file}, &bank))
		var got []float32
		for exercise, id := range bank.Exercises {
			if measure, ok := rules.fixed(&bank, exercise, id); ok {
				got = append(got, fuzzy.Integral(measure, x))
			}
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s with %q gives %v, want %v", test.setting, test.file, got, test.want)
		}
	}
}

func TestBadMeasuresAreRefusedByName(t *testing.T) {
	const header = "exercise,concepts,value\n"
	const notMonotone = `exercise "e0": the measure is not monotone: {a} is worth 0.6, but {a, b}`
	const notNormalised = `exercise "e0": the measure is not normalised: {a, b, c} is worth 0.9`
	bank := newBank(3, []int32{0, 1, 2})
	for file, want := range map[string]string{
		header + "e0,a,0.6\ne0,b|a,0.5":                    notMonotone,
		header + "e0,a|b|c,0.9":                            notNormalised,
		header + "e0,a,0.1\ne0,z,0.5":                      `line 3: "z" is not one of its concepts {a, b, c}`,
		header + "e0,a,half":                               `line 2: the value "half" is not a number`,
		header + "e0,a,0,5":                                "line 2: it has 4 cells",
		header + ",a,0.5":                                  "line 2: the exercise is blank",
		header + "e9,a,0.5":                                `names no exercise that has answers (one is "e9")`,
		header + strings.Repeat("e0,a,1\n", maxFileSets+1): "more than 4096 sets",
		header:     "it has no rows",
		"e0,a,0.5": "line 1: the header must have",
		"":         "no exercise has strategies",
	} {
		options := sdk.Options{measureOption: learned, fileOption: file}
		if file == "" {
			options[measureOption] = byStrategies
		}
		_, err := checkedRules(options, &bank)
		if sdk.CodeOf(err) != sdk.CodeInvalid || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
