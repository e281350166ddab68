package trace

import (
	"cogdiag/internal/hash"
	"cogdiag/internal/kernel"
)

// A lasting level must predict answers that lie so many answers ahead, and not only the next.
const leastAhead, mostAhead = 10, 40

// predictions is the lasting level's logits for some answers.
type predictions struct {
	logits, scores []float32
	groups         []int32
}

// laterLoss is the negative log-likelihood of answers that lie ahead, after the best shift of each group's logits.
//
// What everyone learns on the way to a later answer is no part of their present level, and the rates must not be bent
// to explain it. So the first attempts on each concept are a group, and so are the repeats.
func laterLoss(data *Data, examples []example, dynamics *Dynamics) float64 {
	tasks := make([]predictions, (len(examples)+examplesPerTask-1)/examplesPerTask)
	kernel.ParallelBlocks(len(examples), examplesPerTask, func(lo, hi int) {
		offsets := NewOffsets(dynamics, data.Bank.Tags, len(data.Bank.Concepts))
		for i := lo; i < hi; i++ {
			student := NewStudent(examples[i].history, examples[i].exercises, offsets)
			tasks[lo/examplesPerTask].addStudent(student, hash.Mix(data.Seed, uint64(i)))
		}
	})
	return lossOf(tasks, 2*len(data.Bank.Concepts))
}

// addStudent judges the level after each sitting on as many later answers as the sitting has.
func (p *predictions) addStudent(student *Student, seed uint64) {
	h := student.history
	for index, sitting := range h.Sittings[:len(h.Sittings)-1] {
		for answer := sitting.Start; answer < sitting.End; answer++ {
			ahead := leastAhead + int(hash.Mix(seed, uint64(answer))%(mostAhead-leastAhead+1))
			later := answer + sitting.End - sitting.Start + ahead
			if later >= h.Len() {
				continue
			}
			// Near the end of a history nothing lies far enough ahead, and those sittings are never taken in.
			student.Advance(index + 1)
			q := student.question(h.Exercise[later])
			group := 2 * student.offsets.tags.Row(int(q.Exercise))[0]
			if !h.IsFirstAttempt(later) {
				group++
			}
			p.logits = append(p.logits, q.Theta+q.Offsets)
			p.scores = append(p.scores, h.Score[later])
			p.groups = append(p.groups, group)
		}
	}
}

func lossOf(tasks []predictions, groups int) (loss float64) {
	// shiftPrecision is that of the prior on a shift, which one Newton step finds.
	const shiftPrecision = 4
	slopes, curvatures := make([]float64, groups), make([]float64, groups)
	for _, p := range tasks {
		loss += crossEntropy(p.logits, p.scores)
		chances := p.logits
		kernel.Sigmoid(chances, p.logits)
		for i, chance := range chances {
			slopes[p.groups[i]] += float64(chance - p.scores[i])
			curvatures[p.groups[i]] += float64(chance * (1 - chance))
		}
	}
	for group, slope := range slopes {
		loss -= slope * slope / (2 * (curvatures[group] + shiftPrecision))
	}
	return loss
}
