package main

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

const (
	// sumParts is how many partial sums a pass over the sheets keeps. It is fixed, so that threads change no bit.
	sumParts = 16
	// minRate keeps guess and slip off 0 and 1, and minShare keeps a class within reach of later steps.
	minRate, minShare = 1e-6, 1e-12
	// inertia is how many answers a guess or slip counts for in its own next estimate. It moves no fixed point, and
	// keeps one that rests on almost no answers from jumping about with the rounding of the posteriors.
	inertia = 0.1
	// startRate is the guess and slip from which the literature starts EM.
	startRate = 0.2
)

// counts is the outcome of an E-step.
type counts struct {
	logLikelihood float64
	// classes has the expected students in each class, and met the expected times that each outcome came from
	// a student who meets the rule.
	classes, met []float64
}

// em maximises the marginal likelihood of some sheets, times its priors.
type em struct {
	*lattice
	sheets *sheets
	tally  []float64
	priors priors
	// frozen counts the leading exercises that keep their parameters. If there are any, so do the classes.
	frozen int
}

func newEM(l *lattice, s *sheets) *em {
	return &em{lattice: l, sheets: s, tally: s.tally(l.exercises()), priors: flatPriors(l)}
}

func (e *em) start() parameters {
	rates := slices.Repeat([]float64{startRate}, e.exercises())
	return parameters{rates, rates, e.gather(slices.Repeat([]float64{1 / float64(len(e.classOf))}, len(e.classOf)))}
}

// expect is the E-step.
func (e *em) expect(ctx context.Context, p parameters) (*counts, error) {
	m, parts := newLikelihood(e.lattice, p), make([]counts, sumParts)
	for i := range parts {
		parts[i] = counts{classes: make([]float64, e.classes()), met: make([]float64, len(e.tally))}
	}
	err := m.visit(ctx, e.sheets.Lists, len(parts), func(part int, b *block) {
		sum, copies := &parts[part], e.sheets.copies[b.first:][:b.size]
		var weights [blockSize]float32
		for sheet, students := range copies {
			weights[sheet] = float32(students)
		}
		sum.logLikelihood += floats.Dot(copies, b.logRatio[:b.size])
		for class := range sum.classes {
			sum.classes[class] += float64(tensor.Dot(weights[:b.size], b.class(class)))
		}
		m.sumRules(b)
		met, ruleOf, size := sum.met, e.ruleOf, b.size
		for sheet, students := range copies {
			column := b.byRule[sheet:]
			for _, outcome := range e.sheets.Row(b.first + sheet) {
				met[outcome] += students * float64(column[int(ruleOf[outcome>>1])*size])
			}
		}
	})
	sum := &parts[0]
	sum.logLikelihood += floats.Dot(e.tally, m.unmet)
	for _, part := range parts[1:] {
		sum.logLikelihood += part.logLikelihood
		floats.Add(sum.classes, part.classes)
		floats.Add(sum.met, part.met)
	}
	return sum, err
}

// record is the right and wrong answers of some students to one exercise.
type record struct{ right, wrong float64 }

func answersAt(rate, answers float64) record { return record{rate * answers, (1 - rate) * answers} }

func (r record) plus(other record) record {
	return record{r.right + other.right, r.wrong + other.wrong}
}

func (r record) total() float64 { return r.right + r.wrong }

// rate returns the share that is right.
func (r record) rate() float64 { return clampRate(r.right / max(r.total(), minShare)) }

func (r record) logLikelihood(rate float64) float64 {
	return r.right*math.Log(rate) + r.wrong*math.Log(1-rate)
}

func clampRate(rate float64) float64 { return min(max(rate, minRate), 1-minRate) }

func (e *em) answersTo(exercise int) record {
	return record{e.tally[right(exercise)], e.tally[wrong(exercise)]}
}

// records splits an exercise's answers, real and prior, between those who do not meet its rule and those who do.
func (e *em) records(c *counts, exercise int) (unmet, met record) {
	r, w := right(exercise), wrong(exercise)
	unmet = record{max(e.tally[r]-c.met[r], 0), max(e.tally[w]-c.met[w], 0)}
	return unmet.plus(e.priors.unmet[exercise]), record{c.met[r], c.met[w]}.plus(e.priors.met[exercise])
}

