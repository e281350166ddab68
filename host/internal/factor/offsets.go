package factor

import (
	"cmp"
	"math"
	"slices"

	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

const (
	// DefaultSpread is the prior variance of an offset before training has learned it.
	DefaultSpread = 0.2
	// maxInformation is p (1 - p) for a typical answer. An expected answer counts for no more than its residual,
	// or one more wrong answer could shrink a negative offset toward zero.
	minInformation, maxInformation = 1e-6, 0.2
	// halfLife is how many later answers on a concept halve the weight of one, where responses have times.
	halfLife = 10
)

// Evidence is what a student's own answers on a concept say beyond the factors, which cannot see a gap in one concept.
// With q one over an exercise's tags, it is Pull = sum of q (score - p) and Information = sum of q² min(|score - p|, 0.2).
type Evidence struct {
	Pull, Information float32
}

// Offset returns the posterior mean and variance of an offset, in logits, whose prior variance is spread.
func (e Evidence) Offset(spread float32) (mean, variance float32) {
	variance = spread * e.Shrinkage(spread)
	return variance * e.Pull, variance
}

// Shrinkage is the share of the prior variance that the evidence leaves.
func (e Evidence) Shrinkage(spread float32) float32 { return 1 / (spread*e.Information + 1) }

// ledger holds one student's evidence on every concept, at a cost that grows with their answers alone.
type ledger struct {
	cohort   *Cohort
	concepts []Evidence
	touched  []int32
	order    []timed
}

type timed struct {
	time   int64
	answer int
}

func (c *Cohort) newLedger() *ledger {
	return &ledger{cohort: c, concepts: make([]Evidence, len(c.bank.Concepts))}
}

// open replaces the ledger's content by that student's. The cohort's residuals must have been computed.
func (l *ledger) open(student int) {
	for _, concept := range l.touched {
		l.concepts[concept] = Evidence{}
	}
	l.touched = l.touched[:0]
	answers := l.cohort.Answers
	lo, hi := answers.ByStudent.Span(student)
	if answers.Time != nil && !slices.Contains(answers.Time[lo:hi], 0) {
		l.addByTime(lo, hi)
		return
	}
	for answer := lo; answer < hi; answer++ {
		l.add(answer)
	}
}

func (l *ledger) tags(answer int) []int32 {
	return l.cohort.bank.Tags.Row(int(l.cohort.Answers.Exercise[answer]))
}

func (l *ledger) add(answer int) {
	tags := l.tags(answer)
	share, residual := 1/float32(len(tags)), l.cohort.residuals[answer]
	information := share * share * min(max(residual, -residual, minInformation), maxInformation)
	for _, concept := range tags {
		evidence := &l.concepts[concept]
		if evidence.Information == 0 {
			l.touched = append(l.touched, concept)
		}
		evidence.Pull += share * residual
		evidence.Information += information
	}
}

// addByTime fades each answer by the later ones on the same concept. Answers given together do not fade each other.
func (l *ledger) addByTime(lo, hi int) {
	fade := float32(math.Exp2(-1.0 / halfLife))
	l.order = l.order[:0]
	for i, time := range l.cohort.Answers.Time[lo:hi] {
		l.order = append(l.order, timed{time, lo + i})
	}
	slices.SortFunc(l.order, func(a, b timed) int {
		if a.time == b.time {
			return a.answer - b.answer
		}
		return cmp.Compare(a.time, b.time)
	})
	for rest := l.order; len(rest) > 0; {
		together := 0
		for ; together < len(rest) && rest[together].time == rest[0].time; together++ {
			for _, concept := range l.tags(rest[together].answer) {
				l.concepts[concept].Pull *= fade
				l.concepts[concept].Information *= fade
			}
		}
		for _, given := range rest[:together] {
			l.add(given.answer)
		}
		rest = rest[together:]
	}
}

// shift is what the open student's offsets add to their logit on an exercise.
func (l *ledger) shift(exercise int32) float32 {
	tags := l.cohort.bank.Tags.Row(int(exercise))
	var sum float32
	for _, concept := range tags {
		offset, _ := l.concepts[concept].Offset(l.cohort.Spread)
		sum += offset
	}
	return sum / float32(len(tags))
}

// addOffsets adds the open student's offset on each concept, times that concept's row of weights, to dst.
func (l *ledger) addOffsets(dst []float32, weights sparse) {
	for _, concept := range l.touched {
		offset, _ := l.concepts[concept].Offset(l.cohort.Spread)
		weights.addRow(dst, offset, concept)
	}
}

// addVariances adds the variance of the open student's offsets on each sample to dst: the prior's, less what answers remove.
func (l *ledger) addVariances(dst []float32, s *samples) {
	spread := l.cohort.Spread
	kernel.AddScaled(dst, spread, s.breadth)
	for _, concept := range l.touched {
		_, variance := l.concepts[concept].Offset(spread)
		s.variances.addRow(dst, variance-spread, concept)
	}
}

// TagEvidence returns the evidence on each tag of each pair's exercise, pair after pair.
func (c *Cohort) TagEvidence(pairs sdk.Pairs) []Evidence {
	starts := make([]int, pairs.Len()+1)
	for pair, exercise := range pairs.Exercise {
		starts[pair+1] = starts[pair] + len(c.bank.Tags.Row(int(exercise)))
	}
	evidence := make([]Evidence, starts[pairs.Len()])
	c.eachPair(pairs, func(l *ledger, pair int32) {
		for k, concept := range c.bank.Tags.Row(int(pairs.Exercise[pair])) {
			evidence[starts[pair]+k] = l.concepts[concept]
		}
	})
	return evidence
}

// eachPair visits every pair, on all cores, with the ledger open at its student.
func (c *Cohort) eachPair(pairs sdk.Pairs, visit func(l *ledger, pair int32)) {
	c.Residuals()
	byStudent := kernel.Group(pairs.Student, c.students.len())
	kernel.ParallelBlocks(byStudent.Len(), 4*blockNodes, func(lo, hi int) {
		l := c.newLedger()
		for student := lo; student < hi; student++ {
			if own := byStudent.Row(student); len(own) > 0 {
				l.open(student)
				for _, pair := range own {
					visit(l, pair)
				}
			}
		}
	})
}
