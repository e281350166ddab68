package analysis

import (
	"slices"

	"cogdiag/host/internal/model"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// RecentAnswers is how many of a student's latest answers on a concept make up their marks on it.
const RecentAnswers = 10

// window gathers the latest answers on one concept. It is given them sitting by sitting, the latest first.
//
// Answers within a sitting have no order. So where a sitting has more than there is room for, they share the room
// evenly. Tries at one exercise do have an order, and one with enough later tries to fill the room is left out.
type window struct {
	// answers and earned are from the sittings that are closed.
	answers, earned float32
	// The sitting that is open.
	step                          int32
	sittingAnswers, sittingEarned float32
}

func (w *window) room() float32 { return RecentAnswers - w.answers }

// add takes an answer, which laterTries at its exercise followed in the same sitting.
func (w *window) add(step int32, score float32, laterTries int) {
	if step != w.step {
		w.closeSitting()
		w.step = step
	}
	if float32(laterTries) < w.room() {
		w.sittingAnswers++
		w.sittingEarned += score
	}
}

func (w *window) closeSitting() {
	if w.sittingAnswers == 0 {
		return
	}
	taken := min(w.sittingAnswers, w.room())
	w.answers += taken
	w.earned += taken * (w.sittingEarned / w.sittingAnswers)
	w.sittingAnswers, w.sittingEarned = 0, 0
}

func (w *window) isFull() bool { return w.room() <= 0 }

// hasOlderAnswers takes a count of answers on a concept.
func hasOlderAnswers(evidence float32) bool { return evidence > RecentAnswers }

// recentMarks returns the share that each student earned on their latest answers on each concept. It is filled only
// where they have more than [RecentAnswers], since elsewhere every answer is recent.
func recentMarks(d *model.Diagnoses) tensor.Matrix {
	if !slices.ContainsFunc(d.Evidence.Data, hasOlderAnswers) {
		return tensor.Matrix{}
	}
	marks := tensor.New(len(d.Students), len(d.Concepts))
	windows := make([]window, len(d.Concepts))
	starts := d.Answers.Starts(len(d.Students))
	for student := range d.Students {
		evidence := d.Evidence.Row(student)
		if !slices.ContainsFunc(evidence, hasOlderAnswers) {
			continue
		}
		clear(windows)
		fillWindows(windows, d, evidence, earliestFirst(&d.Answers, starts[student], starts[student+1]))
		for concept, count := range evidence {
			if hasOlderAnswers(count) {
				windows[concept].closeSitting()
				marks.Row(student)[concept] = windows[concept].earned / windows[concept].answers
			}
		}
	}
	return marks
}

// fillWindows goes back through a student's history, which is positions in d.Answers, until it has filled the window
// of each concept on which they have older answers.
func fillWindows(windows []window, d *model.Diagnoses, evidence []float32, history []int32) {
	unfilled := 0
	for _, count := range evidence {
		if hasOlderAnswers(count) {
			unfilled++
		}
	}
	var concepts []int32
	laterTries, laterStep, laterExercise := 0, int32(-1), int32(-1)
	for _, position := range slices.Backward(history) {
		step, exercise := d.Answers.Step(int(position)), d.Answers.Exercise[position]
		if step == laterStep && exercise == laterExercise {
			laterTries++
		} else {
			laterTries, laterStep, laterExercise = 0, step, exercise
		}
		concepts = d.EvidenceOn(concepts[:0], exercise)
		for _, concept := range concepts {
			own := &windows[concept]
			if !hasOlderAnswers(evidence[concept]) || own.isFull() {
				continue
			}
			own.add(step, d.Answers.Score[position], laterTries)
			if own.isFull() {
				unfilled--
			}
		}
		if unfilled == 0 {
			return
		}
	}
}

// earliestFirst returns the positions of one student's answers, which lie from lo up to hi, in order of step.
func earliestFirst(answers *sdk.Responses, lo, hi int32) []int32 {
	positions := make([]int32, hi-lo)
	for i := range positions {
		positions[i] = lo + int32(i)
	}
	if answers.Order == nil || slices.IsSorted(answers.Order[lo:hi]) {
		return positions
	}
	return sortedBy(positions, answers.Order)
}
