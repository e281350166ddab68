package main

import (
	"math"

	"cogdiag/sdk/fuzzy"
	"cogdiag/sdk/tensor"
)

// cohort is one draw of some students' theta, a and b. Students are independent given the parameters, so each
// Metropolis-Hastings step proposes for all of them at once, and each accepts or refuses alone.
type cohort struct {
	*parameters
	*answerTable
	noise noise

	theta []float32
	// a, b and the masteries x have a row per skill.
	a, b, x tensor.Matrix
	// fit holds the log-likelihood of each column's answers, and trial that under a proposal.
	fit, trial [][]float32
	// stride is the standard deviation of each student's step in theta.
	stride []float32

	// margin is the log of a uniform draw minus that of the acceptance ratio: negative means accepted.
	margin, newA, newB []float32
	// oldX keeps masteries during a proposal, and picked those of a column's students.
	oldX, picked tensor.Matrix
	pickedRows   []int32
	// perAnswer has two rows of room, each as long as any column.
	perAnswer tensor.Matrix
}

// newCohort draws the students from the prior.
func newCohort(p *parameters, answers *answerTable, noise noise) *cohort {
	students, skills := len(answers.counts), len(p.difficulty)
	vector := func() []float32 { return make([]float32, students) }
	matrix := func() tensor.Matrix { return alignedMatrix(skills, students) }
	c := &cohort{
		parameters: p, answerTable: answers, noise: noise,
		theta: vector(), stride: vector(), margin: vector(), newA: vector(), newB: vector(),
		a: matrix(), b: matrix(), x: matrix(), oldX: matrix(),
	}
	noise.fill(c.theta, normals)
	for student, count := range answers.counts {
		c.stride[student] = float32(2 / math.Sqrt(1+float64(count)/4))
	}
	for skill := range skills {
		p.drawFromPrior(c.a.Row(skill), c.b.Row(skill), skill, noise)
		mastery(c.x.Row(skill), c.theta, c.a.Row(skill), c.b.Row(skill))
	}
	var longest, widest int
	for _, column := range answers.columns {
		places := len(column.students)
		if column.full {
			places = students
		}
		c.fit = append(c.fit, make([]float32, places))
		c.trial = append(c.trial, make([]float32, places))
		longest = max(longest, places)
		widest = max(widest, len(p.exercises[column.exercise].tags))
	}
	c.picked = tensor.New(widest, longest)
	c.pickedRows = fuzzy.Full(widest).Members()
	c.perAnswer = tensor.New(2, longest)
	for i, fit := range c.fit {
		c.logLikelihood(fit, i)
	}
	return c
}

// alignedMatrix starts each row on a cache line, which nearly doubles the speed of reading several at once.
func alignedMatrix(rows, cols int) tensor.Matrix {
	return tensor.New(rows, (cols+15)&^15).ColRange(0, cols)
}

// masteriesOf returns a matrix with a column for each of a column's answers, and the rows of its exercise's skills.
func (c *cohort) masteriesOf(i int) (x tensor.Matrix, rows []int32) {
	students, tags := c.columns[i].students, c.exercises[c.columns[i].exercise].tags
	if c.columns[i].full {
		return c.x, tags
	}
	x = tensor.Wrap(len(tags), len(students), c.picked.Data)
	for row, skill := range tags {
		tensor.Take(x.Row(row), c.x.Row(int(skill)), students)
	}
	return x, c.pickedRows
}

// logLikelihood sets dst to that of each answer in a column.
func (c *cohort) logLikelihood(dst []float32, i int) {
	if shared := c.columns[i].shared; shared != nil {
		population{parameters: c.parameters, x: c.x}.logLikelihood(dst, shared, c.perAnswer)
		return
	}
	x, rows := c.masteriesOf(i)
	c.exercises[c.columns[i].exercise].measure.Integrate(dst, x, rows)
	c.logLikelihoodOfEta(dst, i)
}

func (c *cohort) logLikelihoodOfEta(values []float32, i int) {
	column := &c.columns[i]
	e := &c.exercises[column.exercise]
	tensor.Linear(values, values, e.rise(), e.guess)
	tensor.Mul(values, values, column.sign)
	tensor.Add(values, values, column.base)
	c.logDensity(values, column.graded)
}

