package api_test

import (
	"io"
	"net/http"
	"os"
	"testing"

	"github.com/go-json-experiment/json"

	"cogdiag/host/internal/api"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/simulate"
)

// BenchmarkDiagnose times round trips over loopback to a simplecd model with its plugin in another process.
// The model is trained on the folder in COGDIAG_BENCH_DATA or, without that, on simulated data.
func BenchmarkDiagnose(b *testing.B) {
	size := simulate.Config{Students: 1000, Exercises: 950, Concepts: 57, Answers: 100, MaxTags: 1}
	data, _ := simulate.Generate(size)
	if dir := os.Getenv("COGDIAG_BENCH_DATA"); dir != "" {
		var err error
		if data, _, err = ingest.ReadPaths([]string{dir}, ingest.Options{}); err != nil {
			b.Fatal(err)
		}
	}
	c := serve(b, handlerOf(b, "simplecd", data, "simplecd", "embedder"))
	for _, size := range []struct {
		name              string
		students, answers int
	}{{"empty", 0, 0}, {"1_student_100_answers", 1, 100}, {"126_students_1024_answers", 126, 1024}} {
		body := must(json.Marshal(cohortOf(data, size.students, size.answers)))
		b.Run(size.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if status, _ := c.call(http.MethodPost, diagnosePath, body, io.Discard); status != http.StatusOK {
					b.Fatal(status)
				}
			}
		})
	}
}

// cohortOf deals out answers to students, each to another of the exercises that data has responses to.
func cohortOf(data *dataset.Dataset, students, answers int) api.Cohort {
	cohort := api.Cohort{Students: make([]api.StudentAnswers, students)}
	taken := map[[2]int]bool{}
	for i := 0; len(taken) < answers; i++ {
		student, exercise := len(taken)%students, int(data.Responses.Exercise[i])
		if pair := [2]int{student, exercise}; !taken[pair] {
			taken[pair] = true
			entry := &cohort.Students[student]
			entry.ID = data.Students[student].ID
			mark := api.Mark{Score: new(float64(data.Responses.Score[i]))}
			entry.Responses = append(entry.Responses, api.Response{Exercise: data.Exercises[exercise].ID, Mark: mark})
		}
	}
	return cohort
}
