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
	a, l := m.exercises.mean.ColRange(0, m.Rank()), &loadings{make([]float32, m.Rank()), kernel.New(m.Rank(), m.Rank())}
	// Newcomers are left out, so that adding one changes nobody's standing.
	a = a.RowRange(0, m.bank.KnownExercises)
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
	kernel.MulAddTransB(departures, c.students.mean.ColRange(0, rank), rest)
	c.Residuals()
	l := c.newLedger()
	for student := range departures.Rows {
		l.open(student)
		l.addOffsets(departures.Row(student), samples.offsets)
	}
	return departures
}

// InformationGain returns, for each exercise, how much an answer to it would shrink the mean variance of the student's
// logits over the bank. With S their covariance and w the answer's weight, S becomes S - S a aᵀ S w / (1 + w aᵀ S a).
func (c *Cohort) InformationGain(student int) []float32 {
	rank, self, w := c.Rank(), c.students.rows(student, student+1), borrowWorkspace()
	defer w.release()
	theta, covariance := self.mean.Data, kernel.New(rank, rank)
	for i := range rank {
		for j := range rank {
			covariance.Row(i)[j] = self.moment.Data[triangle(max(i, j))+min(i, j)] - theta[i]*theta[j]
		}
	}
	a := c.exercises.mean.ColRange(0, rank)
	moved, spread := w.matrix(&w.pull, a.Rows, rank), w.matrix(&w.precision, a.Rows, rank)
	kernel.Affine(moved, a, covariance, nil)
	kernel.Affine(spread, moved, c.loadings().moment, nil)
	gains, variances := make([]float32, a.Rows), make([]float32, a.Rows)
	kernel.PairDots(gains, moved, nil, spread, nil)
	kernel.PairDots(variances, moved, nil, a, nil)

	everyExercise := kernel.Lists{Start: []int32{0, int32(a.Rows)}, Index: kernel.Count(a.Rows)}
	chance, damping := w.logits(self, c.exercises, everyExercise, multiplicities(self.n))
	kernel.Mul(chance, chance, damping)
	kernel.Sigmoid(chance, chance)
	for exercise, p := range chance {
		weight := damping[exercise] * p * (1 - p)
		gains[exercise] *= weight / (1 + weight*variances[exercise])
	}
	return gains
}
