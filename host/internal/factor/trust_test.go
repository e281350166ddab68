package factor

import (
	"math"
	"math/rand/v2"
	"testing"

	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// easeError trains on 300 exercises that come as variants of 100 questions, and returns the squared error
// in the ease of 100 more that nobody has answered.
func easeError(t *testing.T, components int, variantsAlike bool) float64 {
	t.Helper()
	const questions, known, students = 100, 300, 100
	random := rand.New(rand.NewPCG(1, 2))
	var banks [2]sdk.Bank
	text, ease := kernel.New(known+questions, maxTextComponents), make([]float64, known+questions)
	for exercise := range ease {
		if ease[exercise] = random.NormFloat64(); variantsAlike && exercise >= questions {
			ease[exercise] = ease[exercise%questions]
		}
		for j := range text.Cols {
			if text.Row(exercise)[j] = float32(random.NormFloat64() / 2); exercise >= questions {
				text.Row(exercise)[j] = text.At(exercise%questions, j) + text.At(exercise, j)/10
			}
		}
		banks[exercise/known].Tags.Append(0)
	}
	bank, added := &banks[0], &banks[1]
	bank.Concepts, bank.KnownConcepts, bank.KnownExercises = []string{"c"}, 1, known
	if components > 0 {
		bank.ExerciseText, added.ExerciseText = text.RowRange(0, known), text.RowRange(known, text.Rows)
	}
	var responses sdk.Responses
	for student := range int32(students) {
		ability := random.NormFloat64()
		for exercise := range int32(known) {
			score := float32(0)
			if random.Float64() < 1/(1+math.Exp(-ability-ease[exercise])) {
				score = 1
			}
			responses.Student = append(responses.Student, student)
			responses.Exercise = append(responses.Exercise, exercise)
			responses.Score = append(responses.Score, score)
		}
	}
	fit, err := NewFit(t.Context(), bank, NewAnswers(responses, students, known), 2, 0, func() {})
	if err != nil {
		t.Fatal(err)
	}
	stored := map[string]kernel.Matrix{}
	fit.Store(stored)
	model, err := Load(&sdk.EstimatorModel{
		Bank: *bank, Options: sdk.Options{"rank": "2"}, State: sdk.State{Arrays: stored},
	})
	if err != nil {
		t.Fatal(err)
	}
	extended, squares := model.Extend(added, &sdk.Cohort{}), 0.0
	for exercise := known; exercise < len(ease); exercise++ {
		squares += math.Pow(float64(extended.Eases()[exercise])-ease[exercise], 2)
	}
	return squares / questions
}

func TestTextIsTrustedAsFarAsItTells(t *testing.T) {
	if with, without := easeError(t, maxTextComponents, true), easeError(t, 0, true); with > without/6 {
		t.Errorf("variants of known questions: error %.3f with text, %.3f without", with, without)
	}
	if with, without := easeError(t, maxTextComponents, false), easeError(t, 0, false); with > 1.01*without {
		t.Errorf("text that tells nothing: error %.3f with it, %.3f without", with, without)
	}
}
