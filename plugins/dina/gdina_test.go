package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"cogdiag/sdk"
)

func rowOf(report *sdk.Report, table, label string) []float64 {
	all := rows(report, table)
	return all[slices.IndexFunc(all, func(row sdk.Row) bool { return row.Label == label })].Values
}

func TestEveryGroupIsRecoveredWithAndWithoutTheRestriction(t *testing.T) {
	w := newWorld(gdina, 3, 15)
	cohort, _ := w.draw(1, 4000, 1)
	l := must(gdina.newLattice(&w.bank, nil))
	saturated := &w.fit(t, cohort).Report
	restricted := w.request(cohort, sdk.Options{restrictionOption: additiveRestriction})
	additive := &must(gdina.Fit(t.Context(), restricted)).Report
	for exercise, id := range w.bank.Exercises {
		for group, want := range ofExercise(l, exercise, w.chances(l)) {
			label := groupLabel(id, group, conceptNames(&w.bank, exercise))
			got := rowOf(saturated, "groups", label)
			wantNear(t, label, got[0], want, 3.5*got[3])
			if group == 3 {
				wantNear(t, "the additive interaction of "+label, rowOf(additive, "groups", label)[1], 0, 1e-5)
			}
		}
	}
	wantNear(t, "the parameters saved", figure(saturated, "parameters")-figure(additive, "parameters"), 5, 0)
	if loss := figure(saturated, "log_likelihood") - figure(additive, "log_likelihood"); loss < 5 || loss > 100 {
		t.Errorf("the restriction costs %v", loss)
	}
}

func TestAFurtherConceptNeverHurtsInADiagnosis(t *testing.T) {
	w := newWorld(gdina, 4, 12)
	w.add(0.7, 0.7, 0, 1, 2)
	s := w.train(t, 1, 200)
	for exercise, chances := range s.chancesByExercise() {
		for group, chance := range chances {
			for condition := 1; condition < len(chances); condition *= 2 {
				if chances[group|condition] < chance-1e-6 {
					t.Errorf("exercise %d has the chances %v", exercise, chances)
				}
			}
		}
	}
}

func TestFitTellsTheRightModelFromAWrongOne(t *testing.T) {
	w := newWorld(dina, 3, 15)
	cohort, _ := w.draw(1, 3000, 0.8)
	right := &w.fit(t, cohort).Report
	w.estimator = dino
	wrong := &w.fit(t, cohort).Report
	onlyWrongIsRejected := figure(right, "max_x2_p") >= 0.05 && figure(wrong, "max_x2_p") <= 0.001
	if !onlyWrongIsRejected || figure(right, "srmsr") > figure(wrong, "srmsr") {
		t.Errorf("got %v for the right model and %v for the wrong", right.Figures, wrong.Figures)
	}
	// Only the exercises with two concepts differ between the models.
	if one, two := rowOf(wrong, "item_fit", "e0")[0], rowOf(wrong, "item_fit", "e2")[0]; two < 2*one {
		t.Errorf("the item fit is %v for a sound exercise and %v for another", one, two)
	}
}

func TestAccuracyAndConsistencyAreThoseOfRetests(t *testing.T) {
	const students = 4000
	w := newWorld(gdina, 3, 12)
	first, profiles := w.draw(1, students, 1)
	second := w.retest(2, profiles)
	report, s := &w.fit(t, first).Report, w.load(t, first, nil)
	once, twice := must(s.Score(t.Context(), w.everything(first))), must(s.Score(t.Context(), w.everything(second)))
	for concept, id := range w.bank.Concepts {
		var prevalence, accuracy, consistency float64
		count := func(share *float64, holds bool) {
			if holds {
				*share += 1.0 / students
			}
		}
		for student, p := range profiles {
			granted := once.Mastery.At(student, concept) > 0.5
			count(&prevalence, p.Has(concept))
			count(&accuracy, granted == p.Has(concept))
			count(&consistency, granted == (twice.Mastery.At(student, concept) > 0.5))
		}
		for i, want := range []float64{prevalence, accuracy, consistency} {
			wantNear(t, fmt.Sprint("column ", i, " of ", id), rowOf(report, "concepts", id)[i], want, 0.025)
		}
	}
}

