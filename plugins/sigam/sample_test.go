package main

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// With one skill and one answer a student, the posterior of slip, guess and difficulty is a triple integral.
func TestSamplerMatchesQuadrature(t *testing.T) {
	const students, right = 40, 31
	cohort := sdk.Cohort{Students: students}
	for student := range students {
		answer(&cohort.Responses, student, 0, float32(min(1, max(0, right-student))))
	}
	const points = 60
	quantile := func(i int) float64 { return (float64(i) + 0.5) / points }
	normal := func(i int) float64 { return distuv.UnitNormal.Quantile(quantile(i)) }
	var total, slipSum, guessSum, difficultySum float64
	for i := range points {
		difficulty, eta := difficultySpread*normal(i), 0.0
		for cell := range points * points {
			a, lead := math.Exp(normal(cell/points)), math.Sqrt2*normal(cell%points)-difficulty
			eta += tensor.Logistic(1.7*a*lead) / (points * points)
		}
		for cell := range points * points {
			slip := paperCeiling * (1 - math.Sqrt(quantile(cell/points)))
			guess := paperCeiling * (1 - math.Sqrt(quantile(cell%points)))
			if p := guess + (1-slip-guess)*eta; slip+guess < 1 {
				weight := math.Pow(p, right) * math.Pow(1-p, students-right)
				total += weight
				slipSum += weight * slip
				guessSum += weight * guess
				difficultySum += weight * difficulty
			}
		}
	}
	// Students with no answers change nothing but the layout of the column.
	for _, cohort.Students = range []int{students, 4 * students} {
		options := sdk.Options{sweepsOption: "6000", chainsOption: "4"}
		fit, s := fitAndLoad(t, fitRequest(newBank(1, []int32{0}), cohort, options))
		near(t, "slip", float64(s.exercises[0].slip), slipSum/total, 0.01)
		near(t, "guess", float64(s.exercises[0].guess), guessSum/total, 0.015)
		near(t, "difficulty", float64(s.difficulty[0]), difficultySum/total, 0.06)
		if len(fit.Report.Warnings) > 0 {
			t.Error(fit.Report.Warnings)
		}
	}
}

func TestCutOffGamma(t *testing.T) {
	gamma, random := distuv.Gamma{Alpha: 50, Beta: 2}, newNoise(1, 1)
	for _, limit := range []float64{10, 22, 26, math.Inf(1)} {
		draws := make([]float64, 4000)
		for i := range draws {
			draws[i] = drawBelow(random, gamma, limit)
		}
		want := gamma.Mean()
		if !math.IsInf(limit, 1) {
			want *= distuv.Gamma{Alpha: 51, Beta: 2}.CDF(limit) / gamma.CDF(limit)
		}
		near(t, "the mean", stat.Mean(draws, nil), want, 4*stat.StdDev(draws, nil)/math.Sqrt(4000))
	}
}

func TestConvergenceOfKnownChains(t *testing.T) {
	random := newNoise(2, 2)
	autoregression := func(offset float64) []float64 {
		draws, value := make([]float64, 5000), 0.0
		for i := range draws {
			value = 0.8*value + 0.6*random.NormFloat64()
			draws[i] = value + offset
		}
		return draws
	}
	rHat, effective := convergence([][]float64{autoregression(0), autoregression(0)})
	near(t, "R-hat of agreeing chains", rHat, 1, 0.01)
	near(t, "their effective size", effective, 10000*(1-0.8)/(1+0.8), 200)
	rHat, _ = convergence([][]float64{autoregression(-1), autoregression(1)})
	near(t, "R-hat of chains two deviations apart", rHat, math.Sqrt(1+4.0/3), 0.1)
}

func TestShortFitIsRepeatableAndSaysThatItIsShort(t *testing.T) {
	w := mixedWorld(4 * fewestInPilot)
	all := w.cohort.Responses
	w.cohort.Responses = all.Where(func(i int) bool { return i%5 == 0 || all.Exercise[i] > 6 })
	request := fitRequest(w.bank, w.cohort, sdk.Options{sweepsOption: "100", chainsOption: "3"})
	first, _ := fitAndLoad(t, request)
	request.Threads = 1
	if second, _ := fitAndLoad(t, request); !reflect.DeepEqual(first, second) {
		t.Error("the number of threads changes the fit")
	}
	if len(first.Report.Warnings) != 1 || !strings.Contains(first.Report.Warnings[0], "have not converged") {
		t.Errorf("the warnings are %q", first.Report.Warnings)
	}
	if slip := cells(t, &first.Report, "slip", "e3"); !(slip[1] < slip[0] && slip[0] < slip[2]) {
		t.Errorf("mean, low and high are %v", slip[:3])
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (fuzzyCDF{}).Fit(ctx, request); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled fit gives %v", err)
	}
}

func TestRightAndWrongAloneStopEarly(t *testing.T) {
	w := mixedWorld(30)
	w.cohort.Responses = w.cohort.Responses.Where(func(i int) bool { return w.cohort.Responses.Exercise[i] < 2 })
	bank := newBank(4, w.bank.Tags.Row(0), w.bank.Tags.Row(1))
	fit, _ := fitAndLoad(t, fitRequest(bank, w.cohort, sdk.Options{methodOption: paperMethod}))
	if sweeps := fit.Report.Figures[1]; sweeps.Value >= mostSweeps || len(fit.Report.Warnings) > 0 {
		t.Errorf("got %v and the warnings %q", sweeps, fit.Report.Warnings)
	}
}

func TestAnExerciseThatNoPilotSeesIsFitted(t *testing.T) {
	cohort := sdk.Cohort{Students: 4 * fewestInPilot}
	for student := range cohort.Students {
		answer(&cohort.Responses, student, student%2, float32(student%2))
	}
	fit, s := fitAndLoad(t, fitRequest(newBank(2, []int32{0}, []int32{0, 1}), cohort, sdk.Options{sweepsOption: "100"}))
	if len(fit.Report.Findings) == 0 {
		t.Error("the card mentions no pilots")
	}
	near(t, "the chance on the exercise that only odd students answer, all rightly", s.given(nil).predict(1), 1, 0.15)
}

func TestASparseBankGetsNoPilots(t *testing.T) {
	cohort := sdk.Cohort{Students: 4 * fewestInPilot}
	for student := range cohort.Students {
		answer(&cohort.Responses, student, student/8, float32(student%2))
	}
	bank := newBank(1, slices.Repeat([][]int32{{0}}, cohort.Students/8)...)
	fit, _ := fitAndLoad(t, fitRequest(bank, cohort, sdk.Options{sweepsOption: "100"}))
	if len(fit.Report.Findings) > 0 {
		t.Errorf("the card says %q", fit.Report.Findings)
	}
}
