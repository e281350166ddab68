package factor

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// BenchmarkSweep times both halves of a sweep on all cores, with tables that fit in cache and tables that do not.
func BenchmarkSweep(b *testing.B) {
	const answersEach, n = 100, 13
	for _, size := range []struct{ students, exercises int }{{2000, 1000}, {10_000, 10_000}, {100_000, 10_000}} {
		random, responses := rand.New(rand.NewPCG(1, 1)), sdk.Responses{}
		for student := range int32(size.students) {
			for range answersEach {
				responses.Student = append(responses.Student, student)
				responses.Exercise = append(responses.Exercise, random.Int32N(int32(size.exercises)))
				responses.Score = append(responses.Score, float32(random.IntN(2)))
			}
			slices.Sort(responses.Exercise[student*answersEach:])
		}
		answers := NewAnswers(responses, size.students, size.exercises)
		students, exercises := standardStudents(size.students, n), standardStudents(size.exercises, n)
		prior := exercisePrior{mean: kernel.New(size.exercises, padded(n)), precision: pack(firstCovariance(n))}
		half := func(name string, update func()) {
			b.Run(fmt.Sprintf("%dx%d/%s", size.students, size.exercises, name), func(b *testing.B) {
				for b.Loop() {
					update()
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*responses.Len()), "ns/answer")
			})
		}
		half("students", func() { updateStudents(students, exercises, answers, 1) })
		half("exercises", func() { updateExercises(exercises, students, answers, 0, prior) })
	}
}
