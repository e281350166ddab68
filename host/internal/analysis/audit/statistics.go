package audit

import (
	"cmp"
	"math"
	"slices"

	"cogdiag/sdk/tensor"
)

// falseShare is the share of a check's findings that may be expected to be false.
const falseShare = 0.2

// suspect is an exercise with the chance that a finding about it would be false, or with a test's p-value.
type suspect struct {
	exercise int32
	chance   float64
}

func surestFirst(suspects []suspect) []suspect {
	slices.SortStableFunc(suspects, func(a, b suspect) int { return cmp.Compare(a.chance, b.chance) })
	return suspects
}

// likelyFaults keeps the surest suspects whose mean chance of being false is within falseShare. Each must also be more
// likely true than false, so that many sure findings do not carry weak ones in with them.
func likelyFaults(suspects []suspect) []suspect {
	var expectedFalse float64
	for i, s := range surestFirst(suspects) {
		expectedFalse += s.chance
		if s.chance >= 0.5 || expectedFalse > falseShare*float64(i+1) {
			return suspects[:i]
		}
	}
	return suspects
}

// significant keeps the suspects whose p-values pass the procedure of Benjamini and Hochberg at falseShare.
func significant(suspects []suspect) []suspect {
	passed := 0
	for i, s := range surestFirst(suspects) {
		if s.chance <= falseShare*float64(i+1)/float64(len(suspects)) {
			passed = i + 1
		}
	}
	return suspects[:passed]
}

// median reorders values, of which there must be one.
func median(values []float64) float64 {
	slices.Sort(values)
	return (values[len(values)/2] + values[(len(values)-1)/2]) / 2
}

// robustDeviation estimates a standard deviation around a centre, untroubled by a few outliers.
func robustDeviation(values []float64, centre float64) float64 {
	const perMedianDistance = 1.4826
	distances := make([]float64, len(values))
	for i, value := range values {
		distances[i] = math.Abs(value - centre)
	}
	return perMedianDistance * median(distances)
}

// curve is a logistic regression of an exercise's scores on one measure of the students.
type curve struct {
	intercept, slope float64
	// slopeVariance is that of the slope's estimate.
	slopeVariance float64
}

func (c curve) at(level float64) float64 { return tensor.Logistic(c.intercept + c.slope*level) }

// refit takes Newton steps toward the likeliest curve, under a normal prior on the slope. The prior on the intercept
// only keeps it finite where everyone is right.
func (c curve) refit(answers []int32, scores, levels []float32, priorSlope, priorVariance float64, steps int) curve {
	const interceptVariance, longestStep = 25, 2
	for range steps {
		pullIntercept, pullSlope := -c.intercept/interceptVariance, (priorSlope-c.slope)/priorVariance
		onIntercept, onBoth, onSlope := 1.0/interceptVariance, 0.0, 1/priorVariance
		for _, i := range answers {
			level := float64(levels[i])
			expected := c.at(level)
			residual, weight := float64(scores[i])-expected, expected*(1-expected)
			pullIntercept += residual
			pullSlope += residual * level
			onIntercept += weight
			onBoth += weight * level
			onSlope += weight * level * level
		}
		determinant := onIntercept*onSlope - onBoth*onBoth
		stepIntercept := (onSlope*pullIntercept - onBoth*pullSlope) / determinant
		stepSlope := (onIntercept*pullSlope - onBoth*pullIntercept) / determinant
		damping := min(1, longestStep/math.Hypot(stepIntercept, stepSlope))
		c = curve{c.intercept + damping*stepIntercept, c.slope + damping*stepSlope, onIntercept / determinant}
	}
	return c
}
