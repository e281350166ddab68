package fuzzy

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"
)

// exactSkills is the most skills for which the indices visit every set.
// With more they are means over a fixed sample of sets, good to about 0.03.
const exactSkills = 12

// Shapley returns each skill's importance: what it adds, on average, to the skills learned before it when
// all orders are equally likely. The values sum to 1.
func Shapley(m Measure) []float64 {
	values := make([]float64, m.Skills())
	for i := range values {
		others := Full(m.Skills()) &^ Set(0).With(i)
		gain := func(a Set) float32 { return m.Of(a.With(i)) - m.Of(a) }
		values[i] = meanOverSubsets(others, gain)
	}
	floats.Scale(1/floats.Sum(values), values)
	return values
}

// Interaction returns the Murofushi-Soneda index of two different skills, from -1 to 1.
// It is positive for synergy, where each skill adds more in the other's presence, and negative for redundancy.
func Interaction(m Measure, i, j int) float64 {
	others := Full(m.Skills()) &^ Set(0).With(i).With(j)
	return meanOverSubsets(others, func(a Set) float32 {
		return (m.Of(a.With(i).With(j)) - m.Of(a.With(j))) - (m.Of(a.With(i)) - m.Of(a))
	})
}

// Interactions returns the [Interaction] of every two skills, with zeros on the diagonal.
func Interactions(m Measure) [][]float64 {
	indices := make([][]float64, m.Skills())
	for i := range indices {
		indices[i] = make([]float64, m.Skills())
		for j := range i {
			indices[i][j] = Interaction(m, i, j)
			indices[j][i] = indices[i][j]
		}
	}
	return indices
}

// Orness returns the mean worth of a set that has some skills but not all, each size counting equally:
// 0 for [Conjunctive], 1 for [Disjunctive] and 1/2 for an additive measure. It needs two skills or more.
func Orness(m Measure) float64 {
	n := float64(m.Skills())
	mean := meanOverSubsets(Full(m.Skills()), m.Of)
	// That mean is over n+1 sizes. Take out the empty set, which is worth 0, and the full one, which is worth 1.
	orness := (mean*(n+1) - 1) / (n - 1)
	return min(max(orness, 0), 1)
}

// meanOverSubsets averages f with Shapley's weights: every size equally, and every subset of one size equally.
func meanOverSubsets(of Set, f func(Set) float32) float64 {
	n := of.Len()
	var sum float64
	if n <= exactSkills {
		for subset := of; ; subset = (subset - 1) & of {
			sum += float64(f(subset)) / float64(combin.Binomial(n, subset.Len()))
			if subset == 0 {
				return sum / float64(n+1)
			}
		}
	}
	// The beginnings of a random order are a random subset of each size, and so is what they leave.
	const orders = 64
	members, random := of.Members(), rand.New(rand.NewPCG(0, 0))
	for range orders {
		random.Shuffle(n, func(a, b int) { members[a], members[b] = members[b], members[a] })
		var subset Set
		sum += float64(f(subset) + f(of&^subset))
		for _, skill := range members {
			subset = subset.With(int(skill))
			sum += float64(f(subset) + f(of&^subset))
		}
	}
	return sum / float64(2*orders*(n+1))
}
