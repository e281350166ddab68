package labels_test

import (
	"fmt"

	"cogdiag/sdk/labels"
)

func ExampleNaturalOrder() {
	ids := []string{"q10", "q2", "q1"}
	for _, position := range labels.NaturalOrder(ids) {
		fmt.Println(ids[position])
	}
	// Output:
	// q1
	// q2
	// q10
}
