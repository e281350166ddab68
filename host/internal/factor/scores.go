package factor

import (
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// intervalReach is how many deviations either way hold 90% of a Gaussian.
const intervalReach = 1.645

// Opinion is another model's answer to a query, to be blended with the factors' own.
type Opinion struct {
	sdk.Logits
	// Weights is the share of each student's logits that the opinion gets.
	Weights []float32
	// Share is the weight of its abilities. It is the same for all, so that students stay on one scale.
	Share float32
}

// Scores answers query for the cohort, which must be the query's own. The opinion may be nil.
func (c *Cohort) Scores(query *sdk.Query, opinion *Opinion) *sdk.Scores {
	students, concepts := c.students.len(), len(query.Concepts)
	scores := &sdk.Scores{
		Pairs: c.pairProbabilities(query.Pairs, opinion),
		Grid:  kernel.New(students, len(query.Grid)),
		Low:   kernel.New(students, concepts), High: kernel.New(students, concepts),
	}
	if len(query.Grid) == 0 {
		return scores
	}
	if opinion != nil && !opinion.Abilities.Empty() {
		scores.Mastery = opinion.Abilities
	}
	c.Residuals()
	counts, variance := multiplicities(c.students.n), kernel.New(students, concepts)
	samples, everySample := c.samplesOf(query), oneRow(kernel.Count(concepts))
	kernel.ParallelBlocks(students, 8, func(lo, hi int) {
		w, l := borrowWorkspace(), c.newLedger()
		defer w.release()
		for student := lo; student < hi; student++ {
			l.open(student)
			self, grid := c.students.rows(student, student+1), scores.Grid.Row(student)
			mean, damping := w.logits(self, c.exercises, oneRow(query.Grid), counts)
			kernel.Mul(grid, mean, damping)
			if opinion != nil {
				kernel.Linear(grid, grid, 1-opinion.Weights[student], 0)
				kernel.AddScaled(grid, opinion.Weights[student], opinion.Grid.Row(student))
			}
			for i, exercise := range query.Grid {
				grid[i] += l.shift(exercise)
			}
			kernel.Sigmoid(grid, grid)

			level, doubt := w.logitMoments(self, samples.posteriors, everySample, counts)
			for i := range concepts {
				offset, offsetVariance := samples.offset(l, i)
				variance.Row(student)[i] = doubt[i] + offsetVariance
				if !scores.Mastery.Empty() {
					own := level[i] - samples.mean.At(i, c.Rank())
					mastery := &scores.Mastery.Row(student)[i]
					*mastery = own + opinion.Share*(*mastery-own) + offset
				}
			}
		}
	})
	kernel.Sigmoid(scores.Mastery.Data, scores.Mastery.Data)
	interval(scores.Low.Data, scores.High.Data, query.ExpectedScores(scores.Grid).Data, variance.Data)
	return scores
}

func oneRow(index []int32) kernel.Lists {
	return kernel.Lists{Start: []int32{0, int32(len(index))}, Index: index}
}

func (c *Cohort) pairProbabilities(pairs sdk.Pairs, opinion *Opinion) []float32 {
	if pairs.Len() == 0 {
		return nil
	}
	logits := c.Logits(pairs)
	c.eachPair(pairs, func(l *ledger, pair int32) {
		if opinion != nil {
			logits[pair] += opinion.Weights[pairs.Student[pair]] * (opinion.Pairs[pair] - logits[pair])
		}
		logits[pair] += l.shift(pairs.Exercise[pair])
	})
	kernel.Sigmoid(logits, logits)
	return logits
}

// interval sets low and high around expected, from a variance on the logit scale. It overwrites the variance.
func interval(low, high, expected, variance []float32) {
	const edge = 1e-6
	centre, reach := high, variance
	kernel.Clamp(centre, expected, edge, 1-edge)
	kernel.Linear(low, centre, -1, 1)
	kernel.Log(centre, centre)
	kernel.Log(low, low)
	kernel.Sub(centre, centre, low)
	kernel.Sqrt(reach, variance)
	kernel.Linear(reach, reach, intervalReach, 0)
	kernel.Sub(low, centre, reach)
	kernel.Add(high, centre, reach)
	kernel.Sigmoid(low, low)
	kernel.Sigmoid(high, high)
}
