package main

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"cogdiag/sdk/tensor"
)

const (
	// maxChecked bounds the exercises whose fit is measured, as the work grows with their square.
	maxChecked = 300
	// leastInPair is how many students must have answered two exercises for their correlation to count.
	leastInPair = 20
)

// mostAnswered returns the exercises to check, the most answered first.
func (e *em) mostAnswered() []int {
	exercises := make([]int, e.exercises())
	for i := range exercises {
		exercises[i] = i
	}
	slices.SortStableFunc(exercises, func(a, b int) int {
		return cmp.Compare(e.answersTo(b).total(), e.answersTo(a).total())
	})
	return exercises[:min(len(exercises), maxChecked)]
}

// chancesByClass has a row for each of some exercises.
func (l *lattice) chancesByClass(p parameters, exercises []int) tensor.Matrix {
	chances := tensor.New(len(exercises), l.classes())
	for row, exercise := range exercises {
		for class, example := range l.example {
			chances.Row(row)[class] = float32(p.chances[l.firstGroup(exercise)+l.groupOf(exercise, example)])
		}
	}
	return chances
}

// rmsea is the item fit of Kunina-Habenicht, Rupp and Wilhelm (2009) for a checked exercise: how far the share of each
// outcome in each class lies from the model's chance.
func (c *posteriorSums) rmsea(place int, chances []float32, shares []float64) float64 {
	var sum float64
	for class, share := range shares {
		r := record{float64(c.outcomes.At(right(place), class)), float64(c.outcomes.At(wrong(place), class))}
		gap := r.rate() - float64(chances[class])
		sum += 2 * share * gap * gap
	}
	return math.Sqrt(sum)
}

// pairFit compares each pair of exercises' table of right and wrong with the model's.
type pairFit struct {
	pairs int
	// The gaps are between the observed and the expected correlation.
	absoluteGaps, squaredGaps float64
	// largestChiSquare is that of worst, a pair of exercises.
	largestChiSquare float64
	worst            [2]int
}

// crossTable counts students by whether each of two exercises was right.
type crossTable [2][2]float64

func (t crossTable) total() float64 { return t[0][0] + t[0][1] + t[1][0] + t[1][1] }

// correlation is NaN if everyone had one outcome on either exercise.
func (t crossTable) correlation() float64 {
	margins := (t[0][0] + t[0][1]) * (t[1][0] + t[1][1]) * (t[0][0] + t[1][0]) * (t[0][1] + t[1][1])
	return (t[0][0]*t[1][1] - t[0][1]*t[1][0]) / math.Sqrt(margins)
}

// fitPairs takes those who answered both of a pair to be spread over the classes like all who answered the rarer one.
func (c *posteriorSums) fitPairs(students tensor.Lists, chances tensor.Matrix) (fit pairFit) {
	had := c.studentsByOutcome(students)
	weighted := make([]float32, chances.Cols)
	for second := range c.checked {
		shares := make([]float32, chances.Cols)
		tensor.Add(shares, c.outcomes.Row(wrong(second)), c.outcomes.Row(right(second)))
		tensor.Linear(shares, shares, 1/max(tensor.Sum(shares), minShare), 0)
		tensor.Mul(weighted, shares, chances.Row(second))
		onSecond := float64(tensor.Sum(weighted))
		for first := range second {
			var observed crossTable
			for cell := range 4 {
				observed[cell/2][cell%2] = inBoth(had[wrong(first)+cell/2], had[wrong(second)+cell%2])
			}
			if observed.total() < leastInPair {
				continue
			}
			onFirst := float64(tensor.Dot(shares, chances.Row(first)))
			onBoth := float64(tensor.Dot(weighted, chances.Row(first)))
			expected := crossTable{{1 - onFirst - onSecond + onBoth, onSecond - onBoth}, {onFirst - onBoth, onBoth}}
			fit.add(observed, expected, [2]int{c.checked[first], c.checked[second]})
		}
	}
	return fit
}

// add takes the expected table as shares.
func (f *pairFit) add(observed, expected crossTable, pair [2]int) {
	gap := observed.correlation() - expected.correlation()
	if math.IsNaN(gap) || math.IsInf(gap, 0) {
		return
	}
	f.pairs++
	f.absoluteGaps += math.Abs(gap)
	f.squaredGaps += gap * gap
	cells := make([]float64, 4)
	for cell := range cells {
		students := observed.total() * max(expected[cell/2][cell%2], minRate)
		cells[cell] = (observed[cell/2][cell%2] - students) / math.Sqrt(students)
	}
	if chiSquare := floats.Dot(cells, cells); chiSquare > f.largestChiSquare {
		f.largestChiSquare, f.worst = chiSquare, pair
	}
}

// significance is the p value of the worst pair, adjusted for their number (Chen, de la Torre and Zhang, 2013).
func (f *pairFit) significance() float64 {
	return min(float64(f.pairs)*distuv.ChiSquared{K: 1}.Survival(f.largestChiSquare), 1)
}

// studentsByOutcome has a bit for each student, for each outcome of the checked exercises. Only a first try counts.
func (c *posteriorSums) studentsByOutcome(students tensor.Lists) [][]uint64 {
	had := make([][]uint64, 2*len(c.checked))
	for outcome := range had {
		had[outcome] = make([]uint64, students.Len()/64+1)
	}
	places := map[int32]int{}
	for place, exercise := range c.checked {
		places[int32(exercise)] = place
	}
	for student := range students.Len() {
		outcomes := students.Row(student)
		for i, outcome := range outcomes {
			isFirstTry := i == 0 || outcomes[i-1]/2 != outcome/2
			if place, isChecked := places[outcome/2]; isChecked && isFirstTry {
				had[wrong(place)+int(outcome%2)][student/64] |= 1 << (student % 64)
			}
		}
	}
	return had
}

func inBoth(a, b []uint64) float64 {
	count := 0
	for i, word := range a {
		count += bits.OnesCount64(word & b[i])
	}
	return float64(count)
}
