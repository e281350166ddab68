package main

import (
	"math"
	"slices"

	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// population is made-up students, a column each.
type population struct {
	*parameters
	// x has a row of masteries per skill, and success a row of P per exercise, or no rows if they are not kept.
	x, success tensor.Matrix
}

// newPopulation draws students from the prior, always the same for one model: as many as keep it near 16 MB.
func newPopulation(p *parameters) population {
	size := min(max(1<<22/(len(p.difficulty)+len(p.exercises)), 16), 8192)
	drawn := newCohort(p, copiesSheet(sdk.Responses{}, p, size), newNoise(0, 0))
	made, success := population{parameters: p, x: drawn.x}, tensor.New(len(p.exercises), size)
	for e := range p.exercises {
		made.successOn(e, success.Row(e))
	}
	made.success = success
	return made
}

// successOn returns everybody's P on an exercise, computed in room if it is not kept.
func (p population) successOn(exercise int, room []float32) []float32 {
	if p.success.Rows > 0 {
		return p.success.Row(exercise)
	}
	e := &p.exercises[exercise]
	e.measure.Integrate(room, p.x, e.tags)
	e.success(room, room)
	return room
}

// posterior is what one student's answers say about them: a population, and weights that sum to 1.
type posterior struct {
	population
	weights, room []float32
}

// enoughDraws is the effective size below which weights are too uneven to trust.
const enoughDraws = 64

// given returns the posterior of a student. It weighs the fixed population by the likelihood of the answers,
// which is quick and moves smoothly with them. A long history fits too few of that population, and then the
// student's own draws are sampled, from a fixed seed.
func (p population) given(own sdk.Responses) posterior {
	weights, _ := p.weigh(own)
	if 1/tensor.Dot(weights, weights) < enoughDraws {
		return p.sampled(own)
	}
	return posterior{p, weights, make([]float32, len(weights))}
}

// weigh returns everybody's share of the likelihood of a student's answers, and the log of its mean.
func (p population) weigh(own sdk.Responses) (weights []float32, logMean float64) {
	weights, terms := make([]float32, p.x.Cols), make([]float32, p.x.Cols)
	for i, e := range own.Exercise {
		graded := p.isGraded(e, own.Score[i])
		sign, base := encode(own.Score[i], graded)
		tensor.Linear(terms, p.success.Row(int(e)), sign, base)
		p.logDensity(terms, graded)
		tensor.Add(weights, weights, terms)
		if graded {
			logMean -= math.Log(float64(p.sigma))
		}
	}
	highest := weights[0]
	for _, weight := range weights {
		// A branch that is rarely taken is quicker than max, which must look out for NaN.
		if weight > highest {
			highest = weight
		}
	}
	tensor.Linear(weights, weights, 1, -highest)
	// The lower bound keeps the squares of the weights from being denormal, which is slow.
	tensor.Clamp(weights, weights, -25, 0)
	tensor.Exp(weights, weights)
	sum := tensor.Sum(weights)
	tensor.Linear(weights, weights, 1/sum, 0)
	return weights, logMean + float64(highest) + math.Log(float64(sum)/float64(len(weights)))
}

// logEvidence estimates the log-likelihood of the parameters, with the cohort's masteries integrated out.
func (p population) logEvidence(cohort *sdk.Cohort) (sum float64) {
	for student := range cohort.Students {
		_, logMean := p.weigh(ownAnswers(cohort, student))
		sum += logMean
	}
	return sum
}

func ownAnswers(cohort *sdk.Cohort, student int) sdk.Responses {
	return cohort.Responses.OfStudents([]int32{int32(student)})
}

// sampled runs many short chains for one student side by side.
func (p *parameters) sampled(own sdk.Responses) posterior {
	const copies, kept, apart = 96, 8, 3
	c, x := newCohort(p, copiesSheet(own, p, copies), newNoise(0, 1)), tensor.New(len(p.difficulty), kept*copies)
	for range settlingSweeps {
		c.sweep()
	}
	for draw := range kept {
		for range apart {
			c.sweep()
		}
		x.ColRange(draw*copies, (draw+1)*copies).CopyFrom(c.x)
	}
	return posterior{population{parameters: p, x: x}, slices.Repeat([]float32{1 / float32(x.Cols)}, x.Cols), make([]float32, x.Cols)}
}

// mean returns the posterior mean of a probability or mastery that has a value for each of the population.
func (p posterior) mean(values []float32) float32 { return min(tensor.Dot(p.weights, values), 1) }

// resample picks n of the population, evenly along their weights, to stand for it with equal weights.
func (p posterior) resample(n int) []int32 {
	picked, below := make([]int32, 0, n), float32(0.5)
	for draw, weight := range p.weights {
		for below += weight * float32(n); below >= 1 && len(picked) < n; below-- {
			picked = append(picked, int32(draw))
		}
	}
	return picked
}
