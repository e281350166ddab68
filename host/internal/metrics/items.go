package metrics

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"cogdiag/host/internal/dataset"
	"cogdiag/internal/kernel"
)

// Item is how one exercise's first attempts go with the students' scores on other exercises.
type Item struct {
	// All is every answer. Strong and Weak are those of the students who are above and below average elsewhere.
	All, Strong, Weak Tally
	// Correlation is that of the score with the student's level elsewhere. It is 0 if either is constant.
	Correlation float64
}

// Tally counts answers and sums their scores.
type Tally struct {
	Answers int
	Earned  float64
}

func (t *Tally) add(score float32) {
	t.Answers++
	t.Earned += float64(score)
}

// Mean returns the mean score. There must be an answer.
func (t Tally) Mean() float64 { return t.Earned / float64(t.Answers) }

// FirstAttempts returns the responses without the repeats.
func FirstAttempts(r dataset.Responses) dataset.Responses {
	first, _ := (&dataset.Dataset{Responses: r}).Counted(dataset.First)
	return first
}

// Items describes each exercise, from first attempts.
func Items(r dataset.Responses, students, exercises int) []Item {
	trivial := FitTrivial(r, students, exercises)
	items, fits := make([]Item, exercises), make([]moments, exercises)
	for lo, hi := range runs(r.Student) {
		weight := float32(hi - lo + studentPrior)
		for i := lo; i < hi; i++ {
			exercise, score := r.Exercise[i], r.Score[i]
			items[exercise].All.add(score)
			if hi-lo == 1 {
				continue
			}
			elsewhere := (trivial.Residuals[r.Student[i]]*weight - (score - trivial.Means[exercise])) / (weight - 1)
			fits[exercise].add(float64(elsewhere), float64(score))
			if elsewhere > 0 {
				items[exercise].Strong.add(score)
			} else {
				items[exercise].Weak.add(score)
			}
		}
	}
	for exercise := range items {
		items[exercise].Correlation, _ = fits[exercise].correlation()
	}
	return items
}

// Reversed returns the exercises that weaker students get right more than stronger ones, the plainest case first.
// The larger the bank, the more evidence it takes, so that a sound bank seldom has any.
func Reversed(items []Item) []int32 {
	const (
		minEachHalf    = 6
		maxCorrelation = -0.15
		// falseAlarms is how many are expected in a bank whose exercises all had nothing to do with ability.
		falseAlarms = 0.2
	)
	testable := slices.DeleteFunc(kernel.Count(len(items)), func(exercise int32) bool {
		strong, weak := items[exercise].Strong.Answers, items[exercise].Weak.Answers
		return min(strong, weak) < minEachHalf
	})
	level := min(falseAlarms/float64(len(testable)), 0.025)
	reversed := slices.DeleteFunc(testable, func(exercise int32) bool {
		item := items[exercise]
		if item.Correlation > maxCorrelation || item.Strong.Mean() >= item.Weak.Mean() {
			return true
		}
		// This is the permutation test's normal limit, which unlike Student's t holds up when nearly all are right.
		answers := item.Strong.Answers + item.Weak.Answers
		return distuv.UnitNormal.CDF(item.Correlation*math.Sqrt(float64(answers-1))) > level
	})
	slices.SortStableFunc(reversed, func(a, b int32) int {
		return cmp.Compare(items[a].Correlation, items[b].Correlation)
	})
	return reversed
}
