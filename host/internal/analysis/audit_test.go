package analysis

import (
	"testing"

	"cogdiag/host/internal/simulate"
	"cogdiag/host/internal/supervisor"
	"cogdiag/host/internal/text"
	"cogdiag/internal/kernel"
	"cogdiag/internal/plugintest"
)

func TestABoundedAuditReadsTheMostAnsweredExercisesAndSaysSo(t *testing.T) {
	const exercises, firstPopular = 60, 40
	plugins := supervisor.New(supervisor.Config{Dirs: []string{plugintest.Dir(t, "embedder")}})
	t.Cleanup(plugins.Close)
	whole, _ := simulate.Generate(simulate.Config{
		Students: 10, Exercises: exercises, Concepts: 4, Answers: exercises, MaxTags: 1,
	})
	r := whole.Responses
	data := whole.Where(func(i int) bool { return r.Student[i] > 0 || r.Exercise[i] >= firstPopular })

	for comparisons, firstRead := range map[int]int{0: 0, exercises * exercises: 0, 20 * exercises: firstPopular} {
		evidence := &tagEvidence{source: text.NewSource(plugins), data: data}
		evidence.request.mostComparisons = comparisons
		visits, isRead := make([]int, exercises), make([]bool, exercises)
		err := evidence.chances(t.Context(), kernel.Count(exercises), func(i int, chances []float32) {
			visits[i]++
			isRead[i] = chances != nil
		})
		if err != nil {
			t.Fatal(err)
		}
		for i := range exercises {
			if visits[i] != 1 || isRead[i] != (i >= firstRead) {
				t.Errorf("%d comparisons: exercise %d has %d visits, read: %v", comparisons, i, visits[i], isRead[i])
			}
		}
		if isNoted := len(evidence.notes) > 0; isNoted != (firstRead > 0) {
			t.Errorf("%d comparisons: the notes are %v", comparisons, evidence.notes)
		}
	}
}
