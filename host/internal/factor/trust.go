package factor

import (
	"math"

	"cogdiag/internal/hash"
	"cogdiag/internal/kernel"
)

// Exercises are held out a fifth at a time, until all or enough have been.
const trustFolds, enoughTrials = 5, 1000

// trustText sets the prior of new exercises to lean on text as far as that predicts the ease of exercises held out
// from the regression. Text that tells nothing then costs next to nothing.
func (f *Fit) trustText(withText design) {
	if textComponents(f.bank) == 0 {
		return
	}
	tagsOnly, directions := withText.withoutText(), directionsOf(f.bank.ExerciseText)
	ease := kernel.Wrap(f.exercises.len(), 1, f.Eases())
	linear, local := bestTrust(runTrials([2]design{tagsOnly, withText}, directions, ease))

	fromTags := kernel.New(f.coefficients.Rows, f.coefficients.Cols)
	newRidge(tagsOnly).fit(fromTags.RowRange(0, tagsOnly.features()), f.exercises.mean)
	kernel.Linear(f.coefficients.Data, f.coefficients.Data, linear, 0)
	kernel.AddScaled(f.coefficients.Data, 1-linear, fromTags.Data)

	missed := withText.times(f.coefficients)
	kernel.Sub(missed.Data, f.exercises.mean.Data, missed.Data)
	kernel.Linear(missed.Data, missed.Data, local, 0)
	f.neighbours = neighbours{directions, missed}
}

// trial is one held-out exercise, under the regression without text and the one with it.
type trial struct {
	missed, correction [2]float32
}

func runTrials(regressions [2]design, directions, ease kernel.Matrix) []trial {
	var trials []trial
	for fold := uint64(0); fold < trustFolds && len(trials) < enoughTrials; fold++ {
		var held, kept []int32
		for exercise := range int32(ease.Rows) {
			if hash.Mix(0, uint64(exercise))%trustFolds == fold && len(held) < enoughTrials {
				held = append(held, exercise)
			} else {
				kept = append(kept, exercise)
			}
		}
		missed, corrections := kernel.New(ease.Rows, len(regressions)), kernel.New(len(held), len(regressions))
		for column, whole := range regressions {
			coefficients := kernel.New(whole.features(), 1)
			newRidge(whole.takeRows(kept)).fit(coefficients, ease.TakeRows(kept))
			for exercise, predicted := range whole.times(coefficients).Data {
				missed.Row(exercise)[column] = ease.Data[exercise] - predicted
			}
		}
		neighbours{directions.TakeRows(kept), missed.TakeRows(kept)}.correct(corrections, directions.TakeRows(held))
		for i, exercise := range held {
			trials = append(trials, trial{[2]float32(missed.Row(int(exercise))), [2]float32(corrections.Row(i))})
		}
	}
	return trials
}

// bestTrust returns the weights, in tenths, of the regression with text and of the neighbours that leave the least
// squared error. Both are 0 if chance could explain the gain, as it often can in a small bank.
func bestTrust(trials []trial) (linear, local float32) {
	const tenths, leastLogLikelihoodRatio = 10, 3
	squaredError := func(a, b float32) (sum float64) {
		for _, t := range trials {
			left := (1-a)*(t.missed[0]-b*t.correction[0]) + a*(t.missed[1]-b*t.correction[1])
			sum += float64(left * left)
		}
		return sum
	}
	least := squaredError(0, 0) * math.Exp(-2*leastLogLikelihoodRatio/float64(len(trials)))
	for i := range tenths + 1 {
		for j := range tenths + 1 {
			a, b := float32(i)/tenths, float32(j)/tenths
			if squares := squaredError(a, b); squares < least {
				least, linear, local = squares, a, b
			}
		}
	}
	return linear, local
}
