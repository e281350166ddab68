package main

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// stopping says when EM ends: once a step moves no parameter by tolerance, or after so many steps.
type stopping struct {
	tolerance float64
	steps     int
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
	return max(floats.Distance(s.from.chances, s.to.chances, largest),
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
func (e *em) solve(ctx context.Context, start parameters, until stopping, progress func(steps int)) (solution, error) {
	// Leaps that lose a little are kept, as the next steps regain it: refusing them triples the iterations.
	const reachGrowth, slack = 4, 1
	// On a sparse bank some parameters drift for thousands of steps with no effect on the objective, so a run
	// also ends when a lap of so many steps gains next to nothing.
	const lap = 30
	var (
		s         solution
		err       error
		lastLap   = math.Inf(-1)
		leastGain = until.tolerance * float64(max(e.firstParameters()[e.exercises()]/2, 1))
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
		s.converged = s.movement() < until.tolerance
		if s.iterations%lap == 0 {
			s.converged = s.converged || math.Abs(s.objective-lastLap) < leastGain
			lastLap = s.objective
		}
		return !s.converged && s.iterations < until.steps
	}
	reach := 1.0
	for advance(start, math.Inf(-1)) && advance(s.to, math.Inf(-1)) {
		second := s.step
		leap, length := e.extrapolate(start, second.from, second.to, reach)
		if !advance(leap, second.objective-slack) {
			break
		}
		if wasRefused := s.counts == second.counts; wasRefused {
			reach = max(1, length/reachGrowth)
		} else if length == reach {
			reach *= reachGrowth
		}
		progress(s.iterations)
		start = s.to
	}
	return s, err
}

// extrapolate leaps from three successive estimates, by a length of 1 to reach, where 1 gives the third.
// It works on roots: there a parameter that tends to a bound does so smoothly, and no leap takes it beyond.
func (e *em) extrapolate(first, second, third parameters, reach float64) (leap parameters, length float64) {
	x, velocity, bend := first.roots(), second.roots(), third.roots()
	floats.Sub(bend, velocity)
	floats.Sub(velocity, x)
	floats.Sub(bend, velocity)
	length = min(max(floats.Norm(velocity, 2)/floats.Norm(bend, 2), 1), reach)
	floats.AddScaled(x, 2*length, velocity)
	floats.AddScaled(x, length*length, bend)

	leap = parameters{x[:e.groups()], x[e.groups():]}
	floats.Mul(leap.shares, leap.shares)
	toShares(leap.shares)
	for group, angle := range leap.chances {
		root := math.Sin(angle)
		leap.chances[group] = clampRate(root * root)
	}
	for exercise, isHeld := range e.isHeld {
		switch chances := ofExercise(e.lattice, exercise, leap.chances); {
		case isHeld:
			copy(chances, ofExercise(e.lattice, exercise, third.chances))
		case e.isAdditive:
			effectsOf(chances).writeChances(chances)
		case e.isMonotone:
			chances[0] = slices.Min(chances)
		}
	}
	return leap, length
}

// roots returns the angle whose sine is the square root of each chance, and then the square root of each share.
func (p parameters) roots() []float64 {
	roots := slices.Concat(p.chances, p.shares)
	for i, value := range roots {
		roots[i] = math.Sqrt(value)
		if i < len(p.chances) {
			roots[i] = math.Asin(roots[i])
		}
	}
	return roots
}
