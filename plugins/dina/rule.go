package main

import (
	"slices"

	"cogdiag/sdk"
	"cogdiag/sdk/fuzzy"
)

// profile is a set of concepts, a bit each.
type profile = fuzzy.Set

func profileOf(concepts ...int32) (p profile) {
	for _, concept := range concepts {
		p = p.With(int(concept))
	}
	return p
}

// rule lists the ways to solve an exercise. Each is the concepts that it needs, at least one.
type rule []profile

// metBy is the ideal response, eta.
func (r rule) metBy(p profile) bool { return slices.ContainsFunc(r, p.Contains) }

func conjunctive(bank *sdk.Bank, exercise int) (r rule) {
	for _, strategy := range bank.StrategiesOf(exercise) {
		r = append(r, profileOf(strategy.Concepts...))
	}
	if r == nil {
		return rule{profileOf(bank.Tags.Row(exercise)...)}
	}
	return r
}

func disjunctive(bank *sdk.Bank, exercise int) (r rule) {
	for _, concept := range bank.Tags.Row(exercise) {
		r = append(r, profileOf(concept))
	}
	return r
}

// smallestGaps returns the concepts that p lacks for the ways to which it comes closest. It is empty if p meets r.
func (r rule) smallestGaps(p profile) profile {
	gaps, fewest := profile(0), maxConcepts
	for _, way := range r {
		switch gap := way &^ p; {
		case gap.Len() < fewest:
			gaps, fewest = gap, gap.Len()
		case gap.Len() == fewest:
			gaps |= gap
		}
	}
	return gaps
}