// settlingSweeps is how many it takes students drawn from the prior to fit their answers.
const settlingSweeps = 24

// sweep updates every student once.
func (c *cohort) sweep() {
	for skill := range c.difficulty {
		c.updateSkill(skill)
	}
	c.updateTheta()
	c.slideTheta()
}

// updateSkill proposes a and b from their prior, so that the acceptance ratio is that of the likelihoods.
func (c *cohort) updateSkill(skill int) {
	x, old := c.x.Row(skill), c.oldX.Row(0)
	copy(old, x)
	c.drawFromPrior(c.newA, c.newB, skill, c.noise)
	mastery(x, c.theta, c.newA, c.newB)
	c.noise.fill(c.margin, logUniforms)
	for _, i := range c.testing[skill] {
		c.weigh(i)
	}
	for _, i := range c.testing[skill] {
		c.settle(i)
	}
	tensor.ReplaceWhere(c.a.Row(skill), c.newA, c.margin)
	tensor.ReplaceWhere(c.b.Row(skill), c.newB, c.margin)
	tensor.ReplaceWhere(old, x, c.margin)
	copy(x, old)
}

// updateTheta takes a random step in theta, which moves all of a student's masteries.
func (c *cohort) updateTheta() {
	theta, square := c.newA, c.newB
	c.noise.fill(theta, normals)
	tensor.Mul(theta, theta, c.stride)
	tensor.Add(theta, theta, c.theta)
	c.noise.fill(c.margin, logUniforms)
	tensor.Mul(square, theta, theta)
	tensor.AddScaled(c.margin, 0.5, square)
	tensor.Mul(square, c.theta, c.theta)
	tensor.AddScaled(c.margin, -0.5, square)

	c.x, c.oldX = c.oldX, c.x
	for skill := range c.difficulty {
		mastery(c.x.Row(skill), theta, c.a.Row(skill), c.b.Row(skill))
	}
	for i := range c.columns {
		c.weigh(i)
	}
	for i := range c.columns {
		c.settle(i)
	}
	c.x, c.oldX = c.oldX, c.x
	for skill := range c.difficulty {
		tensor.ReplaceWhere(c.x.Row(skill), c.oldX.Row(skill), c.margin)
	}
	tensor.ReplaceWhere(c.theta, theta, c.margin)
}

// slideTheta moves theta and every b together, which changes no mastery and so is a Gibbs draw from the priors.
// It frees theta where many answers pin the masteries down.
func (c *cohort) slideTheta() {
	shift, terms := c.newA, float32(len(c.difficulty)+1)
	c.noise.fill(shift, normals)
	tensor.Linear(shift, shift, float32(math.Sqrt(float64(terms))), 0)
	tensor.Sub(shift, shift, c.theta)
	var means float32
	for skill, difficulty := range c.difficulty {
		tensor.Sub(shift, shift, c.b.Row(skill))
		means += difficulty
	}
	tensor.Linear(shift, shift, 1/terms, means/terms)
	tensor.Add(c.theta, c.theta, shift)
	for skill := range c.difficulty {
		tensor.Add(c.b.Row(skill), c.b.Row(skill), shift)
	}
}

// weigh computes a column under the proposal, and takes what each student gains by it from their margin.
func (c *cohort) weigh(i int) {
	c.logLikelihood(c.trial[i], i)
	loss := c.perAnswer.Data[:len(c.fit[i])]
	tensor.Sub(loss, c.fit[i], c.trial[i])
	if c.columns[i].full {
		tensor.Add(c.margin, c.margin, loss)
	}
	for answer, student := range c.columns[i].students {
		c.margin[student] += loss[answer]
	}
}

// settle keeps a column's new log-likelihoods for the students who accepted.
func (c *cohort) settle(i int) {
	margin := c.margin
	if column := &c.columns[i]; !column.full {
		margin = c.perAnswer.Data[:len(column.students)]
		tensor.Take(margin, c.margin, column.students)
	}
	tensor.ReplaceWhere(c.fit[i], c.trial[i], margin)
}
