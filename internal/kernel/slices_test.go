package kernel

import (
	"slices"
	"testing"
)

func TestTake(t *testing.T) {
	dst := make([]float32, 3)
	Take(dst, []float32{5, 6, 7}, []int32{2, 0, 2})
	newFixture(t).same("Take", dst, []float32{7, 5, 7})
}

func TestPick(t *testing.T) {
	if got := Pick([]string{"a", "b", "c"}, Count(2)); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("picked %v", got)
	}
	if got := Pick([]int(nil), Count(2)); got != nil {
		t.Errorf("picked %v from nothing", got)
	}
}
