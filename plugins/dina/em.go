package main

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"cogdiag/sdk/tensor"
)

const (
	// sumParts is how many partial sums a pass over the patterns keeps. It is fixed, so that threads change no bit.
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
	// classes has the expected students in each class, and met the expected times that each outcome of a term came
	// from a student who meets it.
	classes, met []float64
}

// em maximises the marginal likelihood of some patterns, times its priors.
type em struct {
	*lattice
	patterns *patterns
	// terms is the patterns by term.
	terms  tensor.Lists
	tally  []float64
	priors priors
	// isMonotone means that meeting one more condition never hurts, as in guess <= 1 - slip.
	isMonotone bool
	// isHeld marks the exercises that keep their chances, and holdsShares says that the classes keep their shares.
	isHeld      []bool
	holdsShares bool
}

func newEM(l *lattice, s *patterns) *em {
	return &em{
		lattice: l, patterns: s, terms: l.byTerm(s.Lists), tally: s.tally(l.exercises()), priors: flatPriors(l),
		isMonotone: true, isHeld: make([]bool, l.exercises()),
	}
}

func (e *em) start() parameters {
	p := parameters{shares: toShares(e.sizes())}
	for exercise := range e.exercises() {
		for group := range e.groupsIn(exercise) {
			p.chances = append(p.chances, startRate+(1-2*startRate)*shareMet(group, e.groupsIn(exercise)))
		}
	}
	return p
}

// hold puts some exercises' chances in p, and keeps them from being estimated.
func (e *em) hold(p parameters, chances map[int][]float64) {
	for exercise, known := range chances {
		copy(ofExercise(e.lattice, exercise, p.chances), known)
		e.isHeld[exercise] = true
	}
}

// expect is the E-step.
func (e *em) expect(ctx context.Context, p parameters) (*counts, error) {
	m := newLikelihood(e.lattice, p)
	parts := make([]counts, min(sumParts, e.terms.Len()/blockSize+1))
	for i := range parts {
		parts[i] = counts{classes: make([]float64, e.classes()), met: make([]float64, 2*len(e.ruleOf))}
	}
	err := m.visit(ctx, e.terms, len(parts), func(part int, b *block) {
		sum := &parts[part]
		copies := e.patterns.copies[b.first:][:b.size]
		var weights [blockSize]float32
		for pattern, students := range copies {
			weights[pattern] = float32(students)
		}
		sum.logLikelihood += floats.Dot(copies, b.logRatio[:b.size])
		for class := range sum.classes {
			sum.classes[class] += float64(tensor.Dot(weights[:b.size], b.class(class)))
		}
		m.sumRules(b)
		met, ruleOf, size := sum.met, e.ruleOf, b.size
		for pattern, students := range copies {
			column := b.byRule[pattern:]
			for _, outcome := range e.terms.Row(b.first + pattern) {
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

// records splits an exercise's answers, real and prior, among its groups.
func (e *em) records(c *counts, exercise int) []record {
	var rightRoom, wrongRoom [1 << maxTags]float64
	rights := append(rightRoom[:0], e.tally[right(exercise)])
	wrongs := append(wrongRoom[:0], e.tally[wrong(exercise)])
	for term := int(e.firstTerm[exercise]); term < int(e.firstTerm[exercise+1]); term++ {
		rights = append(rights, c.met[right(term)])
		wrongs = append(wrongs, c.met[wrong(term)])
	}
	keepExactly(rights)
	keepExactly(wrongs)
	records := make([]record, len(rights))
	for group, prior := range ofExercise(e.lattice, exercise, e.priors.groups) {
		records[group] = record{rights[group], wrongs[group]}.plus(prior)
	}
	return records
}

// maximise is the M-step.
func (e *em) maximise(c *counts, last parameters) parameters {
	p := parameters{slices.Clone(last.chances), last.shares}
	for exercise, isHeld := range e.isHeld {
		if isHeld {
			continue
		}
		chances := ofExercise(e.lattice, exercise, p.chances)
		records := e.records(c, exercise)
		for group, chance := range chances {
			records[group] = records[group].plus(answersAt(chance, inertia))
		}
		if e.isAdditive && len(records) > 2 {
			fitAdditive(chances, records)
			continue
		}
		if e.isMonotone || e.isAdditive {
			poolViolators(records)
		}
		for group, r := range records {
			chances[group] = r.rate()
		}
	}
	if !e.holdsShares {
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
