package kernel

import (
	"reflect"
	"slices"
	"sync/atomic"
	"testing"
)

func TestMatrixViewsShareAndCopiesDoNot(t *testing.T) {
	f := newFixture(t)
	m := Wrap(3, 3, []float32{1, 2, 3, 4, 5, 6, 7, 8, 9, 10})
	corner := m.RowRange(1, 3).ColRange(1, 3)
	clone, taken, stacked := corner.Clone(), corner.TakeRows([]int32{1, 1, 0}), Stack(corner, Wrap(1, 2, []float32{0, 1}))
	corner.CopyFrom(New(2, 2))
	f.same("through a view", m.Data, []float32{1, 2, 3, 4, 0, 0, 7, 0, 0})
	f.same("Clone", clone.Data, []float32{5, 6, 8, 9})
	f.same("TakeRows", taken.Data, []float32{8, 9, 8, 9, 5, 6})
	f.same("Stack", stacked.Data, []float32{5, 6, 8, 9, 0, 1})
	if m.At(2, 0) != 7 || !m.RowRange(3, 3).Empty() || Stack(Matrix{}, m).Rows != 3 {
		t.Error("wrong element, empty view or stack on nothing")
	}
	if recovered(func() { m.CopyFrom(corner) }) == nil {
		t.Error("copied between different shapes")
	}
}

func TestListsTranspose(t *testing.T) {
	var lists Lists
	for _, row := range [][]int32{{1}, {2, 0}, {}, {2}} {
		lists.Append(row...)
	}
	view := lists.RowRange(1, 4)
	if lo, hi := view.Span(0); lo != 1 || hi != 3 || view.Len() != 3 || (Lists{}).Len() != 0 {
		t.Errorf("the view has %d rows and starts with entries %d to %d", view.Len(), lo, hi)
	}
	got, origin := view.Transpose(4)
	want := Lists{Start: []int32{0, 1, 1, 3, 3}, Index: []int32{0, 0, 2}}
	if !reflect.DeepEqual(got, want) || !slices.Equal(origin, []int32{2, 1, 3}) {
		t.Errorf("got %v from entries %v", got, origin)
	}
}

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
