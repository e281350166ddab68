package main

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"cogdiag/sdk"
	"cogdiag/sdk/fuzzy"
	"cogdiag/sdk/tensor"
)

// The priors. A student's theta is standard normal. On each skill their ln a is standard normal too, and their
// b is normal around the skill's difficulty with a standard deviation of 1.
const (
	// Slip and guess are Beta(1, 2) on [0, maxNoise]. The floor keeps any answer's probability above zero in float32.
	leastNoise, maxNoise = 1e-5, 0.6
	// 1/sigma² is Gamma.
	precisionShape, precisionRate = 4, 6
	// The standard deviations of a skill's difficulty, a measure's lean, and the logs of its weights.
	difficultySpread, leanSpread, weightSpread = 1.0, 2.5, 0.5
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
	sets := slices.Concat(tellingSets(skills, 4), strategies, []fuzzy.Set{fuzzy.Full(skills)})
	slices.Sort(sets)
	return fuzzy.AnyOf(skills, slices.Compact(sets)...)
}

// tellingSets returns the sets that have some skills but not all. If there are more than few skills,
// it returns only those that have one or lack one.
func tellingSets(skills, few int) []fuzzy.Set {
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
	tensor.Linear(dst, dst, 1.7, 0)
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

// An exercise's position is its parameters on the whole real line: the logits of slip and guess over maxNoise
// and then, if the measure is learned, its lean and a weight per skill, each standard normal under the prior.

func (e *exercise) dimensions() int {
	if e.learned == 0 {
		return 2
	}
	return 3 + len(e.tags)
}

// moveTo sets the parameters from a position. It reports false if mastery would no longer help.
func (e *exercise) moveTo(position []float64) bool {
	e.slip, e.guess = float32(max(maxNoise*tensor.Logistic(position[0]), leastNoise)), float32(max(maxNoise*tensor.Logistic(position[1]), leastNoise))
	if e.learned > 0 {
		e.vote(position[2], position[3:])
	}
	return e.slip+e.guess < 1
}

// vote sets the learned measure: mu(A) = sigmoid(lean + (the weights in A - the weights outside it) / 2).
// A lean below zero tends to the minimum and one above to the maximum. Large weights make a threshold, such as
// "the first skill or both the others", which has redundancy and synergy at once.
func (e *exercise) vote(lean float64, logWeights []float64) {
	var halves [fuzzy.MaxSkills]float64
	for skill, value := range logWeights {
		// Weights of 4/n are close to the additive measure.
		halves[skill] = 2 * math.Exp(weightSpread*value) / float64(len(logWeights))
	}
	for t, set := range e.measure.Sets()[:e.learned] {
		logit := leanSpread * lean
		for skill, half := range halves[:len(logWeights)] {
			if !set.Has(skill) {
				half = -half
			}
			logit += half
		}
		e.measure.Values[t] = float32(tensor.Logistic(logit))
	}
}

// logPrior returns the density of a position, up to a constant.
func logPrior(position []float64) float64 {
	return logBeta12(position[0]) + logBeta12(position[1]) - floats.Dot(position[2:], position[2:])/2
}

// logBeta12 is the density of the logit of a Beta(1, 2) value.
func logBeta12(logit float64) float64 {
	u := tensor.Logistic(logit)
	return math.Log(u * (1 - u) * (1 - u))
}

func logDifficultyPrior(difficulty float64) float64 {
	return -difficulty * difficulty / (2 * difficultySpread * difficultySpread)
}
