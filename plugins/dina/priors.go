package main

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	// priorAnswers is the weight of the prior on each guess and slip.
	priorAnswers = 4
	// priorOdds is the factor by which that prior puts the odds of a right answer above the exercise's overall
	// odds for those who meet the rule, and below them for the others.
	priorOdds = 2.5
	// priorError is how far that prior's centre may lie from the truth. It errs alike on all exercises, so this does
	// not average out as sampling error does.
	priorError = 0.2
	// priorStudents is the weight of the prior on the shares, for each concept.
	priorStudents = 4
)

// priors are conjugate, so they amount to made-up answers to each exercise and made-up students in each class.
type priors struct {
	unmet, met []record
	classes    []float64
}

// flatPriors give the maximum likelihood.
func flatPriors(l *lattice) priors {
	return priors{make([]record, l.exercises()), make([]record, l.exercises()), make([]float64, l.classes())}
}

// weakPriors keep a small class from certainty, and hardly move the estimates of a large one.
func weakPriors(l *lattice, tally []float64) priors {
	p := flatPriors(l)
	answers := func(odds float64) record { return record{priorAnswers * odds / (1 + odds), priorAnswers / (1 + odds)} }
	for exercise := range l.exercises() {
		odds := (tally[right(exercise)] + 1) / (tally[wrong(exercise)] + 1)
		p.unmet[exercise], p.met[exercise] = answers(odds/priorOdds), answers(odds*priorOdds)
	}
	floats.AddScaled(p.classes, priorStudents*float64(l.concepts), l.gather(neutralProfiles(l.concepts)))
	return p
}

func (p priors) logDensity(at parameters) (sum float64) {
	for exercise, guess := range at.guess {
		sum += p.unmet[exercise].logLikelihood(guess) + p.met[exercise].logLikelihood(1-at.slip[exercise])
	}
	for class, share := range at.shares {
		sum += p.classes[class] * math.Log(share)
	}
	return sum
}

// neutralProfiles is the distribution that knows only that concepts go together: every number of them is as likely.
func neutralProfiles(concepts int) []float64 { return withConcepts([]float64{1}, concepts) }

// withConcepts extends a distribution over profiles to this many concepts, by Laplace's rule of succession:
// a student with m of k concepts has the next with probability (m+1)/(k+2).
func withConcepts(profiles []float64, concepts int) []float64 {
	for len(profiles) < 1<<concepts {
		known, wider := profile(len(profiles)-1).Len(), make([]float64, 2*len(profiles))
		for p, share := range profiles {
			has := float64(profile(p).Len()+1) / float64(known+2)
			wider[p], wider[p+len(profiles)] = share*(1-has), share*has
		}
		profiles = wider
	}
	return profiles
}
