package fuzzy

import (
	"fmt"
	"math"
	"math/bits"
	"strings"

	"cogdiag/sdk/tensor"
)

// MaxSkills is the most skills that a measure can have.
const MaxSkills = 32

// Set is some of an exercise's skills: skill i is bit i.
type Set uint32

// Full returns the set of all of n skills.
func Full(n int) Set { return Set(uint64(1)<<n - 1) }

// Has reports whether skill is in s.
func (s Set) Has(skill int) bool { return s>>skill&1 == 1 }

// With returns s and skill.
func (s Set) With(skill int) Set { return s | 1<<skill }

// Contains reports whether all of other is in s.
func (s Set) Contains(other Set) bool { return s&other == other }

// Len returns the number of skills in s.
func (s Set) Len() int { return bits.OnesCount32(uint32(s)) }

// Members returns the skills of s in ascending order.
func (s Set) Members() []int32 {
	members := make([]int32, 0, s.Len())
	for ; s != 0; s &= s - 1 {
		members = append(members, int32(bits.TrailingZeros32(uint32(s))))
	}
	return members
}

// Format writes s as {a, c}, given the name of each skill.
func (s Set) Format(names []string) string {
	var chosen []string
	for _, skill := range s.Members() {
		chosen = append(chosen, names[skill])
	}
	return "{" + strings.Join(chosen, ", ") + "}"
}

// Measure is a normalised, monotone function of sets of skills.
type Measure interface {
	Skills() int
	Of(set Set) float32
}

// Focal is a measure given by its values on some sets. Any set is worth the most of those that it contains.
// Every measure has this form.
type Focal struct {
	// Values has a value in [0, 1] for each of Sets, and at least one is 1. The caller may change them.
	Values []float32

	skills  int
	sets    []Set
	members tensor.Lists
}

// AnyOf returns the measure that is 1 on a set that contains one of the strategies whole, and otherwise 0.
// There must be at least one strategy, and none may be empty.
func AnyOf(skills int, strategies ...Set) Focal {
	f := Focal{skills: skills, sets: strategies, Values: make([]float32, len(strategies))}
	for t, set := range strategies {
		f.Values[t] = 1
		f.members.Append(set.Members()...)
	}
	return f
}

// Conjunctive returns the measure under which every skill is needed.
func Conjunctive(skills int) Focal { return AnyOf(skills, Full(skills)) }

// Disjunctive returns the measure under which any one skill is enough.
func Disjunctive(skills int) Focal {
	singles := make([]Set, skills)
	for skill := range singles {
		singles[skill] = Set(0).With(skill)
	}
	return AnyOf(skills, singles...)
}

// New returns the measure that gives each of sets its value, and all the named skills 1.
// If no measure does, the error names the offending sets. It compares every two sets.
func New(names []string, sets []Set, values []float32) (Focal, error) {
	full := Full(len(names))
	var (
		kept  []Set
		worth []float32
	)
	for t, set := range sets {
		if err := checkNormalised(names, set, values[t]); err != nil {
			return Focal{}, err
		}
		implied := set == 0 || set == full
		for u, inner := range sets {
			switch {
			case !set.Contains(inner):
			case inner == set && values[u] != values[t] && u < t:
				return Focal{}, fmt.Errorf("%s has both the values %g and %g; keep one",
					set.Format(names), values[u], values[t])
			case inner != set && values[u] > values[t] && values[u] <= 1:
				return Focal{}, fmt.Errorf("the measure is not monotone: "+
					"%s is worth %g, but %s, which contains it, only %g; raise the second or lower the first",
					inner.Format(names), values[u], set.Format(names), values[t])
			case values[u] == values[t] && (inner != set || u < t):
				implied = true
			}
		}
		if !implied {
			kept, worth = append(kept, set), append(worth, values[t])
		}
	}
	f := AnyOf(len(names), append(kept, full)...)
	copy(f.Values, worth)
	return f, nil
}

func checkNormalised(names []string, set Set, value float32) error {
	var wanted string
	switch {
	case set == 0 && value != 0:
		wanted = "the empty set must be worth 0"
	case set == Full(len(names)) && value != 1:
		wanted = "all the skills together must be worth 1"
	case !(value >= 0 && value <= 1):
		wanted = "a value must lie between 0 and 1"
	default:
		return nil
	}
	return fmt.Errorf("the measure is not normalised: %s is worth %g, but %s", set.Format(names), value, wanted)
}

// Skills returns the number of skills.
func (f Focal) Skills() int { return f.skills }

// Sets returns the sets that Values belong to. The caller must not change them.
func (f Focal) Sets() []Set { return f.sets }

// Of returns the worth of a set.
func (f Focal) Of(set Set) float32 {
	var worth float32
	for t, inner := range f.sets {
		if set.Contains(inner) {
			worth = max(worth, f.Values[t])
		}
	}
	return worth
}

// Distorted is the measure mu(A) = (sum of Weights over A)^Exponent, where the weights sum to 1.
// An exponent above 1 gives synergy and tends to the minimum; one below 1 gives redundancy and tends to the maximum.
type Distorted struct {
	Weights  []float32
	Exponent float32
}

// Skills returns the number of skills.
func (d Distorted) Skills() int { return len(d.Weights) }

// Of returns the worth of a set.
func (d Distorted) Of(set Set) float32 {
	var inside, all float64
	for skill, weight := range d.Weights {
		all += float64(weight)
		if set.Has(skill) {
			inside += float64(weight)
		}
	}
	return float32(math.Pow(inside/all, float64(d.Exponent)))
}
