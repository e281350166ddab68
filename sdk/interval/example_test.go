package interval_test

import (
	"fmt"

	"cogdiag/sdk/interval"
)

func ExampleAround() {
	// A mean of 1/2 and a variance of 1/12 are those of a score about which nothing is known.
	low, high := interval.Around(0.5, 1.0/12)
	fmt.Printf("%.2f to %.2f\n", low, high)
	// Output: 0.05 to 0.95
}
