package main

import (
	"fmt"
	"slices"
	"testing"

	"cogdiag/sdk"
)

// BenchmarkSweep times a chain and a diagnosis on a short test that all students take, and on banks of which they
// answer a part. The ratio of the time to the sampler's own estimate should stay between 1/2 and 2.
func BenchmarkSweep(b *testing.B) {
	for _, size := range []struct{ students, exercises, answers, concepts, tags int }{
		{4000, 20, 20, 11, 3}, {1500, 600, 100, 30, 1}, {1000, 5000, 80, 100, 2},
	} {
		random, cohort := newNoise(1, 1), sdk.Cohort{Students: size.students}
		pick := func(n, of int) []int { return slices.Sorted(slices.Values(random.Perm(of)[:n])) }
		tags := make([][]int32, size.exercises)
		for exercise := range tags {
			for _, concept := range pick(size.tags, size.concepts) {
				tags[exercise] = append(tags[exercise], int32(concept))
			}
		}
		for student := range size.students {
			for _, exercise := range pick(size.answers, size.exercises) {
				answer(&cohort.Responses, student, exercise, float32(random.IntN(2)))
			}
		}
		bank := newBank(size.concepts, tags...)
		s := &sampler{exercises: newExercises(&bank, measureRules{setting: learned})}
		answers := trainingTable(&cohort, s.exercises, size.concepts)
		c := s.start(nil, answers, random)
		b.Run(fmt.Sprintf("%dx%d/chain", size.students, size.exercises), func(b *testing.B) {
			for b.Loop() {
				c.sweep()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/s.work(answers), "time/estimate")
		})
		fixed := newPopulation(c.parameters)
		b.Run(fmt.Sprintf("%dx%d/student", size.students, size.exercises), func(b *testing.B) {
			for b.Loop() {
				fixed.given(responsesOf(&cohort, 0))
			}
		})
	}
}
