package kernel

import (
	"sync/atomic"
	"testing"
)

func TestParallelBlocksVisitEachElementOnce(t *testing.T) {
	for _, n := range []int{0, 1, 7, 8, 1000} {
		visits := make([]atomic.Int32, n)
		ParallelBlocks(n, 7, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				visits[i].Add(1)
			}
		})
		for i := range visits {
			if count := visits[i].Load(); count != 1 {
				t.Fatalf("element %d of %d was visited %d times", i, n, count)
			}
		}
	}
}

func TestParallelRaisesPanicsInTheCaller(t *testing.T) {
	cause := recovered(func() { Parallel(50, func(task int) { require(task != 31, "broken") }) })
	if cause != "broken" {
		t.Errorf("recovered %v", cause)
	}
}
