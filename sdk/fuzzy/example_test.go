package fuzzy_test

import (
	"fmt"
	"log"

	"cogdiag/sdk/fuzzy"
)

// One student meets three exercises that test the same three skills in different ways.
func ExampleIntegral() {
	mastery := []float32{0.9, 0.6, 0.2}
	firstTwo := fuzzy.Set(0).With(0).With(1)
	third := fuzzy.Set(0).With(2)

	fmt.Println("all are needed:", fuzzy.Integral(fuzzy.Conjunctive(3), mastery))
	fmt.Println("any one will do:", fuzzy.Integral(fuzzy.Disjunctive(3), mastery))
	fmt.Println("the first two, or the third:", fuzzy.Integral(fuzzy.AnyOf(3, firstTwo, third), mastery))
	// Output:
	// all are needed: 0.2
	// any one will do: 0.9
	// the first two, or the third: 0.6
}

func ExampleShapley() {
	names := []string{"fractions", "ratios"}
	fractions := fuzzy.Set(0).With(0)
	// Fractions alone go 60% of the way to a solution, and ratios alone none of it.
	measure, err := fuzzy.New(names, []fuzzy.Set{fractions}, []float32{0.6})
	if err != nil {
		log.Fatal(err)
	}
	for skill, importance := range fuzzy.Shapley(measure) {
		fmt.Printf("%s %.1f\n", names[skill], importance)
	}
	// Output:
	// fractions 0.8
	// ratios 0.2
}
