package sdk_test

import (
	"fmt"
	"log"

	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

func ExampleResolveOptions() {
	declared := []sdk.Option{
		{Name: "rounds", Kind: sdk.KindInt, Default: "20", Min: 1, Max: 100, Help: "rounds of fitting"},
		{Name: "rate", Kind: sdk.KindFloat, Default: "0.5", Help: "size of a step"},
	}
	options, err := sdk.ResolveOptions(declared, sdk.Options{"rounds": "50"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(options.Int("rounds"), options.Float("rate"))

	_, err = sdk.ResolveOptions(declared, sdk.Options{"rounds": "500"})
	fmt.Println(err)
	// Output:
	// 50 0.5
	// rounds: 500 is not between 1 and 100
}

func ExampleInvalid() {
	err := sdk.Invalid("classes", "%d classes need more than %d students; ask for fewer", 64, 30)
	fmt.Println(err)
	fmt.Println(sdk.CodeOf(fmt.Errorf("fit: %w", err)) == sdk.CodeInvalid)
	// Output:
	// classes: 64 classes need more than 30 students; ask for fewer
	// true
}

// Responses are sorted by exercise. Sittings gives them in the order in which they happened.
func ExampleResponses_Sittings() {
	responses := sdk.Responses{
		Pairs: sdk.Pairs{Student: []int32{0, 0, 0}, Exercise: []int32{4, 4, 7}},
		Score: []float32{0, 1, 1},
		Order: []int32{0, 1, 0},
	}
	for sitting := range responses.Sittings(0) {
		answers := responses.Take(sitting)
		fmt.Println("exercises", answers.Exercise, "scores", answers.Score)
	}
	// Output:
	// exercises [4 7] scores [0 1]
	// exercises [4] scores [1]
}

// A query brings only what is new to the model. Extend gives the whole bank, which the query's indexes refer to.
func ExampleBank_Extend() {
	trained := sdk.Bank{Concepts: []string{"fractions"}, Exercises: []string{"q1"}}
	trained.Tags.Append(0)
	added := sdk.Bank{Concepts: []string{"ratios"}, Exercises: []string{"q2"}}
	added.Tags.Append(0, 1)

	whole := trained.Extend(&added)
	for _, concept := range whole.Tags.Row(1) {
		fmt.Println(whole.Exercises[1], "tests", whole.Concepts[concept])
	}
	// Output:
	// q2 tests fractions
	// q2 tests ratios
}

func ExampleQuery_ExpectedScores() {
	query := sdk.Query{Cohort: sdk.Cohort{Students: 1}, Grid: []int32{10, 11, 12}, Concepts: []int32{0, 1}}
	query.Samples.Append(0, 1) // Exercises 10 and 11 stand for the first concept,
	query.Samples.Append(2)    // and exercise 12 for the second.

	probabilities := tensor.Wrap(1, 3, []float32{1, 0.5, 0.25})
	fmt.Println(query.ExpectedScores(probabilities).Row(0))
	// Output: [0.75 0.25]
}
