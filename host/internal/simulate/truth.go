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
	// exercisesOf counts each concept's exercises.
	exercisesOf []int
	// practised is how many answers each student learns from. It is 0 if nobody learns.
	practised int
	// quizzes is how many quizzes they answer in, or 0 if they practise freely.
	quizzes int
}

// Ability is a student's general ability before any learning, in logits.
func (t *Truth) Ability(student int) float64 { return abilitySpread * t.normal(student, 0) }

// Strength is how far a student's level on a concept lies above their general ability before any learning.
func (t *Truth) Strength(student, concept int) float64 {
	return strengthSpread * t.normal(student, 1+concept)
}

// Probability is the chance that a student answers an exercise correctly, before any learning.
func (t *Truth) Probability(student, exercise int) float64 {
	var strength float64
	for _, concept := range t.tags[exercise] {
		strength += t.Strength(student, concept)
	}
	return tensor.Logistic(t.logit(exercise, t.Ability(student), strength))
}

// logit takes the sum of a student's strengths on the exercise's concepts.
func (t *Truth) logit(exercise int, ability, strength float64) float64 {
	return t.Slope[exercise]*(ability+strength/float64(len(t.tags[exercise]))) + t.Ease[exercise]
}

// Diagnosis returns, for each concept, a student's level brought into [0, 1], and their mean [Truth.Probability] over
// its exercises. For a concept with no exercises the two are the same. A student who learns is taken just after their
// last answer.
func (t *Truth) Diagnosis(student int) (mastery, expected []float64) {
	if t.practised > 0 {
		history := t.history(student)
		return t.diagnosisAfter(student, history, history[len(history)-1].time)
	}
	strengths := make([]float64, len(t.exercisesOf))
	for concept := range strengths {
		strengths[concept] = t.Strength(student, concept)
	}
	return t.diagnosisOf(t.Ability(student), strengths)
}

func (t *Truth) diagnosisOf(ability float64, strengths []float64) (mastery, expected []float64) {
	mastery, expected = make([]float64, len(strengths)), make([]float64, len(strengths))
	for exercise, tags := range t.tags {
		var strength float64
		for _, concept := range tags {
			strength += strengths[concept]
		}
		chance := tensor.Logistic(t.logit(exercise, ability, strength))
		for _, concept := range tags {
			expected[concept] += chance
		}
	}
	for concept, exercises := range t.exercisesOf {
		mastery[concept] = tensor.Logistic(ability + strengths[concept])
		if exercises == 0 {
			expected[concept] = mastery[concept]
		} else {
			expected[concept] /= float64(exercises)
		}
	}
	return mastery, expected
}

// normal returns a student's standard normal draw of the given number.
func (t *Truth) normal(student, draw int) float64 {
	bits := hash.Pair(t.seed, int32(t.firstStudent+student), int32(draw))
	uniform := (float64(bits>>12) + 0.5) / (1 << 52)
	return math.Sqrt2 * math.Erfinv(2*uniform-1)
}
