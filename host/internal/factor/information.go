package factor

import "cogdiag/internal/kernel"

// InformationGain returns, for each exercise, how much an answer to it would shrink the mean variance of the student's
// logits over the bank. With S their covariance and w the answer's weight, S becomes S - S a aᵀ S w / (1 + w aᵀ S a).
func (c *Cohort) InformationGain(student int) []float32 {
	w := borrowWorkspace()
	defer w.release()
	rank, self := c.Rank(), c.students.rows(student, student+1)
	covariance := kernel.New(rank, rank)
	c.students.theta(make([]float32, rank), covariance, student)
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
