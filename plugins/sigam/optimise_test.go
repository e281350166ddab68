package main

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	w := mixedWorld(60)
	exercises := newExercises(&w.bank, measureRules{setting: learned})
	all := cutHistories(&w.cohort, exercises, 12)
	dense := all.chunks(everyPiece(all), len(exercises))
	sparse := slices.Clone(dense)
	for i := range sparse {
		sparse[i].dense = tensor.Matrix{}
	}
	p := &parameters{difficulty: make([]float32, len(w.bank.Concepts)), exercises: exercises, sigma: 0.3}
	at, l := randomPoint(p, 1, newNoise(1, 1)), newLikelihood(p, 1024, newNoise(2, 2))
	logPosterior := func() (sum float64) {
		p.moveTo(at)
		l.redraw(newNoise(3, 3))
		for _, c := range dense {
			_, logLikelihoods := l.weigh(c)
			sum += floats.Sum(logLikelihoods)
		}
		return sum + p.logPrior(at)
	}
	want := make([]float64, len(at.all))
	for i := range want {
		const step = 0.01
		at.all[i] += step
		above := logPosterior()
		at.all[i] -= 2 * step
		want[i] = (above - logPosterior()) / (2 * step)
		at.all[i] += step
	}
	logPosterior()
	for _, batch := range [][]chunk{dense, sparse} {
		gradient := newPoint(p)
		p.setPriorGradient(gradient, at)
		l.addGradient(gradient, at, batch, 1)
		for i, slope := range gradient.all {
			near(t, "a slope", slope, want[i], 0.05+0.02*math.Abs(want[i]))
		}
	}
}

func everyPiece(p pieces) (rows []int32) {
	for piece := range p.len() {
		rows = append(rows, int32(piece))
	}
	return rows
}

// estimateIn reads a row of a table.
func estimateIn(values []float64) estimate {
	return estimate{value: values[0], low: values[1], high: values[2], determined: values[3] == 1}
}

func TestSeedsAgreeAndIntervalsHoldTheTruth(t *testing.T) {
	w := mixedWorld(600)
	request := fitRequest(w.bank, w.cohort, nil)
	first, s := fitAndLoad(t, request)
	request.Seed++
	second, _ := fitAndLoad(t, request)
	var determined, covered, known int
	for _, table := range first.Report.Tables {
		for _, row := range table.Rows {
			one, other := estimateIn(row.Values), estimateIn(cells(t, &second.Report, table.Name, row.Label))
			if one.determined {
				determined++
				if other.value < one.low || other.value > one.high {
					t.Errorf("the %s of %s is %+v with one seed, and %+v with another",
						table.Name, row.Label, one, other)
				}
			}
			first := w.truth.exercises[0]
			truth, ok := map[string]float32{"slip": first.slip, "guess": first.guess}[table.Name]
			if ok {
				known++
				if one.low <= float64(truth) && float64(truth) <= one.high {
					covered++
				}
			}
		}
	}
	if determined < known/2 || covered < known*3/4 {
		t.Errorf("%d parameters are determined, and %d of %d intervals hold the truth", determined, covered, known)
	}
	// The report on an exercise and that on the fit give one guess.
	guess := must(s.Explain(t.Context(), 3, &sdk.Query{})).Figures[1].Value
	near(t, "the explained guess", guess, cells(t, &first.Report, "guess", "e3")[0], 1e-6)
}

func TestWhatPeaksDisagreeOnIsUndetermined(t *testing.T) {
	easy, hard := -1.5, 1.5
	e := acrossPeaks([]float64{easy, hard}, 0.1, 0.1, difficultyScale)
	if e.determined || e.low > easy || e.high < hard {
		t.Errorf("got %+v", e)
	}
	// One peak is lower for every student, and one only by the luck of which students there are.
	peaks := slices.Repeat([]peak{{ofPieces: make([]float64, 100)}}, 5)
	peaks[3] = peak{height: -4, ofPieces: slices.Repeat([]float64{-0.04}, 100)}
	peaks[4] = peak{height: -5, ofPieces: slices.Repeat([]float64{1, -1.1}, 50)}
	if kept := highPeaks(peaks); len(kept) != 4 || kept[3].height != -5 {
		t.Errorf("%d peaks contend", len(kept))
	}
}

func TestFitIsRepeatableAndStopsWhenCancelled(t *testing.T) {
	w := mixedWorld(40)
	request := fitRequest(w.bank, w.cohort, nil)
	first, _ := fitAndLoad(t, request)
	request.Threads = 1
	if second, _ := fitAndLoad(t, request); !reflect.DeepEqual(first, second) {
		t.Error("the number of threads changes the fit")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (fuzzyCDF{}).Fit(ctx, request); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled fit gives %v", err)
	}
}

// The students follow a logistic model, with a strength of their own on each skill. Their histories are cut into
// pieces, and the bank into blocks.
func TestIntervalsCoverStudentsOfAnotherModel(t *testing.T) {
	const skills, perSkill, trained, diagnosed = 15, 20, 300, 60
	random, tags, ease := newNoise(5, 5), [][]int32{}, []float64{}
	query := &sdk.Query{}
	for skill := range int32(skills) {
		var sample []int32
		for range perSkill {
			sample = append(sample, int32(len(tags)))
			tags, ease = append(tags, []int32{skill}), append(ease, random.NormFloat64())
		}
		query.Grid, query.Concepts = append(query.Grid, sample...), append(query.Concepts, skill)
		query.Samples.Append(sample...)
	}
	simulate := func(students, answers int) (sdk.Cohort, tensor.Matrix) {
		cohort, truth := sdk.Cohort{Students: students}, tensor.New(students, skills)
		for student := range students {
			general, chances := random.NormFloat64(), make([]float64, len(tags))
			for skill := range skills {
				level := general + 0.6*random.NormFloat64()
				for _, exercise := range query.Samples.Row(skill) {
					chances[exercise] = tensor.Logistic(level + ease[exercise])
					truth.Row(student)[skill] += float32(chances[exercise] / perSkill)
				}
			}
			for _, exercise := range slices.Sorted(slices.Values(random.Perm(len(tags))[:answers])) {
				answer(&cohort.Responses, student, exercise, float32(math.Floor(random.Float64()+chances[exercise])))
			}
		}
		return cohort, truth
	}
	cohort, _ := simulate(trained, 80)
	_, s := fitAndLoad(t, fitRequest(newBank(skills, tags...), cohort, nil))
	for _, answers := range []int{5, 80, 300} {
		var truth tensor.Matrix
		query.Cohort, truth = simulate(diagnosed, answers)
		scores, covered := must(s.Score(t.Context(), query)), 0.0
		for i, score := range truth.Data {
			if scores.Low.Data[i] <= score && score <= scores.High.Data[i] {
				covered += 1 / float64(len(truth.Data))
			}
		}
		near(t, "the coverage", covered, 0.9, 0.05)
	}
}

func TestAHugeBankIsRefusedByNamingAModelThatFits(t *testing.T) {
	_, err := planEffort(maxExercises+1, maxExercises+1)
	if sdk.CodeOf(err) != sdk.CodeUnsupported || !strings.Contains(err.Error(), "use sigam") {
		t.Errorf("got %v", err)
	}
}
