package sdk_test

import (
	"context"
	"fmt"
	"log"

	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// easiness is about the smallest [sdk.Estimator]. It expects every student to score an exercise's mean.
type easiness struct{}

func (easiness) Describe() sdk.Description {
	return sdk.Description{
		Name:         "easiness",
		Summary:      "The mean score of each exercise.",
		Capabilities: sdk.Capabilities{PartialCredit: true, NewStudents: true},
		StateVersion: 1,
	}
}

// Fit returns all that scoring will need. The host stores it.
func (easiness) Fit(_ context.Context, request *sdk.FitRequest) (*sdk.Fit, error) {
	means := tensor.New(request.Bank.Tags.Len(), 1)
	counts := make([]float32, means.Rows)
	for i, exercise := range request.Responses.Exercise {
		means.Data[exercise] += request.Responses.Score[i]
		counts[exercise]++
	}
	for exercise, count := range counts {
		means.Data[exercise] /= count
	}
	arrays := map[string]tensor.Matrix{"means": means}
	return &sdk.Fit{State: sdk.State{Arrays: arrays}}, nil
}

// Load is given that state back, perhaps in another process.
func (easiness) Load(_ context.Context, model *sdk.EstimatorModel) (sdk.Scorer, error) {
	return easinessScorer{means: model.State.Arrays["means"].Data}, nil
}

type easinessScorer struct{ means []float32 }

func (s easinessScorer) Score(_ context.Context, query *sdk.Query) (*sdk.Scores, error) {
	scores := &sdk.Scores{Grid: tensor.New(query.Students, len(query.Grid))}
	for _, exercise := range query.Pairs.Exercise {
		scores.Pairs = append(scores.Pairs, s.means[exercise])
	}
	for student := range query.Students {
		for column, exercise := range query.Grid {
			scores.Grid.Row(student)[column] = s.means[exercise]
		}
	}
	return scores, nil
}

// This example writes an estimator, and makes the calls that the host would. To make it a plugin, pass it to
// server.Serve in a main function.
func Example() {
	ctx := context.Background()
	bank := sdk.Bank{Concepts: []string{"fractions"}, Exercises: []string{"q1", "q2"}}
	bank.Tags.Append(0)
	bank.Tags.Append(0)
	responses := sdk.Responses{
		Pairs: sdk.Pairs{Student: []int32{0, 0, 1, 1}, Exercise: []int32{0, 1, 0, 1}},
		Score: []float32{1, 0, 1, 0.5},
	}
	cohort := sdk.Cohort{Students: 2, Responses: responses}

	fit, err := easiness{}.Fit(ctx, &sdk.FitRequest{Bank: bank, Cohort: cohort})
	if err != nil {
		log.Fatal(err)
	}
	scorer, err := easiness{}.Load(ctx, &sdk.EstimatorModel{Bank: bank, State: fit.State})
	if err != nil {
		log.Fatal(err)
	}
	scores, err := scorer.Score(ctx, &sdk.Query{Cohort: cohort, Grid: []int32{0, 1}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(scores.Grid.Row(0))
	// Output: [1 0.25]
}
