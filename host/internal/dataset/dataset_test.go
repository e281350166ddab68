package dataset

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"cogdiag/sdk"
)

type answer struct {
	student, exercise string
	score             float32
	time              int64
}

func build(tb testing.TB, answers []answer) *Dataset {
	tb.Helper()
	var builder Builder
	for _, a := range answers {
		response := Response{Student: a.student, Exercise: a.exercise, Score: a.score, Time: a.time}
		if err := builder.AddResponse(response); err != nil {
			tb.Fatal(err)
		}
	}
	data, err := builder.Build()
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestBuildSortsByID(t *testing.T) {
	var builder Builder
	tags := []string{"分数", "1/2", "分数"}
	for _, err := range []error{
		builder.AddResponse(Response{Student: "7", Exercise: "b", Score: 1}),
		builder.AddResponse(Response{Student: "007", Exercise: "b", Score: 0.5}),
		builder.AddResponse(Response{Student: "007", Exercise: "a", Score: 0}),
		builder.AddExercise(Exercise{ID: "b", Concepts: tags}),
		builder.AddExercise(Exercise{ID: "b", Concepts: tags[:2]}),
		builder.AddExercise(Exercise{
			ID: "c", Concepts: []string{"replaced"},
			Strategies: []Strategy{{"B", []string{"y", "x"}}, {"A", []string{"x"}}},
		}),
		builder.AddStudent(Student{ID: "1", Groups: []string{"b", "a"}}),
		builder.AddConcept(Concept{ID: "x", Name: "X", Parent: "root"}),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	data, err := builder.Build()
	want := &Dataset{
		Students: []Student{{ID: "007"}, {ID: "1", Groups: []string{"a", "b"}}, {ID: "7"}},
		Exercises: []Exercise{
			{ID: "a", Undescribed: true},
			{ID: "b", Concepts: []string{"1/2", "分数"}},
			{
				ID: "c", Concepts: []string{"x", "y"},
				Strategies: []Strategy{{"A", []string{"x"}}, {"B", []string{"x", "y"}}},
			},
		},
		Concepts: []Concept{{ID: "1/2"}, {ID: "root"}, {ID: "x", Name: "X", Parent: "root"}, {ID: "y"}, {ID: "分数"}},
		Responses: Responses{
			Pairs: sdk.Pairs{Student: []int32{0, 0, 2}, Exercise: []int32{0, 1, 1}},
			Score: []float32{0, 0.5, 1},
		},
	}
	if err != nil || !reflect.DeepEqual(data, want) {
		t.Fatalf("got %+v, %v\nwant %+v", data, err, want)
	}
	if tags[0] != "分数" {
		t.Error("the caller's slice was sorted")
	}
	if index, ok := data.StudentIndex("7"); index != 2 || !ok {
		t.Errorf("student 7 is at %d, %v", index, ok)
	}
	if _, ok := data.ExerciseIndex("d"); ok {
		t.Error("found an exercise that is not there")
	}
}

func TestOrderOfRowsChangesNothingButTriesInOneSitting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, days := range []int64{1, 5} {
		var answers []answer
		for cell := range 30 * 20 * days {
			student, exercise, day := cell%30, cell/30%20, cell/600
			score := float32(random.IntN(3)) / 2
			answers = append(answers, answer{fmt.Sprint(student), fmt.Sprint(exercise), score, day * 86_400_000})
		}
		first := build(t, answers)
		random.Shuffle(len(answers), func(i, j int) { answers[i], answers[j] = answers[j], answers[i] })
		if !reflect.DeepEqual(first, build(t, answers)) {
			t.Errorf("over %d days, shuffling changed the result", days)
		}
	}
}

func TestAttempts(t *testing.T) {
	const day = spacing
	data := build(t, []answer{
		{"s", "timed", 0.4, 5 * day / 2}, // A day after the try that counted, though not after the previous one.
		{"s", "timed", 0.2, day},
		{"s", "untimed", 0.9, 0},
		{"s", "timed", 0.5, 7 * day / 2},
		{"s", "untimed", 0.8, 0},
		{"s", "timed", 0.3, 7 * day / 4},
		{"s", "mixed", 0.1, 9 * day},
		{"s", "mixed", 0, 0},
		{"t", "untimed", 1, 0},
	})
	for name, want := range map[string][]float32{
		"spaced": {0, 0.2, 0.4, 0.5, 0.9, 1},
		"first":  {0, 0.2, 0.9, 1},
		"last":   {0.1, 0.5, 0.8, 1},
		"all":    {0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.9, 0.8, 1},
	} {
		policy, err := ParseAttempts(name)
		counted, setAside := data.Counted(policy)
		if err != nil || !slices.Equal(counted.Score, want) || setAside != 9-len(want) {
			t.Errorf("%s: got %v with %d set aside, %v; want %v", name, counted.Score, setAside, err, want)
		}
	}
	if _, err := ParseAttempts("best"); err == nil || !strings.Contains(err.Error(), "all, spaced, first, last") {
		t.Errorf("an unknown policy gave %v", err)
	}
}

func TestRefusals(t *testing.T) {
	for want, add := range map[string]func(*Builder) error{
		"student: the id is blank": func(b *Builder) error {
			return b.AddResponse(Response{Student: "", Exercise: "e", Score: 1})
		},
		"longer than 512 bytes": func(b *Builder) error {
			return b.AddResponse(Response{Student: "s", Exercise: strings.Repeat("x", 513), Score: 1})
		},
		"not UTF-8": func(b *Builder) error { return b.AddConcept(Concept{ID: "\xff"}) },
		"score: 2":  func(b *Builder) error { return b.AddResponse(Response{Student: "s", Exercise: "e", Score: 2}) },
		"score: NaN": func(b *Builder) error {
			return b.AddResponse(Response{Student: "s", Exercise: "e", Score: float32(math.NaN())})
		},
		"before 1970": func(b *Builder) error {
			return b.AddResponse(Response{Student: "s", Exercise: "e", Score: 1, Time: -1})
		},
		"has no concepts": func(b *Builder) error {
			return b.AddExercise(Exercise{ID: "e", Strategies: []Strategy{{Name: "A"}}})
		},
		"two strategies named": func(b *Builder) error {
			return b.AddExercise(Exercise{ID: "e", Strategies: []Strategy{{"A", []string{"x"}}, {"A", []string{"y"}}}})
		},
		"listed twice": func(b *Builder) error {
			_ = b.AddStudent(Student{ID: "s", Name: "A"})
			return b.AddStudent(Student{ID: "s", Name: "B"})
		},
		"more than 100000 concepts": func(b *Builder) (err error) {
			for i := 0; i <= MaxConcepts && err == nil; i++ {
				err = b.AddConcept(Concept{ID: strconv.Itoa(i)})
			}
			return err
		},
		`"b" is its own ancestor, through "c"`: func(b *Builder) error {
			for _, link := range []string{"ab", "bc", "cb"} {
				_ = b.AddConcept(Concept{ID: link[:1], Parent: link[1:]})
			}
			_, err := b.Build()
			return err
		},
	} {
		if err := add(new(Builder)); sdk.CodeOf(err) != sdk.CodeInvalid || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func BenchmarkBuild(b *testing.B) {
	for _, students := range []int{1, 10_000} {
		b.Run(fmt.Sprintf("students=%d/answers=100", students), func(b *testing.B) {
			answers := make([]answer, students*100)
			for i := range answers {
				answers[i] = answer{strconv.Itoa(i % students), strconv.Itoa(i * 7919 % 997), 1, 0}
			}
			b.ReportAllocs()
			for b.Loop() {
				build(b, answers).Counted(Spaced)
			}
		})
	}
}

func TestAnExerciseHasALimitOnItsTags(t *testing.T) {
	var tags []string
	for i := range MaxTags + 1 {
		tags = append(tags, fmt.Sprint("c", i))
	}
	split := []Strategy{{Name: "one", Concepts: tags[:1]}, {Name: "other", Concepts: tags[1:]}}
	for _, c := range []struct {
		builder  Builder
		exercise Exercise
		taken    bool
	}{
		{Builder{}, Exercise{ID: "e", Concepts: slices.Concat(tags[1:], tags[1:])}, true},
		{Builder{}, Exercise{ID: "e", Concepts: tags}, false},
		{Builder{}, Exercise{ID: "e", Strategies: split}, false},
		{Builder{AnyTags: true}, Exercise{ID: "e", Concepts: tags}, true},
	} {
		if err := c.builder.AddExercise(c.exercise); (err == nil) != c.taken {
			t.Errorf("%d tags and %d strategies: got %v", len(c.exercise.Concepts), len(c.exercise.Strategies), err)
		}
	}
}
