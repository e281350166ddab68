package simulate

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cogdiag/sdk/fuzzy"
)

func sugenoConfig(measures string, students, exercises int) Config {
	config := SugenoDefaults
	config.Measures, config.Students, config.Exercises = measures, students, exercises
	return config.clamped()
}

func TestSugenoScoresFollowTheModel(t *testing.T) {
	for _, measures := range []string{Interactions, Strategies, Mixed} {
		data, model := generateSugeno(sugenoConfig(measures, 1500, 10))
		var scores, expected [2]float64
		for i, score := range data.Responses.Score {
			exercise := int(data.Responses.Exercise[i])
			described := data.Exercises[exercise]
			isSubjective := exercise >= 6
			isPartial := score > 0 && score < 1
			if isPartial && !isSubjective || described.Subjective != isSubjective {
				t.Fatalf("%s: exercise %d has the score %g, and is %+v", measures, exercise, score, described)
			}
			p := model.probability(int(data.Responses.Student[i]), exercise)
			half := int(2 * p)
			scores[half], expected[half] = scores[half]+float64(score), expected[half]+p
		}
		for half := range scores {
			if math.Abs(scores[half]/expected[half]-1) > 0.05 {
				t.Errorf("%s: the scores sum to %.0f where the model expects %.0f",
					measures, scores[half], expected[half])
			}
		}
		if got := len(data.Exercises[0].Strategies); (got == 2) != (measures == Strategies) {
			t.Errorf("%s: an exercise has %d strategies", measures, got)
		}
	}
}

func TestRandomMeasuresAreValidAndShowBothInteractions(t *testing.T) {
	var indices []float64
	for _, e := range newSugenoModel(sugenoConfig(Interactions, 1, 40)).exercises {
		if _, err := fuzzy.New(make([]string, len(e.tags)), e.measure.Sets(), e.measure.Values); err != nil {
			t.Fatal(err)
		}
		indices = append(indices, fuzzy.Interactions(e.measure)[0][1])
	}
	if slices.Min(indices) > -0.2 || slices.Max(indices) < 0.2 {
		t.Errorf("the interaction indices run only from %g to %g", slices.Min(indices), slices.Max(indices))
	}
}

func TestWriteSugeno(t *testing.T) {
	dir := t.TempDir()
	if _, err := Write(dir, sugenoConfig(Strategies, 5, 10), 2); err != nil {
		t.Fatal(err)
	}
	wantLines := map[string]int{
		"strategies.csv": 21, "measures.csv": 21, "truth.csv": 21, "eta.csv": 51, "new/eta.csv": 21,
	}
	for name, lines := range wantLines {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil || strings.Count(string(text), "\n") != lines {
			t.Errorf("%s should have %d lines: %v\n%s", name, lines, err, text)
		}
	}
	oneConcept := sugenoConfig(Mixed, 5, 10)
	oneConcept.Concepts = 1
	for field, config := range map[string]Config{"measures": sugenoConfig("d3", 5, 10), "max-tags": oneConcept} {
		if err := config.Check(); err == nil || !strings.HasPrefix(err.Error(), field) {
			t.Errorf("%+v gives %v, want an error about %s", config, err, field)
		}
	}
}
