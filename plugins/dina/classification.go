package main

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"cogdiag/sdk/tensor"
)

// posteriorSums is the students' posteriors, summed in the two ways that the measures of fit need.
type posteriorSums struct {
	// assigned has, for each class that is some student's likeliest, how many of them are expected in each class.
	assigned [][]float32
	// checked lists the exercises whose fit is measured. outcomes has a row for each of their outcomes, with how many
	// of those who had it are expected in each class.
	checked  []int
	outcomes tensor.Matrix
}

func (e *em) sumPosteriors(ctx context.Context, p parameters) (*posteriorSums, error) {
	c := &posteriorSums{assigned: make([][]float32, e.classes()), checked: e.mostAnswered()}
	c.outcomes = tensor.New(2*len(c.checked), e.classes())
	places := make([]int, e.exercises())
	for place, exercise := range c.checked {
		places[exercise] = place + 1
	}
	sizes, posterior := e.sizes(), make([]float32, e.classes())
	err := newLikelihood(e.lattice, p).visit(ctx, e.terms, 1, func(_ int, b *block) {
		for pattern := range b.size {
			likeliest, highest := 0, 0.0
			for class := range posterior {
				posterior[class] = b.byClass[class*b.size+pattern]
				if ofProfile := float64(posterior[class]) / sizes[class]; ofProfile > highest {
					likeliest, highest = class, ofProfile
				}
			}
			if c.assigned[likeliest] == nil {
				c.assigned[likeliest] = make([]float32, e.classes())
			}
			copies := float32(e.patterns.copies[b.first+pattern])
			tensor.AddScaled(c.assigned[likeliest], copies, posterior)
			for _, outcome := range e.patterns.Row(b.first + pattern) {
				if place := places[outcome/2]; place > 0 {
					tensor.AddScaled(c.outcomes.Row(wrong(place-1)+int(outcome%2)), copies, posterior)
				}
			}
		}
	})
	return c, err
}

// classification says how well students are told apart when each is given their likeliest profile, by the estimators
// of Johnson and Sinharay (2018). Profiles that no exercise tells apart count as equally common.
type classification struct {
	// accuracy is the share who are classified rightly, and consistency the share who would be alike on a second test.
	accuracy, consistency float64
}

// classifyProfiles is about the whole profile.
func (c *posteriorSums) classifyProfiles(l *lattice, students []float64) (result classification) {
	sizes, total := l.sizes(), floats.Sum(students)
	for assigned, row := range c.assigned {
		for class, count := range toFloat64(row) {
			if class == assigned {
				result.accuracy += count / sizes[class] / total
			}
			result.consistency += count * count / max(students[class], minShare) / total
		}
	}
	return result
}

// classifyConcept is about one concept, whose prevalence it also returns.
func (c *posteriorSums) classifyConcept(
	l *lattice, students []float64, concept int,
) (prevalence float64, result classification) {
	granted := make([]float32, l.classes())
	for assigned, row := range c.assigned {
		if row != nil && l.example[assigned].Has(concept) {
			tensor.Add(granted, granted, row)
		}
	}
	sizes, total := l.sizes(), floats.Sum(students)
	for p, class := range l.classOf {
		share := students[class] / sizes[class] / total
		agreeing := min(float64(granted[class])/max(students[class], minShare), 1)
		if profile(p).Has(concept) {
			prevalence += share
		} else {
			agreeing = 1 - agreeing
		}
		result.accuracy += share * agreeing
		result.consistency += share * (agreeing*agreeing + (1-agreeing)*(1-agreeing))
	}
	return prevalence, result
}
