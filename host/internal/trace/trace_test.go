package trace

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

func TestAHistoryPutsRetriesInSittingsOfTheirOwn(t *testing.T) {
	h := NewHistory(sdk.Responses{
		Pairs: sdk.Pairs{Student: make([]int32, 6), Exercise: []int32{0, 0, 0, 1, 1, 2}},
		Score: make([]float32, 6),
		Order: []int32{0, 4, 4, 4, 9, 0},
		Time:  []int64{0, 50, 50, 50, 0, 0},
	})
	var story []string
	for _, sitting := range h.Sittings {
		story = append(story, fmt.Sprint(h.Exercise[sitting.Start:sitting.End], sitting.Time))
	}
	if got, want := strings.Join(story, ", "), "[0 2] 0, [0 1] 50, [0] 50, [1] 50"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	got := []int{
		h.SittingsBefore(4), h.SittingsBefore(5),
		h.SittingsUntil(49), h.SittingsUntil(50),
		int(h.lastTry(0, 4)), int(h.lastTry(1, 2)),
	}
	if want := []int{1, 3, 1, 4, 2, -1}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func randomExercises(random *rand.Rand, count int) Exercises {
	const rank, width = 3, 8
	exercises := Exercises{Rank: rank, Mean: kernel.New(count, width), Variance: kernel.New(count, width)}
	for exercise := range count {
		for i := range rank + 1 {
			exercises.Mean.Row(exercise)[i] = 0.4 * float32(random.NormFloat64())
			exercises.Variance.Row(exercise)[i] = 0.02
		}
		exercises.Mean.Row(exercise)[0]++
	}
	return exercises
}

func TestTheOrderWithinASittingChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, size := range []int{2, 5, 40} {
		exercises, sitting := randomExercises(random, size), make([]observation, size)
		for i := range sitting {
			sitting[i] = observation{exercise: int32(i), score: float32(2 * i / size), weight: 1}
		}
		reversed := slices.Clone(sitting)
		slices.Reverse(reversed)
		one, other := newFilter(exercises), newFilter(exercises)
		one.observe(&exercises, sitting)
		other.observe(&exercises, reversed)
		for i := range one.mean {
			if gap := one.mean[i] - other.mean[i]; max(gap, -gap) > 0.002 {
				t.Errorf("with %d answers theta is %v, and in reverse %v", size, one.mean, other.mean)
			}
		}
	}
}

func TestASittingEntersATraceAsTheMeanOfItsOrders(t *testing.T) {
	var together, forward, backward trace
	together.add(&overallKeeps, 2, 0.9-0.3, 2*MaxInformation)
	for _, residual := range []float32{0.9, -0.3} {
		forward.add(&overallKeeps, 1, residual, MaxInformation)
		backward.add(&overallKeeps, 1, 0.6-residual, MaxInformation)
	}
	for i, got := range together.pull {
		if want := (forward.pull[i] + backward.pull[i]) / 2; max(got-want, want-got) > 1e-5 {
			t.Errorf("scale %d has %v, want %v", i, got, want)
		}
	}
}

func TestALinkIsFoundAndNoAnswerIsItsOwnEvidence(t *testing.T) {
	// Exercise 2 goes as exercise 0 did, and against exercise 1.
	var examples []linkExample
	for row := range int32(40) {
		residual := float32(row%2) - 0.5
		examples = append(examples, linkExample{row, residual, []int32{0, 1}, []float32{residual, -residual}})
	}
	f := newFeatures(len(examples))
	fitted := fitLinks(examples, kernel.Group(slices.Repeat([]int32{2}, len(examples)), 3), f)
	if !slices.Equal(fitted.sources.Row(2), []int32{0}) || fitted.weights[0] != 0.5 {
		t.Fatalf("got %+v", fitted)
	}
	own, whole := f.evidence.At(1, evidenceLinks), fitted.evidence(2, []int32{0}, []float32{0.5})
	if own <= 0 || own >= whole {
		t.Errorf("an example has the evidence %v, and a later student %v", own, whole)
	}
}
