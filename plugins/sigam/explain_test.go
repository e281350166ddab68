package main

import (
	"slices"
	"strings"
	"testing"

	"cogdiag/sdk"
	"cogdiag/sdk/fuzzy"
	"cogdiag/sdk/labels"
	"cogdiag/sdk/tensor"
)

func TestExplanationOfAStudentWithTwoStrategies(t *testing.T) {
	bank := strategyBank()
	subject := explanation{bank: &bank, rule: rule{measure: fuzzy.AnyOf(4, 0b0011, 0b1100), slip: 0.1, guess: 0.1}}
	report := subject.report(tensor.Wrap(1, 4, []float32{0.2, 0.1, 0.9, 0.4}))
	near(t, "the worth of strategy A", cells(t, report, "measure", "{b, c}")[0], 1, 0)
	near(t, "a Shapley value", cells(t, report, "importance", "d")[0], 0.25, 1e-6)
	near(t, "an interaction", cells(t, report, "interactions", "{b, d}")[0], -1.0/3, 1e-6)
	near(t, "the gain from mastering e", cells(t, report, "student", "e")[1], 0.8*0.5, 1e-6)
	for _, want := range []string{"Concept e holds this student back most", "most likely strategy is B {d, e}"} {
		if !strings.Contains(strings.Join(report.Findings, " "), want) {
			t.Errorf("%q is not among %q", want, report.Findings)
		}
	}
	bank.Strategies = nil
	report = subject.report(tensor.Wrap(2, 4, []float32{0.2, 0.1, 0.9, 0.4, 0.9, 0.8, 0.9, 0.4}))
	near(t, "the chance of an unnamed strategy", cells(t, report, "strategies", "{b, c}")[1], 0.5, 0)
}

func TestAMeasureIsDescribedOnce(t *testing.T) {
	for want, measure := range map[string]fuzzy.Measure{
		"The skills are needed together":     fuzzy.Conjunctive(3),
		"The skills stand in for each other": fuzzy.Disjunctive(3),
		// Its one pair has some synergy, which must not be told as a second, contrary story.
		"Each skill counts for something": fuzzy.Distorted{Weights: []float32{0.5, 0.5}, Exponent: 1.4},

		"{b, c} are needed together, while {a, b} stand in for each other": fuzzy.AnyOf(3, 0b001, 0b110),
	} {
		bank := newBank(3, fuzzy.Full(measure.Skills()).Members())
		findings := explanation{bank: &bank, rule: rule{measure, 0.1, 0.25}}.report(tensor.Matrix{}).Findings
		if len(findings) != 2 {
			t.Fatalf("got the findings %q, want two", findings)
		}
		if !strings.Contains(findings[0], want) || !strings.Contains(findings[1], "0.25 (guess)") {
			t.Errorf("got %q, want %q and then the meaning of guess and slip", findings, want)
		}
	}
}

func TestAFewAnswersDetermineNoMeasure(t *testing.T) {
	w := mixedWorld(6)
	_, s := fitAndLoad(t, fitRequest(w.bank, w.cohort, nil))
	report := must(s.Explain(t.Context(), 0, &sdk.Query{}))
	combination, slipAndGuess := report.Findings[0], report.Findings[1]
	if !strings.HasPrefix(combination, "The answers do not determine") || !strings.Contains(slipAndGuess, "from 0.") {
		t.Errorf("the findings are %q", report.Findings)
	}
	alone := estimateIn(cells(t, report, "measure", "{a}"))
	if alone.determined || alone.low >= alone.value || alone.high <= alone.value {
		t.Errorf("the worth of one skill is %+v", alone)
	}
}

func TestRowsAreInNaturalOrder(t *testing.T) {
	bank := newBank(3, []int32{0, 1, 2})
	bank.Concepts = []string{"1", "10", "2"}
	report := explanation{bank: &bank, rule: rule{measure: fuzzy.Conjunctive(3)}}.report(tensor.New(1, 3))
	want := map[string]string{
		"measure": "{1} {2} {10} {1, 2} {1, 10} {2, 10} {1, 2, 10}", "importance": "1 2 10",
		"interactions": "{1, 2} {1, 10} {2, 10}", "student": "1 2 10", "strategies": "{1, 2, 10}",
	}
	for _, table := range report.Tables {
		var labels []string
		for _, row := range table.Rows {
			labels = append(labels, row.Label)
		}
		if got := strings.Join(labels, " "); got != want[table.Name] {
			t.Errorf("%s has the rows %s", table.Name, got)
		}
	}
	if order := labels.NaturalOrder([]string{"q10", "Q9", "q1"}); !slices.Equal(order, []int{2, 1, 0}) {
		t.Errorf("the order is %v", order)
	}
}
