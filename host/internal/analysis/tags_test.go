package analysis

import (
	"fmt"
	"slices"
	"testing"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/simulate"
	"cogdiag/host/internal/supervisor"
	"cogdiag/host/internal/text"
	"cogdiag/internal/plugintest"
)

func tagSuggester(t *testing.T) func(*dataset.Dataset) []TagSuggestion {
	t.Helper()
	plugins := supervisor.New(supervisor.Config{Dirs: []string{plugintest.Dir(t, "embedder")}})
	t.Cleanup(plugins.Close)
	return func(data *dataset.Dataset) []TagSuggestion {
		suggestions, err := SuggestTags(t.Context(), text.NewSource(plugins), text.Request{}, data)
		if err != nil {
			t.Fatal(err)
		}
		return suggestions
	}
}

func TestHiddenTagsAreFound(t *testing.T) {
	suggest := tagSuggester(t)
	config := simulate.Config{Students: 1000, Exercises: 120, Concepts: 8, Answers: 120, MaxTags: 1}
	whole, _ := simulate.Generate(config)
	for _, test := range []struct{ text, answers bool }{{true, false}, {false, true}, {true, true}} {
		data := *whole
		data.Exercises = slices.Clone(whole.Exercises)
		for i := range data.Exercises {
			if i%5 == 0 {
				data.Exercises[i].Concepts = nil
			}
			if !test.text {
				data.Exercises[i].Text = ""
			}
		}
		if !test.answers {
			data.Responses = dataset.Responses{}
		}
		suggestions, hits := suggest(&data), 0
		for i, s := range suggestions {
			best, second := s.Concepts[0], s.Concepts[1]
			if best.ID == whole.Exercises[5*i].Concepts[0] && best.Score >= second.Score && best.Score <= 1 {
				hits++
			}
		}
		if len(suggestions) != 24 || hits < 21 {
			t.Errorf("%+v: %d of %d are right", test, hits, len(suggestions))
		}
	}
}

func TestNamesServeWhenNothingIsTagged(t *testing.T) {
	data := &dataset.Dataset{
		Exercises: []dataset.Exercise{
			{ID: "1", Text: "Add these fractions"}, {ID: "2", Text: "Find the volume of the cube"}, {ID: "3"},
		},
		Concepts: []dataset.Concept{
			{ID: "a", Name: "Angles"}, {ID: "f", Name: "Adding fractions"}, {ID: "v", Name: "Volume"},
		},
	}
	s := tagSuggester(t)(data)
	if got := fmt.Sprint(s[0].Concepts[0].ID, s[1].Concepts[0].ID, len(s[2].Concepts)); got != "fv0" {
		t.Errorf("got %s", got)
	}
}

func TestASuggestionIsOnlyAsSureAsItsExamplesAllow(t *testing.T) {
	suggest := tagSuggester(t)
	for examples, want := range map[int]float64{1: 0.5, 2: 0.75, 18: 0.95} {
		data := &dataset.Dataset{Concepts: []dataset.Concept{{ID: "Fractions"}}}
		for i := range examples + 1 {
			data.Exercises = append(data.Exercises,
				dataset.Exercise{ID: fmt.Sprintf("Q%02d", i), Text: "Work it out", Concepts: []string{"Fractions"}})
		}
		data.Exercises[0].Concepts = nil
		if got := suggest(data)[0].Concepts[0].Score; got != want {
			t.Errorf("from %d examples the score is %v, want %v", examples, got, want)
		}
	}
}
