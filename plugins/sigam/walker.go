package main

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"cogdiag/sdk/tensor"
)

// stepSize is the size of a random-walk step, which the warm-up tunes toward a share of accepted proposals.
type stepSize struct {
	size, target float64
	tuned        int
}

// accepts decides a Metropolis step, given the log of the ratio of the densities.
func (c *chain) accepts(p *stepSize, logRatio float64) bool {
	chance := math.Exp(min(logRatio, 0))
	if c.warming {
		p.tuned++
		p.size *= math.Exp((chance - p.target) / math.Sqrt(float64(p.tuned)))
	}
	return c.noise.Float64() < chance
}

// walker is an exercise's position, and what the warm-up has learned about moving it. Slip, guess, the measure
// and the skills' difficulties trade off along narrow ridges, which steps that ignore them cannot follow.
type walker struct {
	position, proposal, draw []float64
	stepSize
	// information is the Fisher information of the position followed by the difficulties of the exercise's skills.
	information *mat.SymDense
	// shape turns a standard normal draw into a step whose covariance is that of the position given all else.
	shape mat.TriDense
	// lag has a column per skill: minus the change in position that best makes up for a unit of its difficulty.
	lag mat.Dense
}

func newWalker(position []float64, skills int) *walker {
	n := len(position)
	return &walker{
		position: position, proposal: make([]float64, n), draw: make([]float64, n),
		stepSize: stepSize{size: 2 / math.Sqrt(float64(n)), target: 0.28}, information: mat.NewSymDense(n+skills, nil),
	}
}

// proposeStep proposes a random step.
func (w *walker) proposeStep(random noise) {
	for i := range w.draw {
		w.draw[i] = w.size * random.NormFloat64()
	}
	for i, value := range w.position {
		for j := i; j < len(w.draw); j++ {
			value += w.shape.At(i, j) * w.draw[j]
		}
		w.proposal[i] = value
	}
}

// proposeWithShift proposes the step that goes with a shift in the difficulty of one of the exercise's skills.
func (w *walker) proposeWithShift(skill int, shift float64) {
	for i, value := range w.position {
		w.proposal[i] = value - shift*w.lag.At(i, skill)
	}
}

// learn takes in a row of each answer's slopes for every dimension of information. What it knew keeps the share kept.
func (w *walker) learn(slopes tensor.Matrix, kept float64) {
	for i := range slopes.Rows {
		for j := range i + 1 {
			measured := float64(tensor.Dot(slopes.Row(i), slopes.Row(j)))
			w.information.SetSym(i, j, kept*w.information.At(i, j)+(1-kept)*measured)
		}
	}
	n := len(w.position)
	precision := mat.NewSymDense(n, nil)
	precision.CopySym(w.information)
	for i := range n {
		// One is the priors' precision, near enough. The factor covers rounding, so that the matrix is definite.
		precision.SetSym(i, i, 1.001*precision.At(i, i)+1)
	}
	var factor mat.Cholesky
	factor.Factorize(precision)
	// These report only poor conditioning, which can make steps less apt but never wrong.
	_ = w.shape.InverseTri(factor.RawU())
	_ = factor.SolveTo(&w.lag, mat.DenseCopyOf(w.information).Slice(0, n, n, slopes.Rows))
}

// measureSlopes measures, by finite differences, how each answer's log-likelihood depends on its exercise's position
// and its skills' difficulties, and hands that to the walkers.
func (c *chain) measureSlopes(kept float64) {
	const nudge = 0.05
	for skill := range c.difficulty {
		tensor.Linear(c.newB, c.b.Row(skill), 1, nudge)
		mastery(c.oldX.Row(skill), c.theta, c.a.Row(skill), c.newB)
	}
	for i, w := range c.walkers {
		e := &c.exercises[i]
		slopes := tensor.New(len(w.position)+len(e.tags), len(c.fit[i]))
		for d := range w.position {
			copy(w.proposal, w.position)
			w.proposal[d] += nudge
			e.moveToPaper(w.proposal)
			c.logLikelihood(slopes.Row(d), i)
		}
		e.moveToPaper(w.position)
		for k, skill := range e.tags {
			x := c.x.Row(int(skill))
			copy(c.newA, x)
			copy(x, c.oldX.Row(int(skill)))
			c.logLikelihood(slopes.Row(len(w.position)+k), i)
			copy(x, c.newA)
		}
		for d := range slopes.Rows {
			tensor.Sub(slopes.Row(d), slopes.Row(d), c.fit[i])
		}
		tensor.Linear(slopes.Data, slopes.Data, 1/nudge, 0)
		w.learn(slopes, kept)
	}
}
