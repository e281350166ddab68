package factor

import (
	"slices"

	"cogdiag/internal/kernel"
)

// A network is trained on first attempts, so these describe each row of a cohort by the first attempts that it knows.

// eachAttempt begins each row, saying whether it is a later moment of the student in the row before. It then visits
// the first attempts that the row knows, apart from those that it has from that row.
func (c *Cohort) eachAttempt(begin func(row int, continues bool), visit func(row int, at place, answer int)) {
	for row, at := range c.places {
		first := 0
		continues := row > 0 && c.places[row-1].fittedHistory == at.fittedHistory
		if continues {
			first = at.Answers(c.places[row-1].sittings)
		}
		begin(row, continues)
		for answer := first; answer < at.Answers(at.sittings); answer++ {
			if at.IsFirstAttempt(answer) {
				visit(row, at, answer)
			}
		}
	}
}

// AttemptCounts returns how many first attempts each row knows.
func (c *Cohort) AttemptCounts() []int32 {
	if c.places == nil {
		return c.Answers.ByStudent.Lengths()
	}
	counts := make([]int32, len(c.places))
	begin := func(row int, continues bool) {
		if continues {
			counts[row] = counts[row-1]
		}
	}
	c.eachAttempt(begin, func(row int, _ place, _ int) { counts[row]++ })
	return counts
}

// MeanOverAttempts averages, for each row, the rows of x that belong to the exercises which it has attempted.
func (c *Cohort) MeanOverAttempts(x kernel.Matrix) kernel.Matrix {
	means := kernel.New(c.students.len(), x.Cols)
	if x.Empty() {
		return means
	}
	if c.places == nil {
		kernel.ParallelBlocks(means.Rows, blockNodes, func(lo, hi int) {
			block := c.Answers.ByStudent.RowRange(lo, hi)
			ones := make([]float32, len(block.Entries()))
			kernel.Linear(ones, ones, 0, 1)
			kernel.EdgeSum(means.RowRange(lo, hi), ones, x, block)
		})
	} else {
		c.sumOverAttempts(means, x)
	}
	for row, count := range c.AttemptCounts() {
		kernel.Linear(means.Row(row), means.Row(row), 1/float32(max(count, 1)), 0)
	}
	return means
}

// sumOverAttempts is the sum of [Cohort.MeanOverAttempts], for a cohort that has places.
func (c *Cohort) sumOverAttempts(sums, x kernel.Matrix) {
	// added lists the exercises that each row has beyond the row that it continues.
	added := kernel.Lists{Start: make([]int32, sums.Rows+1)}
	continues := make([]bool, sums.Rows)
	c.eachAttempt(func(row int, isLater bool) {
		continues[row] = isLater
		added.Start[row] = int32(len(added.Index))
	}, func(_ int, at place, answer int) {
		added.Index = append(added.Index, at.Exercise[answer])
	})
	added.Start[sums.Rows] = int32(len(added.Index))
	ones := slices.Repeat([]float32{1}, len(added.Index))
	for row := range sums.Rows {
		if continues[row] {
			copy(sums.Row(row), sums.Row(row-1))
		}
		own := added.RowRange(row, row+1)
		kernel.EdgeSum(sums.RowRange(row, row+1), ones[:len(own.Entries())], x, own)
	}
}

// Attempts lists the exercises that each row has attempted, with the score and the residual of each entry.
// The moments of one student each list all theirs again, so the size can be the square of a history's.
func (c *Cohort) Attempts() (exercises kernel.Lists, scores, residuals []float32) {
	if c.places == nil {
		return c.Answers.ByStudent, c.Answers.Score, c.Residuals()
	}
	exercises.Start = make([]int32, len(c.places)+1)
	for row, at := range c.places {
		for answer := range at.Answers(at.sittings) {
			if at.IsFirstAttempt(answer) {
				exercises.Index = append(exercises.Index, at.Exercise[answer])
				scores = append(scores, at.Score[answer])
				residuals = append(residuals, at.residuals[answer])
			}
		}
		exercises.Start[row+1] = int32(len(exercises.Index))
	}
	return exercises, scores, residuals
}
