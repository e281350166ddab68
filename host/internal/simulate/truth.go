package simulate

import (
	"math"

	"cogdiag/internal/hash"
	"cogdiag/sdk/tensor"
)

// Truth is the model behind a generated dataset, whose indexes it shares.
// A student's figures are computed on demand, so its size does not grow with their number.
type Truth struct {
	// Slope and Ease have an entry for each exercise.
	Slope, Ease []float64

	seed         uint64
	firstStudent int
	tags         [][]int
	exercisesOf  [][]int
}

// Ability is a student's general ability, in logits.
func (t *Truth) Ability(student int) float64 { return abilitySpread * t.normal(student, 0) }

// Strength is how far a student's level on a concept lies above their general ability, in logits.
func (t *Truth) Strength(student, concept int) float64 {
	return strengthSpread * t.normal(student, 1+concept)
}

// Mastery is a student's level on a concept, brought into [0, 1].
func (t *Truth) Mastery(student, concept int) float64 {
	return tensor.Logistic(t.Ability(student) + t.Strength(student, concept))
}

// Probability is the chance that a student answers an exercise correctly.
func (t *Truth) Probability(student, exercise int) float64 {
	var strength float64
	for _, concept := range t.tags[exercise] {
		strength += t.Strength(student, concept)
	}
	level := t.Ability(student) + strength/float64(len(t.tags[exercise]))
	return tensor.Logistic(t.Slope[exercise]*level + t.Ease[exercise])
}

// ExpectedScore is a student's mean [Truth.Probability] over all of a concept's exercises.
// For a concept with none it is the mastery.
func (t *Truth) ExpectedScore(student, concept int) float64 {
	exercises := t.exercisesOf[concept]
	if len(exercises) == 0 {
		return t.Mastery(student, concept)
	}
	var sum float64
	for _, exercise := range exercises {
		sum += t.Probability(student, exercise)
	}
	return sum / float64(len(exercises))
}

// normal returns a student's standard normal draw of the given number.
func (t *Truth) normal(student, draw int) float64 {
	bits := hash.Pair(t.seed, int32(t.firstStudent+student), int32(draw))
	uniform := (float64(bits>>12) + 0.5) / (1 << 52)
	return math.Sqrt2 * math.Erfinv(2*uniform-1)
}
