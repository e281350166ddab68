package analysis

import (
	"math"
	"slices"
	"testing"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/simulate"
)

func oneConcept(t *testing.T) Class {
	t.Helper()
	data, _ := simulate.Generate(simulate.Config{Students: 60, Exercises: 40, Concepts: 1, Answers: 40, MaxTags: 1})
	return classOf(t, data, "")
}

func TestTheMarksAreOfAboutTheLastTenAnswers(t *testing.T) {
	class := oneConcept(t)
	// sitting answers a different exercise with each mark, and tries answers the same one.
	sitting := func(time int64, first int, marks string) (responses []dataset.Response) {
		for i, mark := range marks {
			exercise := class.Bank.Exercises[first+i].ID
			responses = append(responses, dataset.Response{Exercise: exercise, Score: float32(mark - '0'), Time: time})
		}
		return responses
	}
	tries := func(time int64, marks string) (responses []dataset.Response) {
		for _, mark := range marks {
			responses = append(responses, sitting(time, 39, string(mark))...)
		}
		return responses
	}
	type history = [][]dataset.Response
	for name, c := range map[string]struct {
		history history
		want    float64
	}{
		"a few answers all count":     {history{sitting(day(0), 0, "000"), sitting(day(1), 3, "1")}, 0.25},
		"one long sitting":            {history{sitting(0, 0, "00000000001111111111")}, 0.5},
		"the same, the other way":     {history{sitting(0, 0, "11111111110000000000")}, 0.5},
		"older answers drop out":      {history{sitting(day(0), 20, "00000000"), sitting(day(1), 0, "1111111111")}, 1},
		"a sitting fills up the room": {history{sitting(day(0), 0, "00000011"), sitting(day(1), 8, "111111")}, 0.7},
		"tries have an order":         {history{tries(0, "000000001111111111")}, 1},
		"tries fill up the room":      {history{tries(day(0), "11110001"), sitting(day(1), 0, "111111")}, 0.7},
		"second tries hide no first":  {history{sitting(0, 0, "0000000000"), sitting(0, 0, "1111111111")}, 0.5},
	} {
		diagnosis := must(diagnoseOne(t.Context(), withAnswers(class, slices.Concat(c.history...)...), "a"))
		if got := float64(diagnosis.Marks(0, 0)); !(math.Abs(got-c.want) < 1e-6) {
			t.Errorf("%s: the marks are %v, want %v", name, got, c.want)
		}
	}
}
