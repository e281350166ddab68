package analysis

import "cogdiag/host/internal/model"

// leastSuccess is the least score that shows anything of an exercise. Good marks on three exercises or more, with no
// further tries, always have two such scores.
const leastSuccess = 0.5

// narrowCells marks, by student and then concept, where a student's success rests on tries at one exercise though the
// bank has others. They may only remember its answer. It returns nil if no student has tried anything twice.
func narrowCells(d *model.Diagnoses) []bool {
	var isNarrow []bool
	starts := d.Answers.Starts(len(d.Students))
	for student := range d.Students {
		lo, hi := starts[student], starts[student+1]
		if isRising(d.Answers.Exercise[lo:hi]) {
			continue
		}
		if isNarrow == nil {
			isNarrow = make([]bool, len(d.Students)*len(d.Concepts))
		}
		own := isNarrow[student*len(d.Concepts):][:len(d.Concepts)]
		markLoneSuccesses(own, d, lo, hi)
		for concept, evidence := range d.Evidence.Row(student) {
			own[concept] = own[concept] && evidence >= MinEvidence && !d.HasOneExercise(concept)
		}
	}
	return isNarrow
}

// isRising reports whether each exercise comes after the one before, so that none comes twice.
func isRising(exercises []int32) bool {
	for i := 1; i < len(exercises); i++ {
		if exercises[i] <= exercises[i-1] {
			return false
		}
	}
	return true
}

// markLoneSuccesses marks the concepts on which the answers from lo up to hi have half marks on just one exercise.
func markLoneSuccesses(isLone []bool, d *model.Diagnoses, lo, hi int32) {
	// firstSuccess counts exercises from 1, so that 0 is none.
	firstSuccess := make([]int32, len(isLone))
	var concepts []int32
	previous := int32(-1)
	for i := lo; i < hi; i++ {
		exercise := d.Answers.Exercise[i]
		if d.Answers.Score[i] < leastSuccess-marksTolerance || exercise == previous {
			continue
		}
		previous = exercise
		concepts = d.EvidenceOn(concepts[:0], exercise)
		for _, concept := range concepts {
			if firstSuccess[concept] == 0 {
				firstSuccess[concept], isLone[concept] = exercise+1, true
			} else if firstSuccess[concept] != exercise+1 {
				isLone[concept] = false
			}
		}
	}
}
