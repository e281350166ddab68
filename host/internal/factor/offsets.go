package factor

import (
	"cogdiag/host/internal/trace"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// DefaultSpread is the prior variance of an offset before training has learned it.
const DefaultSpread = 0.2

// offsetCursor holds the offsets of one row of a cohort after another. It is one goroutine's.
type offsetCursor struct {
	*trace.Offsets
	cohort *Cohort
	// at is the place that the offsets have reached, in a cohort that has places.
	at place
}

func (m *Model) newOffsets() *trace.Offsets {
	return trace.NewOffsets(&m.Trace.Dynamics, m.bank.Tags, len(m.bank.Concepts))
}

func (c *Cohort) newOffsetCursor() *offsetCursor {
	return &offsetCursor{Offsets: c.newOffsets(), cohort: c}
}

// open replaces the cursor's content by that row's. Moving on to a later moment of the same student costs only the
// answers in between. The cohort's residuals must have been computed.
func (o *offsetCursor) open(row int) {
	c := o.cohort
	if c.places == nil {
		lo, hi := c.Answers.ByStudent.Span(row)
		o.Reset()
		o.Add(c.Answers.Exercise[lo:hi], c.residuals[lo:hi])
		return
	}
	to := c.places[row]
	if to.fittedHistory != o.at.fittedHistory || to.sittings < o.at.sittings {
		o.Reset()
		o.at.sittings = 0
	}
	for sitting := o.at.sittings; sitting < to.sittings; sitting++ {
		o.AddSitting(to.History, sitting, to.residuals)
	}
	o.at = to
}

// addOffsets adds the open row's offset on each concept, times that concept's row of weights, to dst.
func (o *offsetCursor) addOffsets(dst []float32, weights sparse) {
	for _, concept := range o.Met() {
		weights.addRow(dst, o.Mean(concept), concept)
	}
}

// addVariances adds to dst what the open row's offsets, and their time away, add to the variance on each sample.
func (o *offsetCursor) addVariances(dst []float32, s *samples, asOf int64) {
	dynamics := &o.cohort.Trace.Dynamics
	if at := o.at; at.sittings > 0 {
		last := at.Sittings[at.sittings-1].Time
		asOf = max(asOf, at.asOf, last)
		kernel.AddScaled(dst, dynamics.LostWhileAway(last, asOf), s.loadings)
	}
	kernel.AddScaled(dst, dynamics.Spread, s.breadth)
	for _, concept := range o.Met() {
		s.variances.addRow(dst, o.Variance(concept, asOf)-dynamics.Spread, concept)
	}
}

// TagOffsets returns a row's offset on each of an exercise's concepts.
func (c *Cohort) TagOffsets(row, exercise int) []float32 {
	c.Residuals()
	o := c.newOffsetCursor()
	o.open(row)
	var offsets []float32
	for _, concept := range c.bank.Tags.Row(exercise) {
		offsets = append(offsets, o.Mean(concept))
	}
	return offsets
}

// Evidence is what one sitting says about an offset, in a form from which training can learn the spread.
// It is the two sums of [trace.Offsets], and gives the offset spread * Shrinkage * Pull.
type Evidence struct {
	Pull, Information float32
}

// Shrinkage is the share of the prior variance that the evidence leaves.
func (e Evidence) Shrinkage(spread float32) float32 { return 1 / (spread*e.Information + 1) }

// TagEvidence returns the evidence on each tag of each pair's exercise, pair after pair, for a cohort with Answers.
func (c *Cohort) TagEvidence(pairs sdk.Pairs) []Evidence {
	tags, starts := c.bank.Tags, make([]int, pairs.Len()+1)
	for pair, exercise := range pairs.Exercise {
		starts[pair+1] = starts[pair] + len(tags.Row(int(exercise)))
	}
	c.Residuals()
	evidence, byStudent := make([]Evidence, starts[pairs.Len()]), kernel.Group(pairs.Student, c.students.len())
	kernel.ParallelBlocks(byStudent.Len(), pairBlockRows, func(lo, hi int) {
		concepts := make([]Evidence, len(c.bank.Concepts))
		for student := lo; student < hi; student++ {
			if len(byStudent.Row(student)) == 0 {
				continue
			}
			c.sumEvidence(concepts, student)
			for _, pair := range byStudent.Row(student) {
				for k, concept := range tags.Row(int(pairs.Exercise[pair])) {
					evidence[starts[pair]+k] = concepts[concept]
				}
			}
			clear(concepts)
		}
	})
	return evidence
}

func (c *Cohort) sumEvidence(concepts []Evidence, student int) {
	lo, hi := c.Answers.ByStudent.Span(student)
	for answer := lo; answer < hi; answer++ {
		tags := c.bank.Tags.Row(int(c.Answers.Exercise[answer]))
		share, residual := 1/float32(len(tags)), c.residuals[answer]
		for _, concept := range tags {
			concepts[concept].Pull += share * residual
			concepts[concept].Information += share * share * trace.Information(residual)
		}
	}
}
