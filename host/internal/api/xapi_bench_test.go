package api_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/google/uuid"
)

// benchStatement is about 900 bytes long, as a platform's statement with a definition and a context is.
const benchStatement = `{"id":"%s","timestamp":"%s",` +
	`"actor":{"objectType":"Agent","name":"Pupil %[3]d",` +
	`"account":{"homePage":"https://lms.example.org","name":"%[3]d"}},` +
	`"verb":{"id":"http://adlnet.gov/expapi/verbs/answered","display":{"en-US":"answered"}},` +
	`"object":{"objectType":"Activity","id":"https://lms.example.org/question/%[4]d","definition":{` +
	`"type":"http://adlnet.gov/expapi/activities/cmi.interaction","interactionType":"choice",` +
	`"name":{"en-US":"Question %[4]d"},"description":{"en-US":"Which of these fractions is the largest?"},` +
	`"correctResponsesPattern":["b"]}},` +
	`"result":{"score":{"raw":%[5]d,"min":0,"max":4},"completion":true,"response":"b","duration":"PT21S"},` +
	`"context":{"platform":"An LMS","language":"en-US","registration":"%[1]s",` +
	`"contextActivities":{"parent":[{"objectType":"Activity","id":"https://lms.example.org/quiz/7"}]}}}`

// BenchmarkStatements posts batches over loopback, one at a time, and each is on disk before the next. The store starts
// empty, so every student and exercise is new once. Run it with -benchtime=1000x to move the journal several times.
func BenchmarkStatements(b *testing.B) {
	const exercises = 1000
	for _, size := range []struct{ batch, students int }{{1000, 10_000}, {1000, 100_000}, {100, 10_000}} {
		b.Run(fmt.Sprintf("batches_of_%d_by_%d_students", size.batch, size.students), func(b *testing.B) {
			c := newRecordsServer(b).speakingXAPI()
			random, when := rand.New(rand.NewPCG(1, 2)), time.Date(2026, time.September, 1, 9, 0, 0, 0, time.UTC)
			var body []byte
			for b.Loop() {
				b.StopTimer()
				body = append(body[:0], '[')
				for range size.batch {
					when = when.Add(time.Second)
					body = fmt.Appendf(body, benchStatement+",", uuid.NewString(), when.Format(time.RFC3339),
						random.IntN(size.students), random.IntN(exercises), random.IntN(5))
				}
				body[len(body)-1] = ']'
				b.StartTimer()
				if status, _ := c.call(post, statements, body, io.Discard); status != http.StatusOK {
					b.Fatal(status)
				}
			}
			if stored := c.size().Responses; stored != b.N*size.batch {
				b.Fatalf("%d responses are stored", stored)
			}
			b.ReportMetric(float64(b.N*size.batch)/b.Elapsed().Seconds(), "statements/s")
		})
	}
}
