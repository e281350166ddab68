package train

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/model/modeltest"
	"cogdiag/host/internal/simulate"
	"cogdiag/sdk"
)

// soundSchool has enough answers, and students whose concepts differ.
func soundSchool(seed uint64) *dataset.Dataset {
	config := simulate.Config{Students: 400, Exercises: 60, Concepts: 4, Answers: 45, MaxTags: 1, Seed: seed}
	data, _ := simulate.Generate(config)
	return data
}

// rescored replaces each score by what change returns for it.
func rescored(data *dataset.Dataset, change func(student, exercise int32, score float32) float32) *dataset.Dataset {
	r := &data.Responses
	for i, score := range r.Score {
		r.Score[i] = change(r.Student[i], r.Exercise[i], score)
	}
	return data
}

func onExercise(data *dataset.Dataset, changed int32, change func(score float32) float32) *dataset.Dataset {
	return rescored(data, func(_, exercise int32, score float32) float32 {
		if exercise == changed {
			return change(score)
		}
		return score
	})
}

func keeping(data *dataset.Dataset, keep func(student, exercise int32) bool) *dataset.Dataset {
	r := data.Responses
	data.Responses = r.Where(func(i int) bool { return keep(r.Student[i], r.Exercise[i]) })
	return data
}

// oneAbility redraws the answers so that concepts mean nothing, with slopes that differ by concept.
func oneAbility(data *dataset.Dataset, seed uint64) *dataset.Dataset {
	random := rand.New(rand.NewPCG(seed, 1))
	abilities := make([]float64, len(data.Students))
	for i := range abilities {
		abilities[i] = random.NormFloat64()
	}
	return rescored(data, func(student, exercise int32, _ float32) float32 {
		if random.Float64() < 1/(1+math.Exp(float64(exercise%5-2)/2-(0.6+float64(exercise%4)/3)*abilities[student])) {
			return 1
		}
		return 0
	})
}

func cardOf(t *testing.T, p *modeltest.Plain, data *dataset.Dataset) *model.Card {
	t.Helper()
	spec := Spec{Model: "plain", Settings: sdk.Options{model.TextSetting: "0", "rank": "4"}}
	return &must(Run(t.Context(), p.Runtime(), data, spec)).Card
}

func TestEachConcernIsRaisedByItsFaultAlone(t *testing.T) {
	for _, c := range []struct {
		name  string
		spoil func(data *dataset.Dataset, seed uint64) *dataset.Dataset
		want  string
	}{
		{"nothing", func(d *dataset.Dataset, _ uint64) *dataset.Dataset { return d }, ""},
		{"a reversed key", func(d *dataset.Dataset, _ uint64) *dataset.Dataset {
			return onExercise(d, 6, func(score float32) float32 { return 1 - score })
		}, "reversed_key[e07]"},
		{"all right", func(d *dataset.Dataset, _ uint64) *dataset.Dataset {
			return onExercise(d, 6, func(float32) float32 { return 1 })
		}, "all_right[e07]"},
		{"all wrong", func(d *dataset.Dataset, _ uint64) *dataset.Dataset {
			return onExercise(d, 6, func(float32) float32 { return 0 })
		}, "all_wrong[e07]"},
		{"two booklets", func(d *dataset.Dataset, _ uint64) *dataset.Dataset {
			return keeping(d, func(student, exercise int32) bool { return (student < 250) == (exercise < 30) })
		}, "disconnected_booklets[e01 e31]"},
		{"linked booklets", func(d *dataset.Dataset, _ uint64) *dataset.Dataset {
			return keeping(d, func(student, exercise int32) bool {
				return (student < 250) == (exercise < 30) || exercise == 0
			})
		}, ""},
		{"a concept in company", func(d *dataset.Dataset, _ uint64) *dataset.Dataset {
			d.Concepts = append(d.Concepts, dataset.Concept{ID: "~"})
			d.Exercises[0].Concepts = append(slices.Clone(d.Exercises[0].Concepts), "~")
			return d
		}, "never_alone[~]"},
		{"one ability", oneAbility, "concepts_not_separated[]"},
	} {
		for seed := range uint64(3) {
			card := cardOf(t, modeltest.NewPlain(), c.spoil(soundSchool(seed), seed))
			var got string
			for _, concern := range card.Concerns {
				// So few held-out answers may leave the gain over IRT within noise.
				if concern.Kind != model.BaselineNotBeaten {
					got += fmt.Sprint(concern.Kind, concern.IDs)
				}
			}
			if got != c.want {
				t.Errorf("%s, seed %d: got %q, want %q; the warnings are %q",
					c.name, seed, got, c.want, card.Warnings())
			}
		}
	}
}

