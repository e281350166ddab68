package main

import (
	"bytes"
	"fmt"
	"slices"

	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// lattice groups the profiles into classes that meet the same rules, so that no answers can tell them apart.
//
// The classes form a tree. Class 0 meets no rule, and every other meets its parent's rules and a few more, so its
// log-likelihood is its parent's plus a few terms, however many exercises there are. Parents come first.
type lattice struct {
	concepts int
	// isAdditive restricts G-DINA to what each concept adds by itself.
	isAdditive bool
	// rules has no repeats, and ruleOf gives each term's place in it.
	rules  []rule
	ruleOf []int32
	// firstTerm says where each exercise's terms begin, and then how many there are.
	firstTerm []int32
	// classOf has an entry for each profile, and example has one profile of each class.
	classOf []int32
	example []profile
	parent  []int32
	// gained lists the rules that each class meets and its parent does not.
	gained tensor.Lists
}

func (e estimator) newLattice(bank *sdk.Bank, options sdk.Options) (*lattice, error) {
	l := &lattice{concepts: len(bank.Concepts), firstTerm: []int32{0}}
	l.isAdditive = options[restrictionOption] == additiveRestriction
	if l.concepts > maxConcepts {
		return nil, sdk.Unsupported("model %s takes at most %d concepts, and there are %d",
			e.name, maxConcepts, l.concepts)
	}
	places := map[string]int32{}
	for exercise := range bank.Tags.Len() {
		if tags := len(bank.Tags.Row(exercise)); tags > maxTags && !e.isBinary() {
			return nil, sdk.Unsupported("model %s takes at most %d concepts for an exercise, and %q has %d",
				e.name, maxTags, bank.Exercises[exercise], tags)
		}
		for _, r := range e.terms(bank, exercise) {
			key := fmt.Sprint(r)
			if _, ok := places[key]; !ok {
				places[key] = int32(len(l.rules))
				l.rules = append(l.rules, r)
			}
			l.ruleOf = append(l.ruleOf, places[key])
		}
		l.firstTerm = append(l.firstTerm, int32(len(l.ruleOf)))
	}
	l.groupProfiles()
	return l, nil
}

func (l *lattice) classes() int { return len(l.example) }

func (l *lattice) exercises() int { return len(l.firstTerm) - 1 }

// sizes returns how many profiles each class has.
func (l *lattice) sizes() []float64 { return l.gather(slices.Repeat([]float64{1}, len(l.classOf))) }

func (l *lattice) groupProfiles() {
	var (
		classes = map[string]int32{}
		meets   []string // for each class, a 0 or 1 for each rule
		counts  []int    // how many of those are 1
		met     = make([]byte, len(l.rules))
	)
	for p := range profile(1) << l.concepts {
		for i, r := range l.rules {
			met[i] = 0
			if r.metBy(p) {
				met[i] = 1
			}
		}
		class, ok := classes[string(met)]
		if !ok {
			class = int32(len(meets))
			meets = append(meets, string(met))
			counts = append(counts, bytes.Count(met, []byte{1}))
			classes[meets[class]] = class
			parent := l.nearestBelow(p, counts)
			var gained []int32
			for i := range met {
				if met[i] != meets[parent][i] {
					gained = append(gained, int32(i))
				}
			}
			l.example = append(l.example, p)
			l.parent = append(l.parent, parent)
			l.gained.Append(gained...)
		}
		l.classOf = append(l.classOf, class)
	}
}

// nearestBelow returns the class that meets the most rules among those of p without one of its concepts.
func (l *lattice) nearestBelow(p profile, rulesMet []int) (nearest int32) {
	for concept := range int32(l.concepts) {
		if below := p &^ profileOf(concept); below != p && rulesMet[l.classOf[below]] > rulesMet[nearest] {
			nearest = l.classOf[below]
		}
	}
	return nearest
}

// gather sums a figure for each profile into one for each class.
func (l *lattice) gather(profiles []float64) []float64 {
	classes := make([]float64, l.classes())
	for p, class := range l.classOf {
		classes[class] += profiles[p]
	}
	return classes
}

// spread divides a figure for each class among its profiles, in proportion to their positive weights.
func (l *lattice) spread(classes, weights []float64) []float64 {
	totals, profiles := l.gather(weights), make([]float64, len(weights))
	for p, class := range l.classOf {
		profiles[p] = classes[class] * weights[p] / totals[class]
	}
	return profiles
}
