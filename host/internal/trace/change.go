package trace

import (
	"math"
	"slices"

	"cogdiag/internal/kernel"
)

// Course is a student's dated answers, ready to be asked whether the student has changed.
type Course struct {
	// These have a value for each answer, sorted by exercise. A rank counts the answers that came before, and half of
	// those that share the time.
	exercises            []int32
	scores, eases, ranks []float32

	tags     kernel.Lists
	concepts []float32
}

// The variances, in logits, of what an unchanging student's level on a concept, and on an exercise, has of its own.
// A student who moves from a weak concept to a strong one has not risen, so these are part of the noise.
const conceptVariance, exerciseVariance = 0.5, 0.5

// A repeat counts toward a change from so many milliseconds after the last try that did. Trying again until it is
// right is no rise.
const changeSpacing = 60 * 60 * millisecondsPerSecond

// NewCourse takes the answers that have a time of their own. The order in which the others arrived says nothing of
// when they were given. The bank has these eases and tags, and so many concepts.
func NewCourse(h *History, eases []float32, tags kernel.Lists, concepts int) *Course {
	c := &Course{tags: tags, concepts: make([]float32, concepts)}
	ranks := h.timeRanks()
	var lastCounted int64
	for position, answer := range h.place {
		if h.IsFirstAttempt(int(answer)) {
			lastCounted = math.MinInt64 / 2
		}
		sitting := &h.Sittings[h.sitting[answer]]
		if !sitting.Dated || sitting.Time-lastCounted < changeSpacing {
			continue
		}
		lastCounted = sitting.Time
		exercise := h.sorted[position]
		c.exercises = append(c.exercises, exercise)
		c.eases = append(c.eases, eases[exercise])
		c.scores = append(c.scores, h.Score[answer])
		c.ranks = append(c.ranks, ranks[h.sitting[answer]])
	}
	return c
}

// timeRanks returns the rank of each sitting, from 0 to 1. Those that share a time share a rank.
func (h *History) timeRanks() []float32 {
	ranks := make([]float32, len(h.Sittings))
	for lo := 0; lo < len(ranks); {
		hi := lo + 1
		for hi < len(ranks) && h.Sittings[hi].Time == h.Sittings[lo].Time {
			hi++
		}
		rank := float32(h.Sittings[lo].Start+h.Sittings[hi-1].End) / float32(2*h.Len())
		for ; lo < hi; lo++ {
			ranks[lo] = rank
		}
	}
	return ranks
}

// Exercises returns the exercise of each answer that counts. The caller must not change them.
func (c *Course) Exercises() []int32 { return c.exercises }

// minChangeAnswers is the fewest answers from which a change is judged.
const minChangeAnswers = 6

// Change returns how far some of the answers, given in ascending order, have improved with time, in standard errors.
// It is NaN if they are too few, or all of one time.
//
// It is the score test for a slope over the ranks, against one unchanging ability. A filter cannot say this, since it
// also moves as it gets to know a student. With w = p (1 - p) and x the rank less its mean under the weights w:
//
//	sum of x (score - p) / sqrt(sum of w x² + for each concept and exercise, its variance times (sum of w x)²)
//
// A fall must show in the marks themselves too, or it counts as 0. When everyone meets new questions together, the gain
// that they share is taken for ease, and a student who merely improves more slowly would seem to fall.
func (c *Course) Change(answers []int32) float32 {
	if len(answers) < minChangeAnswers {
		return float32(math.NaN())
	}
	scores, ranks := kernel.Pick(c.scores, answers), kernel.Pick(c.ranks, answers)
	if slices.Min(ranks) == slices.Max(ranks) {
		return float32(math.NaN())
	}
	doMarksFall := changeInMarks(scores, ranks) < -visibleFall
	chances, weights := fitAbility(scores, kernel.Pick(c.eases, answers))
	kernel.Linear(ranks, ranks, 1, -kernel.Dot(ranks, weights)/kernel.Sum(weights))
	kernel.Sub(scores, scores, chances)
	leverage := weights
	kernel.Mul(leverage, weights, ranks)
	variance := kernel.Dot(leverage, ranks) + c.sharedVariance(answers, leverage)
	change := kernel.Dot(ranks, scores) / float32(math.Sqrt(float64(variance)))
	if change < 0 && !doMarksFall {
		return 0
	}
	return change
}

// visibleFall is the standard errors by which chance makes one student's marks in twenty fall.
const visibleFall = 1.645

// changeInMarks is the slope of scores over ranks, in standard errors, with no allowance for ease.
// It is NaN if the scores are all the same.
func changeInMarks(scores, ranks []float32) float64 {
	count := float64(len(scores))
	scoreSum, rankSum := float64(kernel.Sum(scores)), float64(kernel.Sum(ranks))
	covariance := float64(kernel.Dot(scores, ranks)) - scoreSum*rankSum/count
	scoreSpread := float64(kernel.Dot(scores, scores)) - scoreSum*scoreSum/count
	rankSpread := float64(kernel.Dot(ranks, ranks)) - rankSum*rankSum/count
	return covariance / math.Sqrt(scoreSpread*rankSpread/count)
}

// sharedVariance is what the answers' concepts and exercises add to the variance of the test.
func (c *Course) sharedVariance(answers []int32, leverage []float32) (variance float32) {
	var onExercise float32
	for i, answer := range answers {
		exercise := c.exercises[answer]
		onExercise += leverage[i]
		if i+1 < len(answers) && c.exercises[answers[i+1]] == exercise {
			continue
		}
		tags := c.tags.Row(int(exercise))
		for _, concept := range tags {
			c.concepts[concept] += onExercise / float32(len(tags))
		}
		// An exercise that is answered once has this in the spread of its own score.
		if i > 0 && c.exercises[answers[i-1]] == exercise {
			variance += exerciseVariance * onExercise * onExercise
		}
		onExercise = 0
	}
	variance += conceptVariance * kernel.Dot(c.concepts, c.concepts)
	clear(c.concepts)
	return variance
}

// fitAbility returns each answer's chance p, and p (1 - p), for the one ability that fits them best.
func fitAbility(scores, eases []float32) (chances, weights []float32) {
	// A wide prior keeps the ability finite when every answer is right, and short steps keep it from overshooting.
	const priorPrecision, longestStep, mostSteps, near = 0.01, 1.5, 20, 0.001
	chances, weights = make([]float32, len(scores)), make([]float32, len(scores))
	earned := kernel.Sum(scores)
	var ability float32
	for range mostSteps {
		kernel.Linear(chances, eases, 1, ability)
		kernel.Sigmoid(chances, chances)
		kernel.Linear(weights, chances, -1, 1)
		kernel.Mul(weights, weights, chances)
		step := (earned - kernel.Sum(chances) - priorPrecision*ability) / (kernel.Sum(weights) + priorPrecision)
		if max(step, -step) < near {
			break
		}
		ability += min(max(step, -longestStep), longestStep)
	}
	return chances, weights
}
