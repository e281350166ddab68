// The yourmodel plugin is an estimator: a whole model with its own fitting.
package main

import (
	"context"

	"cogdiag/sdk"
	"cogdiag/sdk/server"
	"cogdiag/sdk/tensor"
)

func main() { server.Serve(model{}) }

type model struct{}

func (model) Describe() sdk.Description {
	return sdk.Description{
		Name:    "yourmodel",
		Summary: "An exercise's mean score, moved by how the student has done on its concepts.",
		Options: []sdk.Option{
			{
				Name: "caution", Kind: sdk.KindFloat, Default: "5", Min: 0.01, Max: 1000,
				Help: "how many answers it takes to count for half",
			},
		},
		Capabilities: sdk.Capabilities{PartialCredit: true, NewStudents: true},
		StateVersion: 1, // Raise it when the state changes.
	}
}

// Fit returns all that scoring needs. The host stores it, and nothing else is kept.
func (model) Fit(_ context.Context, request *sdk.FitRequest) (*sdk.Fit, error) {
	ease := tensor.New(request.Bank.Tags.Len(), 1)
	tries := make([]float32, ease.Rows)
	for i, exercise := range request.Responses.Exercise {
		ease.Data[exercise] += request.Responses.Score[i]
		tries[exercise]++
	}
	for exercise, earned := range ease.Data {
		ease.Data[exercise] = (earned + 1) / (tries[exercise] + 2)
	}
	return &sdk.Fit{State: sdk.State{Arrays: map[string]tensor.Matrix{"ease": ease}}}, nil
}

func (model) Load(_ context.Context, stored *sdk.EstimatorModel) (sdk.Scorer, error) {
	ease := stored.State.Arrays["ease"].Data
	caution := float32(stored.Options.Float("caution"))
	return &fitted{bank: stored.Bank, ease: ease, caution: caution}, nil
}

type fitted struct {
	bank    sdk.Bank
	ease    []float32
	caution float32
}

// Score computes each student from their answers, so that new students need no new fit. It is called concurrently.
func (f *fitted) Score(_ context.Context, query *sdk.Query) (*sdk.Scores, error) {
	lead := f.leads(&query.Cohort)
	scores := &sdk.Scores{
		Grid:    tensor.New(query.Students, len(query.Grid)),
		Mastery: tensor.New(query.Students, len(query.Concepts)),
	}
	for i, exercise := range query.Pairs.Exercise {
		scores.Pairs = append(scores.Pairs, f.predict(lead.Row(int(query.Pairs.Student[i])), exercise))
	}
	for student := range query.Students {
		for column, exercise := range query.Grid {
			scores.Grid.Row(student)[column] = f.predict(lead.Row(student), exercise)
		}
		for column, concept := range query.Concepts {
			scores.Mastery.Row(student)[column] = (1 + lead.At(student, int(concept))) / 2
		}
	}
	return scores, nil
}

// leads is students x concepts: how far each has scored above the exercises' means.
func (f *fitted) leads(cohort *sdk.Cohort) tensor.Matrix {
	lead := tensor.New(cohort.Students, len(f.bank.Concepts))
	tries := tensor.New(cohort.Students, len(f.bank.Concepts))
	for i, exercise := range cohort.Responses.Exercise {
		student := int(cohort.Responses.Student[i])
		for _, concept := range f.bank.Tags.Row(int(exercise)) {
			lead.Row(student)[concept] += cohort.Responses.Score[i] - f.ease[exercise]
			tries.Row(student)[concept]++
		}
	}
	for i := range lead.Data {
		lead.Data[i] /= tries.Data[i] + f.caution
	}
	return lead
}

func (f *fitted) predict(lead []float32, exercise int32) float32 {
	probability := f.ease[exercise]
	tags := f.bank.Tags.Row(int(exercise))
	for _, concept := range tags {
		probability += lead[concept] / float32(len(tags))
	}
	return min(max(probability, 0.01), 0.99)
}
