package dataset

import "testing"

func TestCoveringReachesDownATreeThatMayHaveACycle(t *testing.T) {
	d := &Dataset{Concepts: []Concept{{ID: "a", Parent: "c"}, {ID: "b", Parent: "a"}, {ID: "c", Parent: "b"}, {ID: "d", Parent: "c"}, {ID: "e"}}}
	for concept, want := range map[string][3]bool{"a": {true, true, false}, "d": {false, true, false}, "e": {false, false, true}, "": {}} {
		covers := d.Covering(concept)
		if got := [3]bool{covers([]string{"b"}), covers([]string{"x", "d"}), covers([]string{"e"})}; got != want {
			t.Errorf("%q covers %v, want %v", concept, got, want)
		}
	}
}
