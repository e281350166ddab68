package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

func eachModel(t *testing.T, test func(t *testing.T, w *world)) {
	t.Run("dina", func(t *testing.T) { test(t, newWorld(dina, 4, 18)) })
	t.Run("dino", func(t *testing.T) { test(t, newWorld(dino, 4, 18)) })
	t.Run("gdina", func(t *testing.T) { test(t, newWorld(gdina, 4, 18)) })
	t.Run("strategies", func(t *testing.T) { test(t, newWorld(dina, 4, 18).withStrategies()) })
}

func TestTheTreeGivesThePlainSumOverProfiles(t *testing.T) {
	eachModel(t, func(t *testing.T, w *world) {
		cohort, _ := w.draw(1, 150, 0.7)
		shares, starts := neutralProfiles(4), cohort.Responses.Starts(cohort.Students)
		var want float64
		for student := range cohort.Students {
			var marginal float64
			for p, joint := range shares {
				for i := starts[student]; i < starts[student+1]; i++ {
					chance := w.chance(profile(p), int(cohort.Responses.Exercise[i]))
					joint *= math.Abs(1 - float64(cohort.Responses.Score[i]) - chance)
				}
				marginal += joint
			}
			want += math.Log(marginal)
		}
		l := must(w.estimator.newLattice(&w.bank, nil))
		e := newEM(l, merge(must(mark(&cohort, &w.bank, nil))))
		got := must(e.expect(t.Context(), parameters{w.chances(l), l.gather(shares)}))
		wantNear(t, "the log-likelihood", got.logLikelihood, want, 1e-3)
	})
}

func TestProfilesThatNoExerciseTellsApartShareAClass(t *testing.T) {
	w := newWorld(dina, 3, 0)
	w.add(0.2, 0.2, 0)
	w.add(0.2, 0.2, 0, 1, 2)
	got := must(dina.newLattice(&w.bank, nil)).classOf
	if want := []int32{0, 1, 0, 1, 0, 1, 0, 2}; !slices.Equal(got, want) {
		t.Errorf("got the classes %v, want %v", got, want)
	}
}

func TestGuessAndSlipAreRecoveredWithAThirdMissing(t *testing.T) {
	eachModel(t, func(t *testing.T, w *world) {
		cohort, _ := w.draw(1, 4000, 2.0/3)
		report := &w.fit(t, cohort).Report
		for exercise, row := range rows(report, "exercises") {
			wantNear(t, "guess", row.Values[0], w.guess[exercise], 3.5*row.Values[2])
			wantNear(t, "slip", row.Values[1], w.slip[exercise], 3.5*row.Values[3])
		}
		free := float64(must(w.estimator.newLattice(&w.bank, nil)).groups() + 15)
		deviance := -2 * figure(report, "log_likelihood")
		wantNear(t, "AIC", figure(report, "aic"), deviance+2*free, 1e-6)
		wantNear(t, "BIC", figure(report, "bic"), deviance+free*math.Log(4000), 1e-6)
		if len(report.Warnings) > 0 {
			t.Errorf("got the warnings %q", report.Warnings)
		}
	})
}

func TestStandardErrorsAreTheSpreadOfRefits(t *testing.T) {
	for name, c := range map[string]struct{ exercises, students int }{"joint": {12, 600}, "separate": {201, 200}} {
		w := newWorld(dina, 3, c.exercises)
		estimates, reported := make([][]float64, 2*c.exercises), make([][]float64, 2*c.exercises)
		for seed := range uint64(100) {
			cohort, _ := w.draw(seed, c.students, 1)
			report := &w.fit(t, cohort).Report
			isSeparate := strings.Contains(strings.Join(report.Findings, " "), "run low")
			if isSeparate != (name == "separate") {
				t.Fatalf("%s: got the findings %q", name, report.Findings)
			}
			for i := range estimates {
				values := rows(report, "exercises")[i/2].Values
				estimates[i], reported[i] = append(estimates[i], values[i%2]), append(reported[i], values[2+i%2])
			}
		}
		ratios := make([]float64, len(estimates))
		for i := range ratios {
			ratios[i] = stat.Mean(reported[i], nil) / stat.StdDev(estimates[i], nil)
			wantNear(t, name+": a ratio", ratios[i], 1, 0.35)
		}
		wantNear(t, name+": the mean ratio", stat.Mean(ratios, nil), 1, 0.08)
	}
}

