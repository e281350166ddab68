package main

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"cogdiag/sdk/tensor"
)

// chain is one Markov chain over the students and the parameters.
type chain struct {
	*cohort
	// walkers has one for each exercise, and stepSizes one for each skill's difficulty.
	walkers   []*walker
	stepSizes []stepSize
	// warming is true while the steps are being tuned.
	warming bool
}

// newChain puts a copy of the exercises at the positions, and lets new students settle around them.
func newChain(from *parameters, positions [][]float64, answers *answerTable, random noise) *chain {
	p := from.clone()
	c := &chain{stepSizes: slices.Repeat([]stepSize{{size: 0.3, target: 0.4}}, len(p.difficulty))}
	for i, position := range positions {
		e := &p.exercises[i]
		e.moveToPaper(position)
		c.walkers = append(c.walkers, newWalker(position, len(e.tags)))
	}
	c.cohort = newCohort(p, answers, random)
	for range settlingSweeps {
		c.cohort.sweep()
	}
	c.measureSlopes(0)
	return c
}

// sweep updates every unknown.
func (c *chain) sweep() {
	c.cohort.sweep()
	for i := range c.exercises {
		c.updateExercise(i)
	}
	for skill := range c.difficulty {
		c.drawDifficulty(skill)
		c.moveDifficulty(skill)
	}
	c.slideScale()
	c.drawSigma()
}

// tryExercise sets an exercise to its walker's proposal, computes its column's trial from the masteries given,
// and returns the log of the ratio of the densities.
func (c *chain) tryExercise(i int, x tensor.Matrix, rows []int32) float64 {
	e, w := &c.exercises[i], c.walkers[i]
	if !e.moveToPaper(w.proposal) {
		return math.Inf(-1)
	}
	e.measure.Integrate(c.trial[i], x, rows)
	c.logLikelihoodOfEta(c.trial[i], i)
	gain := c.perAnswer.Data[:len(c.fit[i])]
	tensor.Sub(gain, c.trial[i], c.fit[i])
	return float64(tensor.Sum(gain)) + logPaperPrior(w.proposal) - logPaperPrior(w.position)
}

// settleExercise keeps or undoes what tryExercise did.
func (c *chain) settleExercise(i int, accepted bool) {
	w := c.walkers[i]
	if accepted {
		c.fit[i], c.trial[i] = c.trial[i], c.fit[i]
		w.position, w.proposal = w.proposal, w.position
	} else {
		c.exercises[i].moveToPaper(w.position)
	}
}

// updateExercise walks slip, guess and the measure together.
func (c *chain) updateExercise(i int) {
	w := c.walkers[i]
	x, rows := c.masteriesOf(i)
	const steps = 3
	for range steps {
		w.proposeStep(c.noise)
		c.settleExercise(i, c.accepts(&w.stepSize, c.tryExercise(i, x, rows)))
	}
}

// drawDifficulty is a Gibbs draw given the students' b. It mixes well when each student has many answers.
func (c *chain) drawDifficulty(skill int) {
	pull := float64(tensor.Sum(c.b.Row(skill)))
	precision := float64(len(c.theta)) + 1/(difficultySpread*difficultySpread)
	c.difficulty[skill] = c.drawNormal(pull, precision)
}

func (c *chain) drawNormal(pull, precision float64) float32 {
	return float32(pull/precision + c.noise.NormFloat64()/math.Sqrt(precision))
}

// moveDifficulty shifts a skill's difficulty together with every student's b, while the exercises that test it
// make up for the shift. It mixes well when each student has few answers.
func (c *chain) moveDifficulty(skill int) {
	now := float64(c.difficulty[skill])
	shift := c.stepSizes[skill].size * c.noise.NormFloat64()
	tensor.Linear(c.newB, c.b.Row(skill), 1, float32(shift))
	masteries, old := c.x.Row(skill), c.oldX.Row(0)
	copy(old, masteries)
	mastery(masteries, c.theta, c.a.Row(skill), c.newB)
	logRatio := (now*now - (now+shift)*(now+shift)) / (2 * difficultySpread * difficultySpread)
	for _, i := range c.testing[skill] {
		c.walkers[i].proposeWithShift(slices.Index(c.exercises[i].tags, int32(skill)), shift)
		x, rows := c.masteriesOf(i)
		logRatio += c.tryExercise(i, x, rows)
	}
	accepted := c.accepts(&c.stepSizes[skill], logRatio)
	for _, i := range c.testing[skill] {
		c.settleExercise(i, accepted)
	}
	if accepted {
		c.difficulty[skill] += float32(shift)
		copy(c.b.Row(skill), c.newB)
	} else {
		copy(masteries, old)
	}
}

// slideScale moves the origin of every theta, b and difficulty, which only the priors can tell.
func (c *chain) slideScale() {
	const weight = 1 / (difficultySpread * difficultySpread)
	pull := -float64(tensor.Sum(c.theta)) - weight*float64(tensor.Sum(c.difficulty))
	shift := c.drawNormal(pull, float64(len(c.theta))+weight*float64(len(c.difficulty)))
	for _, values := range [][]float32{c.theta, c.b.Data, c.difficulty} {
		tensor.Linear(values, values, 1, shift)
	}
}

// drawSigma is a Gibbs draw given the graded answers' squared misses. Without any, sigma stays at 1/2, the most
// that a score in [0, 1] can have.
func (c *chain) drawSigma() {
	var answers, logLikelihood float64
	for i, column := range c.columns {
		if column.graded {
			answers += float64(column.answers)
			logLikelihood += float64(tensor.Sum(c.fit[i]))
		}
	}
	if answers == 0 {
		return
	}
	variance := float64(c.sigma * c.sigma)
	conditional := distuv.Gamma{Alpha: precisionShape + answers/2, Beta: precisionRate - variance*logLikelihood}
	precision := drawBelow(c.noise, conditional, 1/(c.step*c.step))
	c.sigma = float32(1 / math.Sqrt(precision))
	for i, column := range c.columns {
		if column.graded {
			tensor.Linear(c.fit[i], c.fit[i], float32(variance*precision), 0)
		}
	}
}

// drawBelow draws from a Gamma that is cut off at limit.
func drawBelow(random noise, gamma distuv.Gamma, limit float64) float64 {
	gamma.Src = random.source
	// The log-density is concave. Where it still climbs steeply at the limit, its tangent is a tight envelope.
	slope := (gamma.Alpha-1)/limit - gamma.Beta
	for slope*gamma.StdDev() > 0.5 {
		drop := random.ExpFloat64() / slope
		if drop < limit && -random.ExpFloat64() < gamma.LogProb(limit-drop)-gamma.LogProb(limit)+slope*drop {
			return limit - drop
		}
	}
	for {
		if value := gamma.Rand(); value < limit {
			return value
		}
	}
}

// meanEta returns an exercise's mean eta over the students in its column.
func (c *chain) meanEta(i int) float32 {
	x, rows := c.masteriesOf(i)
	c.exercises[i].measure.Integrate(c.trial[i], x, rows)
	return tensor.Sum(c.trial[i]) / float32(len(c.trial[i]))
}
