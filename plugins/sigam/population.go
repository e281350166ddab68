package main

import (
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// population is made-up students, a column each.
type population struct {
	*parameters
	// x has a row of masteries per skill.
	x tensor.Matrix
	// etas has a row per exercise, or no rows if they are not kept.
	etas tensor.Matrix
}

// newPopulation draws students from the prior, always the same for one model: as many as keep it near 16 MB.
func newPopulation(p *parameters) population {
	size := min(max(1<<22/(len(p.difficulty)+len(p.exercises)), 16), 8192)
	made := drawPopulation(p, size, newNoise(0, 0))
	etas := tensor.New(len(p.exercises), size)
	for i, e := range p.exercises {
		e.measure.Integrate(etas.Row(i), made.x, e.tags)
	}
	made.etas = etas
	return made
}

func drawPopulation(p *parameters, size int, random noise) population {
	theta := make([]float32, size)
	random.fill(theta, normals)
	return drawAround(p, theta, random)
}

// drawAround draws students from the prior, given their theta.
func drawAround(p *parameters, theta []float32, random noise) population {
	x, a := alignedMatrix(len(p.difficulty), len(theta)), make([]float32, len(theta))
	for skill := range x.Rows {
		p.drawFromPrior(a, x.Row(skill), skill, random)
		mastery(x.Row(skill), theta, a, x.Row(skill))
	}
	return population{parameters: p, x: x}
}

// eta returns each student's eta on an exercise, computed in room if it is not at hand. The caller must not change it.
func (p population) eta(exercise int, room []float32) []float32 {
	switch e := &p.exercises[exercise]; {
	case len(e.tags) == 1:
		return p.x.Row(int(e.tags[0]))
	case p.etas.Rows > 0:
		return p.etas.Row(exercise)
	default:
		e.measure.Integrate(room, p.x, e.tags)
		return room
	}
}

// response is one of a student's own.
type response struct {
	exercise int
	score    float32
}

func responsesOf(cohort *sdk.Cohort, student int) []response {
	taken := cohort.Responses.OfStudents([]int32{int32(student)})
	own := make([]response, taken.Len())
	for i := range own {
		own[i] = response{int(taken.Exercise[i]), taken.Score[i]}
	}
	return own
}

// isGraded reports whether a score counts as normal, as partial credit does even where training saw none.
func (p *parameters) isGraded(r response) bool {
	return p.exercises[r.exercise].graded || isPartial(r.score)
}

// logLikelihood sets dst to each student's log-likelihood of these responses. room has two rows as long as dst.
func (p population) logLikelihood(dst []float32, own []response, room tensor.Matrix) {
	// So many probabilities share one logarithm. None is below leastNoise, so their product stays normal.
	const mostFactors = 7
	product, term, factors := room.Row(0), room.Row(1), 0
	clear(dst)
	for i, r := range own {
		e, graded := &p.exercises[r.exercise], p.isGraded(r)
		sign, base := encode(r.score, graded)
		tensor.Linear(term, p.eta(r.exercise, term), sign*e.rise(), sign*e.guess+base)
		switch {
		case graded:
			p.logDensity(term, true)
			tensor.Add(dst, dst, term)
		case factors == 0:
			product, term, factors = term, product, 1
		default:
			tensor.Mul(product, product, term)
			factors++
		}
		if factors == mostFactors || factors > 0 && i == len(own)-1 {
			p.logDensity(product, false)
			tensor.Add(dst, dst, product)
			factors = 0
		}
	}
}
