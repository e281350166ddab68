package simulate

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
)

func TestAnswersFollowTheTruth(t *testing.T) {
	data, truth := Generate(Config{Students: 1000, Exercises: 60, Concepts: 4, Answers: 40, MaxTags: 3, Seed: 1})
	if counted, _ := data.Counted(dataset.First); counted.Len() != 40_000 {
		t.Fatalf("%d different answers", counted.Len())
	}
	var bins [5]struct{ count, excess float64 }
	r := data.Responses
	for i := range r.Len() {
		probability := truth.Probability(int(r.Student[i]), int(r.Exercise[i]))
		bin := &bins[int(probability*5)]
		bin.count++
		bin.excess += float64(r.Score[i]) - probability
	}
	for i, bin := range bins {
		if bin.count < 1000 || math.Abs(bin.excess) > 2*math.Sqrt(bin.count) {
			t.Errorf("bin %d: %+v", i, bin)
		}
	}
	var ability, first, second, mastery, expected []float64
	for s := range data.Students {
		ability = append(ability, truth.Ability(s))
		first = append(first, truth.Strength(s, 0))
		second = append(second, truth.Strength(s, 1))
		masteries, expectations := truth.Diagnosis(s)
		mastery, expected = append(mastery, masteries[0]), append(expected, expectations[0])
	}
	for name, figure := range map[string]struct{ got, want float64 }{
		"spread of ability":             {stat.StdDev(ability, nil), abilitySpread},
		"spread of strength":            {stat.StdDev(first, nil), strengthSpread},
		"two strengths":                 {stat.Correlation(first, second, nil), 0},
		"mastery with expected score":   {stat.Correlation(mastery, expected, nil), 1},
		"strength with general ability": {stat.Correlation(first, ability, nil), 0},
	} {
		if math.Abs(figure.got-figure.want) > 0.1 {
			t.Errorf("%s: %+v", name, figure)
		}
	}
}

func TestSeedDecidesEverything(t *testing.T) {
	config := Config{Students: 20, Seed: 3}
	first, _ := Generate(config)
	again, _ := Generate(config)
	config.Seed++
	other, _ := Generate(config)
	if !reflect.DeepEqual(first, again) || reflect.DeepEqual(first.Responses, other.Responses) {
		t.Error("the data does not follow the seed")
	}
}

func TestWrite(t *testing.T) {
	dir, config := t.TempDir(), Config{Students: 9, Exercises: 30, Concepts: 20, Answers: 100, MaxTags: 2}
	if _, err := Write(dir, config, 2); err != nil {
		t.Fatal(err)
	}
	data, notes, err := ingest.ReadPaths([]string{dir}, ingest.Options{})
	if want, _ := Generate(config); err != nil || notes != nil || !reflect.DeepEqual(data, want) {
		t.Fatalf("the folder is not the generated data: %v, %v", notes, err)
	}
	newcomers, _, err := ingest.ReadPaths([]string{filepath.Join(dir, NewcomersFolder)}, ingest.Options{})
	newStudents := []dataset.Student{{ID: "s10"}, {ID: "s11"}}
	if err != nil || !reflect.DeepEqual(newcomers.Exercises, data.Exercises) ||
		!reflect.DeepEqual(newcomers.Students, newStudents) {
		t.Fatalf("newcomers: %+v, %v", newcomers, err)
	}
	truth, err := os.ReadFile(filepath.Join(dir, truthFile))
	if err != nil || strings.Count(string(truth), "\n") != 1+9*20 {
		t.Errorf("truth: %s, %v", truth, err)
	}
	if _, err := Write(dir, config, 0); err == nil {
		t.Error("wrote over a dataset")
	}
	refusals := map[int]string{
		0:         "students: 0 is out of range",
		5_000_000: "answers: 30 is out of range; give a number from 1 to 20",
	}
	for students, want := range refusals {
		config.Students = students
		if _, err := Write(t.TempDir(), config, 0); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%d students gave %v", students, err)
		}
	}
}
