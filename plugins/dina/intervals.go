package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"cogdiag/sdk"
)

// A 90% interval leaves out this share on each side, which is this many standard deviations of a normal.
const tail, tailDeviations = 0.05, 1.645

// interval gives quantiles of one concept's expected score over a student's classes. Each class's score is first
// moved outwards by the uncertainty in guess and slip, which is all that remains once the class is certain.
type interval struct {
	// lows ascend and highs descend.
	lows, highs []classScore
}

type classScore struct {
	class int
	score float64
}

// intervals returns one for each of the query's concepts. The host asks about the same samples again and again,
// and ordering the classes costs far more than a student does, so they are kept.
func (s *scorer) intervals(query *sdk.Query) []interval {
	intervals := make([]interval, len(query.Concepts))
	for column := range intervals {
		var sample []int32
		for _, position := range query.Samples.Row(column) {
			sample = append(sample, query.Grid[position])
		}
		key := fmt.Sprint(sample)
		kept, ok := s.bySample.Load(key)
		if !ok {
			kept, _ = s.bySample.LoadOrStore(key, s.newInterval(sample))
		}
		intervals[column] = kept.(interval)
	}
	return intervals
}

func (s *scorer) newInterval(sample []int32) interval {
	lows, highs := make([]classScore, s.classes()), make([]classScore, s.classes())
	for class, example := range s.example {
		var sum, variance, bias float64
		for _, exercise := range sample {
			r := s.fitted.exercises[exercise]
			chance, answers := r.guess, r.guessAnswers
			if s.rules[s.ruleOf[exercise]].metBy(example) {
				chance, answers = 1-r.slip, r.slipAnswers
			}
			sum += chance
			variance += chance * (1 - chance) / (answers + 1)
			bias += priorError * priorAnswers / answers
		}
		margin, n := tailDeviations*math.Sqrt(variance+bias*bias), float64(len(sample))
		lows[class], highs[class] = classScore{class, (sum - margin) / n}, classScore{class, (sum + margin) / n}
	}
	slices.SortFunc(lows, func(a, b classScore) int { return cmp.Compare(a.score, b.score) })
	slices.SortFunc(highs, func(a, b classScore) int { return cmp.Compare(b.score, a.score) })
	return interval{lows, highs}
}

func (i interval) bounds(b *block, sheet int) (low, high float32) {
	return endOfTail(i.lows, b, sheet), endOfTail(i.highs, b, sheet)
}

func endOfTail(ordered []classScore, b *block, sheet int) float32 {
	i := 0
	for mass := b.class(ordered[0].class)[sheet]; mass < tail; mass += b.class(ordered[i].class)[sheet] {
		i++
	}
	return probability(ordered[i].score)
}
