package api_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/api"
	"cogdiag/host/internal/report"
	"cogdiag/host/internal/simulate"
)

// learningServer has a model of students who learn, and then a further student for each of the lengths, named after it.
func learningServer(
	tb testing.TB, config simulate.Config, training string, plugins []string, lengths ...int,
) *testServer {
	config.Learning = true
	c := newTestServer(tb, plugins...)
	data, _ := simulate.Generate(config)
	c.uploadDataset(maths+"/files", data)
	c.train(training)
	for _, length := range lengths {
		config.Students, config.Answers = 1, length
		alone, _ := simulate.Generate(config)
		var answers []string
		for _, position := range alone.History(0) {
			r := alone.Response(int(position))
			answers = append(answers, fmt.Sprintf(`{"student": "%d", "exercise": %q, "score": %v, "time": %d}`,
				length, r.Exercise, r.Score, r.Time/1000))
		}
		c.raw(post, maths+"/responses", batch(answers...), http.StatusOK)
	}
	return c
}

func TestTimeReachesPredictionsPracticeAndTrends(t *testing.T) {
	size := simulate.Config{Students: 150, Exercises: 60}
	c := learningServer(t, size, `{"model": "factors"}`, []string{"embedder"}, 50)
	portrait := fetch[analysis.Portrait](c.client, maths+"/students/50/portrait")
	latest := portrait.Answers[0].Exercise
	pairs := func(times ...string) string {
		for i, time := range times {
			times[i] = fmt.Sprintf(`{"student": "50", "exercise": %q, "time": %q}`, latest, time)
		}
		return `{"pairs": [` + strings.Join(times, ",") + `]}`
	}
	body := pairs(portrait.Answers[0].Time.Format("2006-01-02T15:04:05Z"), "2027-03-01")
	predicted := ask[report.PredictionDocument](c.client, post, maths+"/predict", body, http.StatusOK).Predictions
	if predicted[0].Probability == predicted[1].Probability {
		t.Errorf("a retry and a try months later are both %v", predicted[0].Probability)
	}
	refusal := c.raw(post, maths+"/predict", pairs("2027-03-01", "soon"), http.StatusUnprocessableEntity)
	if !strings.Contains(refusal, "pairs[1].time") {
		t.Errorf("a time that cannot be read gave %s", refusal)
	}

	next := maths + "/students/50/next?exercise=" + latest
	now := fetch[api.Advice](c.client, next+"&as_of="+portrait.Answers[0].Time.Format("2006-01-02"))
	later := fetch[api.Advice](c.client, next+"&as_of=2028-01-01")
	if len(now.Exercises) != 0 || len(later.Exercises) != 1 || !later.Exercises[0].Again {
		t.Errorf("at once it gives %+v, and a year later %+v", now.Exercises, later.Exercises)
	}

	trend := fetch[report.TrendDocument](c.client, maths+"/students/50/trend")
	isAsInPortrait := trend.Direction == portrait.Overall.Direction && len(trend.Points) == len(portrait.Overall.Steps)
	if trend.Direction == analysis.NoDirection || !isAsInPortrait {
		t.Errorf("the trend is %s, and the portrait has %+v", trend.Direction, portrait.Overall)
	}
}

// BenchmarkAStudentWhoLearns times round trips over loopback for a stored student, with simplecd.
func BenchmarkAStudentWhoLearns(b *testing.B) {
	config := simulate.Config{Students: 500, Exercises: 950, Concepts: 57, Answers: 100, MaxTags: 1}
	c := learningServer(b, config, `{}`, []string{"simplecd", "embedder"}, 100, 5000)
	for _, student := range []string{"100", "5000"} {
		for _, request := range []struct{ name, method, path, body string }{
			{"diagnosis", get, "/students/" + student + "/diagnosis", ""},
			{"predict", post, "/predict", `{"pairs": [{"student": "` + student + `", "exercise": "e001"}]}`},
			{"trend", get, "/students/" + student + "/trend", ""},
		} {
			b.Run(student+"_answers/"+request.name, func(b *testing.B) {
				for b.Loop() {
					status, _ := c.call(request.method, maths+request.path, []byte(request.body), io.Discard)
					if status != http.StatusOK {
						b.Fatal(status)
					}
				}
			})
		}
	}
}
