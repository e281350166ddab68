package main

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"cogdiag/sdk/tensor"
)

const (
	// priorAnswers is the weight of the prior on each guess and slip. With less, a small class fits its own noise.
	priorAnswers = 32
	// priorError is how far that prior's centre may lie from the truth. It errs alike on all exercises, so this does
	// not average out as sampling error does.
	priorError = 0.1
	// priorStudents is the weight of the prior on the shares, for each concept.
	priorStudents = 4
)

// priors are conjugate, so they amount to made-up answers to each exercise and made-up students in each class.
type priors struct {
	groups  []record
	classes []float64
}

// flatPriors give the maximum likelihood.
func flatPriors(l *lattice) priors {
	return priors{make([]record, l.groups()), make([]float64, l.classes())}
}

// pooledPriors draw every exercise towards one discrimination, around its own ease: the logit of a right answer is
// that much higher for those who meet all its conditions than for those who meet none. They steady a small class, and
// hardly move the estimates of a large one.
func (e *em) pooledPriors(discrimination float64) priors {
	p := flatPriors(e.lattice)
	for exercise, ease := range e.eases() {
		records := ofExercise(e.lattice, exercise, p.groups)
		for group := range records {
			lift := discrimination * (shareMet(group, len(records)) - 0.5)
			records[group] = answersAt(tensor.Logistic(tensor.Logit(ease)+lift), e.priorAnswersIn(exercise))
		}
	}
	floats.AddScaled(p.classes, priorStudents*float64(e.concepts), e.gather(neutralProfiles(e.concepts)))
	return p
}

// priorAnswersIn returns the weight of the prior on each of an exercise's groups. Every exercise has the same in all.
func (l *lattice) priorAnswersIn(exercise int) float64 {
	return 2 * priorAnswers / float64(l.groupsIn(exercise))
}

// eases returns each exercise's share of right answers, starting from a few answers at the share of all exercises.
func (e *em) eases() []float64 {
	const startingAnswers = 6
	overall, eases := record{1, 1}, make([]float64, e.exercises())
	for exercise := range eases {
		overall = overall.plus(e.answersTo(exercise))
	}
	start := answersAt(overall.rate(), startingAnswers)
	for exercise := range eases {
		eases[exercise] = e.answersTo(exercise).plus(start).rate()
	}
	return eases
}

// discrimination estimates that of the usual exercise from the mean correlation of two answers by one student, which
// unlike a fit does not run high on few students. Between two equal classes that correlation is tanh²(d/4).
func (e *em) discrimination() float64 {
	const (
		// The mean starts from a usual correlation, with the weight of about 200 pairs of answers.
		usual, usualWeight = 0.2, 50
		lowest, highest    = 0.02, 0.8
		// Most pairs of exercises differ in their rules, which hides some of the correlation.
		correction = 1.15
	)
	eases := e.eases()
	covariance, ceiling := usual*usualWeight, float64(usualWeight)
	for pattern, copies := range e.patterns.copies {
		var residuals, deviations float64
		for _, outcome := range e.patterns.Row(pattern) {
			ease := eases[outcome/2]
			residual := float64(outcome%2) - ease
			deviation := math.Sqrt(ease * (1 - ease))
			covariance += 2 * copies * residual * residuals
			ceiling += 2 * copies * deviation * deviations
			residuals += residual
			deviations += deviation
		}
	}
	correlation := min(max(covariance/ceiling, lowest), highest)
	return correction * 4 * math.Atanh(math.Sqrt(correlation))
}

func (p priors) logDensity(at parameters) (sum float64) {
	for group, chance := range at.chances {
		sum += p.groups[group].logLikelihood(chance)
	}
	for class, share := range at.shares {
		sum += p.classes[class] * math.Log(share)
	}
	return sum
}

// neutralProfiles is the distribution that knows only that concepts go together.
func neutralProfiles(concepts int) []float64 { return withConcepts([]float64{1}, concepts) }

// withConcepts extends a distribution over profiles to this many concepts, by the rule of succession under Jeffreys'
// prior: a student with m of k concepts has the next with probability (m + 1/2)/(k + 1).
func withConcepts(profiles []float64, concepts int) []float64 {
	for len(profiles) < 1<<concepts {
		known := profile(len(profiles) - 1).Len()
		wider := make([]float64, 2*len(profiles))
		for p, share := range profiles {
			has := (float64(profile(p).Len()) + 0.5) / float64(known+1)
			wider[p], wider[p+len(profiles)] = share*(1-has), share*has
		}
		profiles = wider
	}
	return profiles
}