// maximise is the M-step, under the constraint that meeting a rule never hurts: guess <= 1 - slip.
func (e *em) maximise(c *counts, last parameters) parameters {
	p := parameters{slices.Clone(last.guess), slices.Clone(last.slip), last.shares}
	for exercise := e.frozen; exercise < e.exercises(); exercise++ {
		unmet, met := e.records(c, exercise)
		unmet, met = unmet.plus(answersAt(last.guess[exercise], inertia)), met.plus(answersAt(1-last.slip[exercise], inertia))
		if unmet.rate() > met.rate() {
			unmet, met = unmet.plus(met), unmet.plus(met)
		}
		p.guess[exercise], p.slip[exercise] = unmet.rate(), 1-met.rate()
	}
	if e.frozen == 0 {
		p.shares = toShares(floats.AddTo(make([]float64, e.classes()), c.classes, e.priors.classes))
	}
	return p
}

// toShares scales weights in place to a sum of 1.
func toShares(weights []float64) []float64 {
	total := floats.Sum(weights)
	for i, weight := range weights {
		weights[i] = max(weight/total, minShare)
	}
	return weights
}

// step is one iteration of EM.
type step struct {
	from, to parameters
	// counts and objective are those of from.
	counts    *counts
	objective float64
}

// movement returns the largest change in a parameter.
func (s step) movement() float64 {
	largest := math.Inf(1)
	return max(floats.Distance(s.from.guess, s.to.guess, largest), floats.Distance(s.from.slip, s.to.slip, largest),
		floats.Distance(s.from.shares, s.to.shares, largest))
}

// solution is the last step of a run, whose starting point is the estimate.
type solution struct {
	step
	iterations int
	converged  bool
}

// solve runs EM with the squared extrapolation of Varadhan and Roland (SQUAREM): two steps, a leap along the curve
// through them, and a step from there, which is kept only if the leap has not cost much of the objective.
func (e *em) solve(ctx context.Context, start parameters, options sdk.Options, progress func(iterations int)) (solution, error) {
	// Leaps that lose a little are kept, as the next steps regain it: refusing them triples the iterations.
	const reachGrowth, slack = 4, 1
	// On a sparse bank some parameters drift for thousands of steps with no effect on the objective, so a run
	// also ends when a lap of so many steps gains next to nothing.
	const lap = 30
	var (
		s                solution
		err              error
		lastLap          = math.Inf(-1)
		tolerance, limit = options.Float(toleranceOption), options.Int(maxIterationsOption)
	)
	// advance takes a step from p, keeps it if its objective reaches floor, and reports whether to go on.
	advance := func(p parameters, floor float64) bool {
		var c *counts
		if c, err = e.expect(ctx, p); err != nil {
			return false
		}
		if objective := c.logLikelihood + e.priors.logDensity(p); objective >= floor {
			s.step = step{p, e.maximise(c, p), c, objective}
		}
		s.iterations++
		s.converged = s.movement() < tolerance
		if s.iterations%lap == 0 {
			s.converged = s.converged || math.Abs(s.objective-lastLap) < tolerance*float64(e.exercises()-e.frozen)
			lastLap = s.objective
		}
		return !s.converged && s.iterations < limit
	}
	for reach := 1.0; advance(start, math.Inf(-1)) && advance(s.to, math.Inf(-1)); start = s.to {
		second := s.step
		leap, length := e.extrapolate(start, second.from, second.to, reach)
		if !advance(leap, second.objective-slack) {
			break
		}
		if s.counts == second.counts {
			reach = max(1, length/reachGrowth)
		} else if length == reach {
			reach *= reachGrowth
		}
		progress(s.iterations)
	}
	return s, err
}

// extrapolate leaps from three successive estimates, by a length of 1 to reach, where 1 gives the third.
// It works on square roots: there a parameter that tends to 0 does so smoothly, and no leap turns it negative.
func (e *em) extrapolate(first, second, third parameters, reach float64) (leap parameters, length float64) {
	x, velocity, bend := first.roots(), second.roots(), third.roots()
	floats.Sub(bend, velocity)
	floats.Sub(velocity, x)
	floats.Sub(bend, velocity)
	length = min(max(floats.Norm(velocity, 2)/floats.Norm(bend, 2), 1), reach)
	floats.AddScaled(x, 2*length, velocity)
	floats.AddScaled(x, length*length, bend)
	floats.Mul(x, x)

	n := e.exercises()
	leap = parameters{x[:n], x[n : 2*n], toShares(x[2*n:])}
	for exercise := range n {
		leap.slip[exercise] = clampRate(leap.slip[exercise])
		leap.guess[exercise] = min(clampRate(leap.guess[exercise]), 1-leap.slip[exercise])
	}
	return leap, length
}

func (p parameters) roots() []float64 {
	roots := slices.Concat(p.guess, p.slip, p.shares)
	for i, value := range roots {
		roots[i] = math.Sqrt(value)
	}
	return roots
}
