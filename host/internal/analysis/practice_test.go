package analysis

import (
	"testing"

	"cogdiag/host/internal/dataset"
)

func TestPracticeTakesEachConceptInTurnAndNoExerciseTwice(t *testing.T) {
	list := func(concept, exercises string) (picks []candidate) {
		for _, id := range exercises {
			picks = append(picks, candidate{Exercise: &dataset.Exercise{ID: string(id)}, concept: concept})
		}
		return picks
	}
	for count, want := range map[int]string{3: "a1 c2 a3 ", 9: "a1 c2 a3 a4 "} {
		got := ""
		lists := [][]candidate{list("a", "1234"), nil, list("c", "12")}
		for _, pick := range inTurn(lists, count, candidate.id) {
			got += pick.concept + pick.ID + " "
		}
		if got != want {
			t.Errorf("%d picks are %q, want %q", count, got, want)
		}
	}
}