func TestThreadsChangeNoBit(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	w := newWorld(dina, 5, 40)
	cohort, _ := w.draw(1, 1500, 0.8)
	alone := w.fit(t, cohort)
	runtime.GOMAXPROCS(5)
	if !reflect.DeepEqual(alone, w.fit(t, cohort)) {
		t.Error("the fits differ")
	}
}

func TestPartialCreditNeedsAPassMark(t *testing.T) {
	w := newWorld(dina, 2, 6)
	cohort, _ := w.draw(1, 100, 1)
	want := w.fit(t, cohort)
	for i, score := range cohort.Responses.Score {
		cohort.Responses.Score[i] = []float32{0.59, 3.0 / 5}[int(score)]
	}
	_, err := dina.Fit(t.Context(), w.request(cohort, nil))
	if sdk.CodeOf(err) != sdk.CodeInvalid || !strings.Contains(err.Error(), `pass_mark: exercise "e0"`) {
		t.Errorf("got the error %v", err)
	}
	got := must(dina.Fit(t.Context(), w.request(cohort, sdk.Options{sdk.PassMarkOption: "0.6"})))
	if !reflect.DeepEqual(got, want) {
		t.Error("the fit differs from that on right and wrong")
	}
}

func TestOddExercisesStopNothingAndAReversedKeyIsFlagged(t *testing.T) {
	w := newWorld(dina, 3, 12)
	w.add(1, 0, 0)
	w.add(0, 1, 1)
	w.add(0.85, 0.85, 2)
	cohort, _ := w.draw(1, 500, 1)
	report := &w.fit(t, cohort).Report
	if len(report.Warnings) != 1 || !strings.Contains(report.Warnings[0], `"e14"`) {
		t.Errorf("got the warnings %q", report.Warnings)
	}
	for i, want := range []float64{1, 0, 0.5} {
		values := rows(report, "exercises")[12+i].Values
		wantNear(t, "guess", values[0], want, 0.06)
		wantNear(t, "1 - slip", 1-values[1], values[0], 1e-9)
	}
}

func TestWeakFitsSaySo(t *testing.T) {
	w := newWorld(dina, 4, 10)
	cohort, _ := w.draw(1, 28, 1)
	fit := must(dina.Fit(t.Context(), w.request(cohort, sdk.Options{maxIterationsOption: "2"})))
	warnings := strings.Join(fit.Report.Warnings, " ")
	for _, want := range []string{"28 students for 35 parameters", "raise max_iterations"} {
		if !strings.Contains(warnings, want) {
			t.Errorf("the warnings %q lack %q", warnings, want)
		}
	}
}

func TestASparseBankConverges(t *testing.T) {
	w := newWorld(dina, 4, 1500)
	cohort, _ := w.draw(1, 400, 0.02)
	if iterations := figure(&w.fit(t, cohort).Report, "iterations"); iterations > 400 {
		t.Errorf("it took %v steps", iterations)
	}
}

func TestTheDiscriminationFollowsTheData(t *testing.T) {
	for _, noise := range []float64{0.15, 0.25, 0.35} {
		w := newWorld(dina, 1, 0)
		for range 10 {
			w.add(noise, noise, 0)
		}
		cohort, _ := w.draw(1, 2000, 1)
		e := newEM(must(dina.newLattice(&w.bank, nil)), merge(must(mark(&cohort, &w.bank, nil))))
		// With one rule the correction is not needed, and the estimate is that much too high.
		wantNear(t, "its ratio to the truth", e.discrimination()/(2*tensor.Logit(1-noise)), 1.15, 0.07)
	}
}

func TestAFitStopsWhenCancelled(t *testing.T) {
	w := newWorld(dina, 4, 10)
	cohort, _ := w.draw(1, 100, 1)
	ctx, cancel := context.WithCancel(t.Context())
	request := w.request(cohort, nil)
	request.Progress = func(sdk.Progress) { cancel() }
	if _, err := dina.Fit(ctx, request); !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v", err)
	}
}

func BenchmarkFit(b *testing.B) {
	for _, concepts := range []int{4, 8, 10, maxConcepts} {
		b.Run(fmt.Sprint("concepts=", concepts), func(b *testing.B) {
			w := newWorld(dina, concepts, 200)
			cohort, _ := w.draw(1, 2000, 0.25)
			for b.Loop() {
				w.fit(b, cohort)
			}
		})
	}
}
