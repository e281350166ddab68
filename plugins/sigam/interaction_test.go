package main

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"cogdiag/sdk"
	"cogdiag/sdk/interaction"
	"cogdiag/sdk/nn"
	"cogdiag/sdk/tensor"
)

func TestInteractionTrainsScoresAndExplainsOneModel(t *testing.T) {
	const width = 6
	const file = "exercise,concepts,value\ne1,a,0.5\ne1,b|c,0.7"
	for _, given := range []sdk.Options{{}, {measureOption: byStrategies}, {fileOption: file}} {
		model, random, bank := interaction.New(sigam{}), rand.New(rand.NewPCG(1, 2)), strategyBank()
		options := must(sdk.ResolveOptions(model.Describe().Options, given))
		params := must(model.Init(t.Context(), &sdk.InitRequest{Options: options, Width: width, Bank: bank}))
		vectors := sdk.Vectors{
			Students:  nn.Normal(random, 3, width, 1),
			Exercises: nn.Normal(random, 2, width, 1),
			Concepts:  nn.Normal(random, 5, width, 1),
		}
		request := &sdk.StepRequest{
			Options: options, Params: params, Vectors: vectors, Bank: bank,
			Pairs:  sdk.Pairs{Student: []int32{0, 1, 2, 0, 1, 2}, Exercise: []int32{0, 0, 0, 1, 1, 1}},
			Scores: slices.Repeat([]float32{1}, 6),
		}
		request.Bank.Exercises = nil
		step := must(model.Step(t.Context(), request))
		loss := func() float64 { return must(model.Step(t.Context(), request)).Loss }
		values := []tensor.Matrix{vectors.Students, vectors.Exercises, vectors.Concepts, params[0].Value}
		byVector := step.Vectors
		gradients := []tensor.Matrix{byVector.Students, byVector.Exercises, byVector.Concepts, step.Params[0]}
		for i, gradient := range gradients {
			if err := nn.CheckGradient(random, values[i], gradient, loss); err != nil {
				t.Errorf("%v, input %d: %v", given, i, err)
			}
		}

		loaded := must(model.Load(t.Context(), &sdk.InteractionModel{
			Options: options, Bank: bank, Params: params, Exercises: vectors.Exercises, Concepts: vectors.Concepts,
		}))
		var scored float64
		allPairs := &sdk.InteractionQuery{Vectors: sdk.Vectors{Students: vectors.Students}, Pairs: request.Pairs}
		explainer := loaded.(sdk.InteractionExplainer)
		for i, logit := range must(loaded.Score(t.Context(), allPairs)).Pairs {
			p := tensor.Logistic(float64(logit))
			scored -= math.Log(p) / 6
			student, exercise := int(request.Pairs.Student[i]), int(request.Pairs.Exercise[i])
			alone := sdk.Vectors{Students: vectors.Students.RowRange(student, student+1)}
			query := &sdk.InteractionQuery{Vectors: alone}
			figures := must(explainer.Explain(t.Context(), exercise, query, nil)).Figures
			slip, guess, eta := figures[0].Value, figures[1].Value, figures[3].Value
			near(t, "the explained probability", (1-slip)*eta+guess*(1-eta), p, 1e-5)
		}
		near(t, "the loss of the scores", scored, step.Loss, 1e-5)
	}
}
