package dataset

import (
	"slices"
	"testing"
)

func TestCoveringReachesDownATreeThatMayHaveACycle(t *testing.T) {
	d := &Dataset{Concepts: []Concept{
		{ID: "a", Parent: "c"}, {ID: "b", Parent: "a"}, {ID: "c", Parent: "b"},
		{ID: "d", Parent: "c"},
		{ID: "e"},
	}}
	for concept, want := range map[string][3]bool{
		"a": {true, true, false},
		"d": {false, true, false},
		"e": {false, false, true},
		"":  {},
	} {
		covers := d.Covering(concept)
		if got := [3]bool{covers([]string{"b"}), covers([]string{"x", "d"}), covers([]string{"e"})}; got != want {
			t.Errorf("%q covers %v, want %v", concept, got, want)
		}
	}
}

func TestAboveAgreesWithCovering(t *testing.T) {
	d := &Dataset{Concepts: []Concept{
		{ID: "a"}, {ID: "b", Parent: "a"}, {ID: "c", Parent: "b"},
		{ID: "x", Parent: "y"}, {ID: "y", Parent: "x"},
	}}
	asked := []string{"c", "a", "y", "b", "a"}
	above := d.Above(asked)
	for _, tags := range [][]string{nil, {"a"}, {"b", "c"}, {"x"}, {"c", "y"}, {"other"}} {
		var want []int
		for place, concept := range asked[:4] {
			if d.Covering(concept)(tags) {
				want = append(want, place)
			}
		}
		if got := above(tags); !slices.Equal(got, want) {
			t.Errorf("%v: got %v, want %v", tags, got, want)
		}
	}
}