func TestKnownParametersAreKeptAndTheRestEstimated(t *testing.T) {
	for name, c := range map[string]struct {
		estimator estimator
		file      string
		saved     float64
	}{
		"plain":       {dina, "exercise,guess,slip\ne2,0.25,0.125\nlater,0.3,0.1\n", 2},
		"spreadsheet": {dino, "\ufeffOur bank\r\n\r\nSlip;Exercise;Guess\r\n0,125; e2 ;0,25\r\n", 2},
		"by concepts": {gdina, "exercise,concepts,chance\ne2,,0.25\ne2,c0,0.3\ne2,c1,0.4\ne2,c1|c0,0.875\n", 4},
		"by group":    {gdina, "group,chance\ne2 {},0.25\ne2 {c0},0.3\ne2 {c1},0.4\n\"e2 {c0, c1}\",0.875\n", 4},
	} {
		w := newWorld(c.estimator, 2, 9)
		cohort, _ := w.draw(1, 300, 1)
		options := sdk.Options{parametersOption: c.file}
		report := &must(c.estimator.Fit(t.Context(), w.request(cohort, options))).Report
		if got := rowOf(report, "exercises", "e2"); !slices.Equal(got, []float64{0.25, 0.125}) {
			t.Errorf("%s: got %v", name, got)
		}
		wantNear(t, name+": another guess", rowOf(report, "exercises", "e0")[0], w.guess[0], 0.1)
		saved := figure(&w.fit(t, cohort).Report, "parameters") - figure(report, "parameters")
		wantNear(t, name+": parameters", saved, c.saved, 0)
		s := w.load(t, cohort, options)
		wantNear(t, name+": the guess that diagnoses", s.chancesByExercise()[2][0], 0.25, 0)
		if name == "plain" {
			added := sdk.Bank{Exercises: []string{"later"}}
			added.Tags.Append(0)
			extended, _, err := s.withNewcomers(t.Context(), &sdk.Query{Added: added})
			if err != nil || math.Abs(extended.chancesByExercise()[9][0]-0.3) > 1e-9 {
				t.Errorf("a new exercise did not get its known guess: %v", err)
			}
		}
	}
}

func TestABadFileOfParametersNamesItsFault(t *testing.T) {
	for file, want := range map[string]string{
		"exercise,guess\ne0,0.2\n":                      "columns exercise, guess, slip",
		"exercise,guess,slip\n":                         "rows under it",
		"exercise,guess,slip\ne0,20%,0.1\n":             `line 2: the guess "20%"`,
		"exercise,guess,slip\ne0,0.2,NaN\n":             `the slip "NaN"`,
		"exercise,guess,slip\ne0,0.2,0.9\n":             "more than 1",
		"exercise,guess,slip\ne0,0,2,0,1\n":             "5 cells",
		"exercise,guess,slip\ne0,.2,.1\ne0,.2,.2\n":     "line 3: it repeats",
		"exercise,guess,slip\nq1,0.2,0.1\n":             `such as "q1"`,
		"exercise,concepts,chance\ne0,c0,0.9\n":         "no chance for e0 {}",
		"exercise,concepts,chance\ne0,,.1\ne0,c1,0.9\n": `"c1" is not one of`,
	} {
		w := newWorld(dina, 2, 6)
		if strings.Contains(file, "chance") {
			w.estimator = gdina
		}
		cohort, _ := w.draw(1, 30, 1)
		_, err := w.estimator.Fit(t.Context(), w.request(cohort, sdk.Options{parametersOption: file}))
		if sdk.CodeOf(err) != sdk.CodeInvalid || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q in it", file, err, want)
		}
	}
}

func TestGDINAExplainsWhichConceptWouldHelp(t *testing.T) {
	w := newWorld(gdina, 2, 12)
	s := w.train(t, 1, 3000)
	query := &sdk.Query{Cohort: w.typical(profileOf(0)), Pairs: sdk.Pairs{Student: []int32{0}, Exercise: []int32{2}}}
	report := must(s.Explain(t.Context(), 2, query))
	wantNear(t, "the Shapley value of c1", rowOf(report, "importance", "c1")[0], 0.625, 0.06)
	scored := must(s.Score(t.Context(), query)).Pairs[0]
	wantNear(t, "the probability", figure(report, "probability"), float64(scored), 1e-6)
	if findings := strings.Join(report.Findings, " "); !strings.Contains(findings, "help them most is c1") {
		t.Errorf("got %q", findings)
	}
}

func TestAKnownChanceThatAConceptLowersIsNamed(t *testing.T) {
	w := newWorld(gdina, 2, 9)
	cohort, _ := w.draw(1, 300, 1)
	for withFirst, want := range map[string]bool{"0.3": false, "0.2": true, "0.9": true} {
		file := "exercise,concepts,chance\ne2,,0.25\ne2,c0," + withFirst + "\ne2,c1,0.4\ne2,c1|c0,0.875\n"
		report := must(gdina.Fit(t.Context(), w.request(cohort, sdk.Options{parametersOption: file}))).Report
		warnings := strings.Join(report.Warnings, " ")
		if got := strings.Contains(warnings, `lowers the chance (1, such as "e2")`); got != want {
			t.Errorf("with a chance of %s, the warnings are %q", withFirst, report.Warnings)
		}
	}
}
