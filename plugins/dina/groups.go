package main

import (
	"math/bits"
	"slices"

	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// An exercise sorts students into groups, each with its own chance of a right answer. A group is a set of the
// exercise's conditions, a bit each. DINA and DINO have one condition, the rule. G-DINA has one for each concept.
//
// A term is a group other than the empty one, taken as a rule: to meet at least those conditions. Any figure of the
// groups is a sum over the terms that a student meets, which is what lets every model walk the lattice's tree.

// terms returns the rules of an exercise's groups 1, 2, 3 and so on.
func (e estimator) terms(bank *sdk.Bank, exercise int) []rule {
	if e.isBinary() {
		return []rule{e.rule(bank, exercise)}
	}
	subsets := []profile{0}
	var terms []rule
	for _, concept := range bank.Tags.Row(exercise) {
		for _, subset := range subsets {
			subsets = append(subsets, subset.With(int(concept)))
			terms = append(terms, rule{subset.With(int(concept))})
		}
	}
	return terms
}

// groups counts those of all the exercises.
func (l *lattice) groups() int { return len(l.ruleOf) + l.exercises() }

// firstGroup returns where an exercise's groups begin among all.
func (l *lattice) firstGroup(exercise int) int { return int(l.firstTerm[exercise]) + exercise }

func (l *lattice) groupsIn(exercise int) int {
	return l.firstGroup(exercise+1) - l.firstGroup(exercise)
}

// ofExercise returns an exercise's part of a figure for every group.
func ofExercise[T any](l *lattice, exercise int, all []T) []T {
	return all[l.firstGroup(exercise):l.firstGroup(exercise+1)]
}

// rulesOf returns the places among the rules of an exercise's terms.
func (l *lattice) rulesOf(exercise int) []int32 {
	return l.ruleOf[l.firstTerm[exercise]:l.firstTerm[exercise+1]]
}

// groupOf returns the group of an exercise in which a profile lies.
func (l *lattice) groupOf(exercise int, p profile) (group int) {
	rules := l.rulesOf(exercise)
	for condition := 1; condition <= len(rules); condition *= 2 {
		if l.rules[rules[condition-1]].metBy(p) {
			group |= condition
		}
	}
	return group
}

// conditionsOf returns how many conditions make so many groups.
func conditionsOf(groups int) int { return bits.Len(uint(groups - 1)) }

// shareMet returns the share of its exercise's conditions that a group meets.
func shareMet(group, groups int) float64 {
	return float64(bits.OnesCount(uint(group))) / float64(conditionsOf(groups))
}

// asTerms is [toTerms] on a copy.
func asTerms(figures []float64) []float64 {
	terms := slices.Clone(figures)
	toTerms(terms)
	return terms
}

// toTerms is the Möbius transform: it turns a figure for each group into terms that sum to it over the group's subsets.
func toTerms(terms []float64) {
	for condition := 1; condition < len(terms); condition *= 2 {
		for group := range terms {
			if group&condition != 0 {
				terms[group] -= terms[group^condition]
			}
		}
	}
}

// keepExactly turns how many students meet at least each group's conditions into how many meet exactly those.
func keepExactly(students []float64) {
	for condition := 1; condition < len(students); condition *= 2 {
		for group := range students {
			if group&condition == 0 {
				students[group] -= students[group|condition]
			}
		}
	}
	for group, count := range students {
		students[group] = max(count, 0)
	}
}

// byTerm returns patterns in which each answer is an outcome of every term of its exercise.
func (l *lattice) byTerm(patterns tensor.Lists) tensor.Lists {
	if len(l.ruleOf) == l.exercises() {
		return patterns
	}
	var expanded tensor.Lists
	var outcomes []int32
	for pattern := range patterns.Len() {
		outcomes = outcomes[:0]
		for _, outcome := range patterns.Row(pattern) {
			for term := l.firstTerm[outcome/2]; term < l.firstTerm[outcome/2+1]; term++ {
				outcomes = append(outcomes, 2*term+outcome%2)
			}
		}
		expanded.Append(outcomes...)
	}
	return expanded
}