func concernOf(card *model.Card, kind model.ConcernKind) string {
	for _, concern := range card.Concerns {
		if concern.Kind == kind {
			return concern.Message.String()
		}
	}
	return ""
}

func TestTheCardSaysWhetherTheBaselinesAreBeaten(t *testing.T) {
	school := func() *dataset.Dataset {
		config := simulate.Config{Students: 1000, Exercises: 80, Concepts: 4, Answers: 70, MaxTags: 1}
		data, _ := simulate.Generate(config)
		return data
	}
	good := cardOf(t, modeltest.NewPlain(), school())
	if len(good.Concerns) > 0 || *good.HeldOut.AUC.Value < 75 || math.Abs(*good.ConceptSpread.Value-0.8) > 0.2 {
		t.Errorf("a sound model has AUC %v, a spread of %v for 0.8, and warnings %q",
			*good.HeldOut.AUC.Value, *good.ConceptSpread.Value, good.Warnings())
	}
	tied := concernOf(cardOf(t, modeltest.NewPlain(), oneAbility(school(), 0)), model.BaselineNotBeaten)
	if !strings.Contains(tied, "IRT") || strings.Contains(tied, "mean") {
		t.Errorf("with one ability the model can beat the exercise mean but not IRT; got %q", tied)
	}
	coin := modeltest.NewPlain()
	coin.Spoil = func(scores *sdk.Scores) { scores.Pairs = slices.Repeat([]float32{0.5}, len(scores.Pairs)) }
	lost := concernOf(cardOf(t, coin, school()), model.BaselineNotBeaten)
	if !strings.Contains(lost, "(0.6931) is worse than that of factors alone") {
		t.Errorf("of a coin, the card says %q", lost)
	}
}

func TestSmallDataGetsAWarningAndAFiniteCard(t *testing.T) {
	for _, c := range []struct {
		size simulate.Config
		want model.ConcernKind
	}{
		{simulate.Config{Students: 1, Exercises: 1, Concepts: 1}, model.TooLittleData},
		{simulate.Config{Students: 2, Exercises: 40, Concepts: 2}, model.TooLittleData},
		{simulate.Config{Students: 28, Exercises: 10, Concepts: 3}, model.TooLittleData},
		{simulate.Config{Students: 100, Exercises: 600, Concepts: 3, Answers: 30}, model.ThinExercises},
	} {
		// Run would fail on a figure that is not finite, as JSON has none.
		data, _ := simulate.Generate(c.size)
		card := cardOf(t, modeltest.NewPlain(), data)
		if concernOf(card, c.want) == "" || concernOf(card, model.ReversedKey) != "" {
			t.Errorf("%+v: got %q", c.size, card.Warnings())
		}
	}
}

func BenchmarkCard(b *testing.B) {
	config := simulate.Config{Students: 1500, Exercises: 950, Concepts: 57, Answers: 135, MaxTags: 1}
	data, _ := simulate.Generate(config)
	for _, unchecked := range []bool{false, true} {
		b.Run(fmt.Sprint("unchecked=", unchecked), func(b *testing.B) {
			for b.Loop() {
				spec := Spec{Model: "factors", Settings: sdk.Options{model.TextSetting: "0"}, Unchecked: unchecked}
				must(Run(b.Context(), modeltest.NewPlain().Runtime(), data, spec))
			}
		})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
