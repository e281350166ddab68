package analysis

import (
	"slices"
	"testing"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/simulate"
)

func TestTriesAtOneExerciseDoNotMakeAConceptSecure(t *testing.T) {
	class := oneConcept(t)
	data, _ := simulate.Generate(simulate.Config{Students: 60, Exercises: 8, Concepts: 1, Answers: 8, MaxTags: 1})
	data.Exercises[0].Concepts = []string{"lone"}
	data.Concepts = append(data.Concepts, dataset.Concept{ID: "lone"})
	withLoneExercise := classOf(t, data, "")
	answers := func(class Class, exercise, count int, score float32) []dataset.Response {
		return slices.Repeat([]dataset.Response{{Exercise: class.Bank.Exercises[exercise].ID, Score: score}}, count)
	}
	drilled := answers(class, 0, 12, 1)
	for name, test := range map[string]struct {
		class   Class
		history []dataset.Response
		concept int
		want    Verdict
	}{
		"one exercise":           {class, drilled, 0, Developing},
		"and another, got wrong": {class, slices.Concat(drilled, answers(class, 1, 1, 0)), 0, Developing},
		"and another, got right": {class, slices.Concat(drilled, answers(class, 1, 1, 1)), 0, Secure},
		"the bank has no other":  {withLoneExercise, answers(withLoneExercise, 0, 12, 1), 1, Secure},
	} {
		class := withAnswers(test.class, test.history...)
		// With the lines this low, the model agrees whatever the exercise's ease.
		class.Settings = dataset.Settings{NeedsWorkBelow: 0.1, SecureFrom: 0.2}
		if got := must(diagnoseOne(t.Context(), class, "a")).Verdict(0, test.concept); got != test.want {
			t.Errorf("%s: the verdict is %v, want %v", name, got, test.want)
		}
		kept := must(ResultsOf(t.Context(), class))
		if got, _ := kept.Students[0].on(int32(test.concept)).judge(kept.lines()); got != test.want {
			t.Errorf("%s: the class's pages have %v, want %v", name, got, test.want)
		}
	}
}
