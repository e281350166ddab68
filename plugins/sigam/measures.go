package main

import (
	"slices"

	"cogdiag/sdk"
	"cogdiag/sdk/fuzzy"
)

const measureOption, fileOption = "measure", "measure_file"

// The choices of measureOption.
const (
	learned      = "learned"
	conjunctive  = "conjunctive"
	disjunctive  = "disjunctive"
	minMax       = "minmax"
	byStrategies = "strategies"
)

func measureOptions() []sdk.Option {
	return []sdk.Option{
		{
			Name: measureOption, Kind: sdk.KindChoice, Default: learned,
			Choices: []string{learned, conjunctive, disjunctive, minMax, byStrategies},
			Help: "how skills combine: learned, all needed, any one enough, " +
				"all for objective and any for subjective exercises, or any whole strategy",
		},
		{
			Name: fileOption, Kind: sdk.KindFile,
			Help: "CSV of exercise,concepts,value: the measures of the exercises that it names",
		},
	}
}

// measureRules says which exercises have a measure that is not learned.
type measureRules struct {
	setting string
	file    measureFile
}

// checkedRules reads the settings, and refuses those that do not fit the bank.
func checkedRules(options sdk.Options, bank *sdk.Bank) (measureRules, error) {
	file, err := parseMeasureFile(options[fileOption])
	if err != nil {
		return measureRules{}, err
	}
	rules := measureRules{options[measureOption], file}
	if rules.setting == byStrategies && bank.Strategies == nil {
		const remedy = "add strategies.csv or choose another measure"
		return rules, sdk.Invalid(measureOption, "no exercise has strategies; %s", remedy)
	}
	if unused := file.unused(bank); len(file) > 0 && len(unused) == len(file) {
		const fault = "it names no exercise that has answers (one is %q); use the ids of exercises.csv"
		return rules, sdk.Invalid(fileOption, fault, unused[0])
	}
	for exercise, id := range bank.Exercises {
		if rows := file[id]; rows != nil {
			if _, err := measureOfRows(rows, skillNames(bank, exercise)); err != nil {
				return rules, sdk.Invalid(fileOption, "exercise %q: %v", id, err)
			}
		}
	}
	return rules, nil
}

// fixed returns an exercise's measure, or false if it is to be learned.
func (r measureRules) fixed(bank *sdk.Bank, exercise int, id string) (fuzzy.Focal, bool) {
	skills := len(bank.Tags.Row(exercise))
	if rows := r.file[id]; rows != nil {
		// Only an exercise that came after training can fail here, when its tags are not those in the file.
		if measure, err := measureOfRows(rows, skillNames(bank, exercise)); err == nil {
			return measure, true
		}
	}
	switch {
	case r.setting == learned && skills > 1:
		return fuzzy.Focal{}, false
	case r.setting == disjunctive, r.setting == minMax && bank.Subjective[exercise]:
		return fuzzy.Disjunctive(skills), true
	case r.setting == byStrategies && len(bank.StrategiesOf(exercise)) > 0:
		return fuzzy.AnyOf(skills, strategySets(bank, exercise)...), true
	default:
		return fuzzy.Conjunctive(skills), true
	}
}

func skillNames(bank *sdk.Bank, exercise int) []string {
	var names []string
	for _, concept := range bank.Tags.Row(exercise) {
		names = append(names, bank.Concepts[concept])
	}
	return names
}

func strategySets(bank *sdk.Bank, exercise int) []fuzzy.Set {
	var sets []fuzzy.Set
	for _, strategy := range bank.StrategiesOf(exercise) {
		var set fuzzy.Set
		for _, concept := range strategy.Concepts {
			set = set.With(slices.Index(bank.Tags.Row(exercise), concept))
		}
		sets = append(sets, set)
	}
	return sets
}
