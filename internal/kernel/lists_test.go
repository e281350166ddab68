package kernel

import (
	"reflect"
	"slices"
	"testing"
)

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

func TestListsAreGroupedTakenAndCut(t *testing.T) {
	lists := Group([]int32{2, 0, 2, 3, 2}, 5)
	taken, origin := lists.TakeRows([]int32{3, 1, 2})
	for _, c := range []struct {
		name      string
		got, want any
	}{
		{"Group", lists, Lists{Start: []int32{0, 1, 1, 4, 5, 5}, Index: []int32{1, 0, 2, 4, 3}}},
		{"Lengths", lists.Lengths(), []int32{1, 0, 3, 1, 0}},
		{"TakeRows", taken, Lists{Start: []int32{0, 1, 1, 4}, Index: []int32{3, 0, 2, 4}}},
		{"the origin of TakeRows", origin, []int32{4, 1, 2, 3}},
		{"Blocks", lists.Blocks(2, 3), []int{0, 2, 3, 5}},
		{"Blocks of nothing", Lists{}.Blocks(2, 3), []int{0}},
	} {
		if !reflect.DeepEqual(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, c.got, c.want)
		}
	}
}
