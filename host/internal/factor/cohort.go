package factor

import (
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// Cohort is some students as the factors see them.
// It is safe for concurrent use once [Cohort.Residuals] has been called.
type Cohort struct {
	*Model
	// students has a row for each student or, from [Model.Follow], for each moment.
	students posteriors

	// A cohort that takes each student's answers as one sitting has Answers, and any other has a place for each row.
	Answers   *Answers
	residuals []float32
	places    []place
}

// Students returns a row (theta, 1) per student, without copying.
func (c *Cohort) Students() kernel.Matrix { return c.students.mean.ColRange(0, c.students.n) }

// Residuals returns, for each of the cohort's answers, its score less the factors' probability.
// It is nil for a cohort that has no Answers.
func (c *Cohort) Residuals() []float32 {
	if c.residuals == nil && c.Answers != nil {
		c.residuals = c.edgeLogits(c.Answers.ByStudent)
		kernel.Sigmoid(c.residuals, c.residuals)
		kernel.Sub(c.residuals, c.Answers.Score, c.residuals)
	}
	return c.residuals
}

// edgeLogits returns the factors' logit for each exercise that edges lists for each student.
func (c *Cohort) edgeLogits(edges kernel.Lists) []float32 {
	logits, counts := make([]float32, len(edges.Index)), multiplicities(c.students.n)
	eachBlock(edges, func(w *workspace, lo, hi int) {
		mean, damping := w.logits(c.students.rows(lo, hi), c.exercises, edges.RowRange(lo, hi), counts)
		kernel.Mul(logits[edges.Start[lo]:edges.Start[hi]], mean, damping)
	})
	return logits
}

// Logits returns the factors' logit for each pair, without offsets.
func (c *Cohort) Logits(pairs sdk.Pairs) []float32 {
	byStudent := kernel.Group(pairs.Student, c.students.len())
	edges := kernel.Lists{Start: byStudent.Start, Index: kernel.Pick(pairs.Exercise, byStudent.Index)}
	logits := make([]float32, pairs.Len())
	for entry, logit := range c.edgeLogits(edges) {
		logits[byStudent.Index[entry]] = logit
	}
	return logits
}
