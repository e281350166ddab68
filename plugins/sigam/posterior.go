package main

import (
	"math"
	"slices"

	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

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
func (p population) given(own []response) posterior {
	weights, _ := p.weigh(own)
	if 1/tensor.Dot(weights, weights) < enoughDraws {
		return p.sampled(own)
	}
	return posterior{p, weights, make([]float32, len(weights))}
}

// weigh returns everybody's share of the likelihood of a student's answers, and the log of its mean.
func (p population) weigh(own []response) (weights []float32, logMean float64) {
	weights = make([]float32, p.x.Cols)
	p.logLikelihood(weights, own, tensor.New(2, p.x.Cols))
	for _, r := range own {
		if p.isGraded(r) {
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
		_, logMean := p.weigh(responsesOf(cohort, student))
		sum += logMean
	}
	return sum
}

// sampled runs many short chains for one student side by side. Their answers bear on the skills that they do not
// touch only through theta, so the chains leave those out.
func (p *parameters) sampled(own []response) posterior {
	const copies, kept, apart = 96, 8, 3
	part, skills := p.answered(own)
	random := newNoise(0, 1)
	draws := tensor.New(len(skills), kept*copies)
	c := newCohort(part, copiesTable(own, part, copies), random)
	theta := make([]float32, 0, draws.Cols)
	for range settlingSweeps {
		c.sweep()
	}
	for draw := range kept {
		for range apart {
			c.sweep()
		}
		draws.ColRange(draw*copies, (draw+1)*copies).CopyFrom(c.x)
		theta = append(theta, c.theta...)
	}
	whole := drawAround(p, theta, random)
	for row, skill := range skills {
		copy(whole.x.Row(int(skill)), draws.Row(row))
	}
	evenWeights := slices.Repeat([]float32{1 / float32(len(theta))}, len(theta))
	return posterior{population: whole, weights: evenWeights, room: make([]float32, len(theta))}
}

// answered returns the part of the model that has an exercise for each response, and which skills that part has.
func (p *parameters) answered(own []response) (part *parameters, skills []int32) {
	part = &parameters{sigma: p.sigma, exercises: make([]exercise, len(own))}
	places := map[int32]int32{}
	for i, r := range own {
		e := p.exercises[r.exercise]
		e.tags = slices.Clone(e.tags)
		for k, skill := range e.tags {
			if _, ok := places[skill]; !ok {
				places[skill] = int32(len(skills))
				skills = append(skills, skill)
				part.difficulty = append(part.difficulty, p.difficulty[skill])
			}
			e.tags[k] = places[skill]
		}
		part.exercises[i] = e
	}
	return part, skills
}

// copiesTable has one student's responses as those of many students, for the part of the model that they answered.
func copiesTable(own []response, part *parameters, copies int) *answerTable {
	order := func(a, b response) int {
		return slices.Compare(part.exercises[a.exercise].tags, part.exercises[b.exercise].tags)
	}
	byTags := make([]response, len(own))
	for i, r := range own {
		byTags[i] = response{i, r.score}
	}
	slices.SortStableFunc(byTags, order)
	var columns []column
	for i, r := range byTags {
		if i == 0 || order(byTags[i-1], r) != 0 {
			columns = append(columns, column{exercise: r.exercise, full: true})
		}
		last := &columns[len(columns)-1]
		last.shared = append(last.shared, r)
	}
	counts := slices.Repeat([]float32{float32(len(own))}, copies)
	return newAnswerTable(columns, part.exercises, len(part.difficulty), counts)
}

// mean returns the posterior mean of a probability or mastery that has a value for each of the population.
func (p posterior) mean(values []float32) float32 { return min(tensor.Dot(p.weights, values), 1) }

// predict returns the posterior mean of P on an exercise.
func (p posterior) predict(exercise int) float32 {
	return p.exercises[exercise].success(p.mean(p.eta(exercise, p.room)))
}

// resample picks up to n of the population, evenly along their weights, to stand for it with equal weights.
func (p posterior) resample(n int) population {
	picked := make([]int32, 0, n)
	due := float32(0.5) // How many picks the weights so far have earned and not had.
	for draw, weight := range p.weights {
		due += weight * float32(n)
		for due >= 1 && len(picked) < n {
			picked = append(picked, int32(draw))
			due--
		}
	}
	x := alignedMatrix(p.x.Rows, len(picked))
	for skill := range x.Rows {
		tensor.Take(x.Row(skill), p.x.Row(skill), picked)
	}
	return population{parameters: p.parameters, x: x}
}
