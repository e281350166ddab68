package factor

import (
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// loadings describes the bank's loadings a as a whole.
type loadings struct {
	// mean is the direction of overall ability, and moment is the mean of a aᵀ.
	mean   []float32
	moment kernel.Matrix
}

func (m *Model) loadings() *loadings {
	if known := m.cache.loadings.Load(); known != nil {
		return known
	}
	// Newcomers are left out, so that adding one changes nobody's standing.
	a := m.exercises.mean.RowRange(0, m.bank.KnownExercises).ColRange(0, m.Rank())
	l := &loadings{mean: make([]float32, m.Rank()), moment: kernel.New(m.Rank(), m.Rank())}
	kernel.ColumnSums(l.mean, a)
	kernel.MulAddTransA(l.moment, a, a)
	kernel.Linear(l.mean, l.mean, 1/float32(a.Rows), 0)
	kernel.Linear(l.moment.Data, l.moment.Data, 1/float32(a.Rows), 0)
	m.cache.loadings.Store(l)
	return l
}

// Departures returns how far each student stands from their own overall level on each of the query's concepts, in
// logits: theta times the part of the concept's loading that is not along the bank's, plus the student's offset.
func (c *Cohort) Departures(query *sdk.Query) kernel.Matrix {
	samples, overall, rank := c.samplesOf(query), c.loadings().mean, c.Rank()
	rest := samples.concepts.mean.ColRange(0, rank).Clone()
	if length := kernel.Dot(overall, overall); length > 0 {
		for concept := range rest.Rows {
			kernel.AddScaled(rest.Row(concept), -kernel.Dot(rest.Row(concept), overall)/length, overall)
		}
	}
	departures := kernel.New(c.students.len(), rest.Rows)
	c.Residuals()
	kernel.ParallelBlocks(departures.Rows, tableStudents, func(lo, hi int) {
		kernel.MulAddTransB(departures.RowRange(lo, hi), c.students.mean.RowRange(lo, hi).ColRange(0, rank), rest)
		offsets := c.newOffsetCursor()
		for student := lo; student < hi; student++ {
			offsets.open(student)
			offsets.addOffsets(departures.Row(student), samples.offsets)
		}
	})
	return departures
}
