package kernel

import (
	"slices"
	"testing"
)

func TestLargest(t *testing.T) {
	values := []float32{1, 5, -2, 5, 3, 7}
	for count, want := range map[int][]int32{0: {}, 3: {5, 1, 3}, 9: {5, 1, 3, 4, 0, 2}} {
		if got := Largest(values, count); !slices.Equal(got, want) {
			t.Errorf("%d largest: %v, want %v", count, got, want)
		}
	}
}
