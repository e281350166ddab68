package main

import (
	"slices"

	"cogdiag/sdk"
	"cogdiag/sdk/fuzzy"
	"cogdiag/sdk/tensor"
)

// A student's theta is standard normal. On each skill their ln a is standard normal too, and their b is normal around
// the skill's difficulty with a standard deviation of 1. position.go has the priors of an exercise.
const (
	// difficultySpread is the standard deviation of a skill's difficulty in the paper's sampler. point.go has the
	// default's.
	difficultySpread = 1.0
	// 1/sigma² is Gamma.
	precisionShape, precisionRate = 4, 6
	// sharpness brings the logistic curve close to the normal one.
	sharpness = 1.7
)

// parameters is all of FuzzyCDF-SI-GAM but the students.
type parameters struct {
	// difficulty is the mean of b on each skill.
	difficulty []float32
	exercises  []exercise
	// sigma is the standard deviation of a graded score around P.
	sigma float32
}

type exercise struct {
	tags []int32
	// graded scores are normal; the others are right or wrong.
	graded      bool
	slip, guess float32
	measure     fuzzy.Focal
	// learned is how many of the measure's values are learned: none, or all but the last, which is the full set's.
	learned int
}

// newExercises returns the exercises with their measures' sets, and nothing fitted.
func newExercises(bank *sdk.Bank, rules measureRules) []exercise {
	exercises := make([]exercise, bank.Tags.Len())
	for i := range exercises {
		e := exercise{tags: bank.Tags.Row(i), graded: bank.Subjective[i]}
		var fixed bool
		if e.measure, fixed = rules.fixed(bank, i, bank.Exercises[i]); !fixed {
			e.measure = learnable(len(e.tags), strategySets(bank, i))
			e.learned = len(e.measure.Values) - 1
		}
		exercises[i] = e
	}
	return exercises
}

// learnable returns the sets of a learned measure: all of them for up to four skills. With more, they are each
// skill alone, all but each skill, and each strategy, so that the cost is not exponential.
func learnable(skills int, strategies []fuzzy.Set) fuzzy.Focal {
	sets := slices.Concat(partialSets(skills, 4), strategies, []fuzzy.Set{fuzzy.Full(skills)})
	slices.Sort(sets)
	return fuzzy.AnyOf(skills, slices.Compact(sets)...)
}

// partialSets returns the sets that have some skills but not all. If there are more than few skills,
// it returns only those that have one or lack one.
func partialSets(skills, few int) []fuzzy.Set {
	var sets []fuzzy.Set
	if skills <= few {
		for set := fuzzy.Set(1); set < fuzzy.Full(skills); set++ {
			sets = append(sets, set)
		}
		return sets
	}
	for skill := range skills {
		alone := fuzzy.Set(0).With(skill)
		sets = append(sets, alone, fuzzy.Full(skills)&^alone)
	}
	return sets
}

// clone returns parameters that can be changed without changing p.
func (p *parameters) clone() *parameters {
	copied := &parameters{difficulty: slices.Clone(p.difficulty), exercises: slices.Clone(p.exercises), sigma: p.sigma}
	for i := range copied.exercises {
		copied.exercises[i] = copied.exercises[i].clone()
	}
	return copied
}

func (e exercise) clone() exercise {
	e.measure.Values = slices.Clone(e.measure.Values)
	return e
}

// drawFromPrior draws some students' a and b on one skill.
func (p *parameters) drawFromPrior(a, b []float32, skill int, random noise) {
	random.fill(a, logNormals)
	random.fill(b, normals)
	tensor.Linear(b, b, 1, p.difficulty[skill])
}

// mastery sets dst = sigmoid(1.7 a (theta - b)), the paper's equation 3.
func mastery(dst, theta, a, b []float32) {
	tensor.Sub(dst, theta, b)
	tensor.Mul(dst, dst, a)
	tensor.Linear(dst, dst, sharpness, 0)
	tensor.Sigmoid(dst, dst)
}

// rise is the slope of P = (1 - slip) eta + guess (1 - eta), which is guess + rise eta.
func (e *exercise) rise() float32 { return 1 - e.slip - e.guess }

func (e *exercise) success(eta float32) float32 { return e.guess + e.rise()*eta }

// encode turns a score into the line sign P + base that gives its miss: P - score if it is graded, and
// otherwise the probability of the answer that was given.
func encode(score float32, graded bool) (sign, base float32) {
	if graded {
		return 1, -score
	}
	return 2*score - 1, 1 - score
}

// logDensity replaces the values of that line by the log-likelihoods, up to a term in sigma alone.
func (p *parameters) logDensity(values []float32, graded bool) {
	if graded {
		tensor.Mul(values, values, values)
		tensor.Linear(values, values, -0.5/(p.sigma*p.sigma), 0)
	} else {
		tensor.RoughLog(values, values)
	}
}

// logLikelihoods sets right and wrong to those of the scores 1 and 0 at each eta. The log-likelihood of any score y is
// then y right + (1 - y) wrong, up to a term that is the same at every eta.
func (p *parameters) logLikelihoods(right, wrong, eta []float32, e *exercise) {
	for score, dst := range [][]float32{wrong, right} {
		sign, base := encode(float32(score), e.graded)
		tensor.Linear(dst, eta, sign*e.rise(), sign*e.guess+base)
		p.logDensity(dst, e.graded)
	}
}
