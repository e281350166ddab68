package factor

import (
	"math"

	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// intervalReach is how many deviations either way hold 90% of a Gaussian.
const intervalReach = 1.645

// NetworkScores is the fusion network's answer to a query, to be blended with the factors' own.
type NetworkScores struct {
	sdk.Logits
	// Weights is the share of each student's logits that the network gets.
	Weights []float32
	// Share is the weight of its abilities. It is the same for all, so that students stay on one scale.
	Share float32
	// PairShare scales the Weights for the pairs.
	PairShare float32
}

// Scores answers query for the cohort, which must be the query's own. Without a network, its scores are nil.
func (c *Cohort) Scores(query *sdk.Query, network *NetworkScores) *sdk.Scores {
	students, concepts := c.students.len(), len(query.Concepts)
	scores := &sdk.Scores{
		Pairs: c.pairProbabilities(query, network),
		Grid:  kernel.New(students, len(query.Grid)),
		Low:   kernel.New(students, concepts), High: kernel.New(students, concepts),
	}
	if len(query.Grid) == 0 {
		return scores
	}
	if network != nil && !network.Abilities.Empty() {
		scores.Mastery = network.Abilities
	}
	c.Residuals()
	samples, variance := c.samplesOf(query), kernel.New(students, concepts)
	eases := samples.concepts.last()
	kernel.ParallelBlocks(students, tableStudents, func(lo, hi int) {
		w, offsets := borrowWorkspace(), c.newOffsetCursor()
		defer w.release()
		block, levels := c.students.rows(lo, hi), w.matrix(&w.pull, hi-lo, concepts)
		w.tableLogits(scores.Grid.RowRange(lo, hi), block, samples.grid)
		w.tableMoments(levels, variance.RowRange(lo, hi), block, samples.concepts)
		for student := lo; student < hi; student++ {
			offsets.open(student)
			grid := scores.Grid.Row(student)
			if network != nil {
				blend(grid, network.Weights[student], network.Grid.Row(student))
			}
			offsets.addOffsets(grid, samples.shifts)
			kernel.Sigmoid(grid, grid)
			offsets.addVariances(variance.Row(student), samples, query.AsOf)
			if !scores.Mastery.Empty() {
				mastery, ability := scores.Mastery.Row(student), levels.Row(student-lo)
				kernel.Sub(ability, ability, eases)
				blend(mastery, 1-network.Share, ability)
				offsets.addOffsets(mastery, samples.offsets)
			}
		}
	})
	kernel.Sigmoid(scores.Mastery.Data, scores.Mastery.Data)
	interval(scores.Low.Data, scores.High.Data, query.ExpectedScores(scores.Grid).Data, variance.Data)
	return scores
}

// blend moves dst toward other by a share of the way.
func blend(dst []float32, share float32, other []float32) {
	kernel.Linear(dst, dst, 1-share, 0)
	kernel.AddScaled(dst, share, other)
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
	kernel.Clamp(reach, variance, 0, math.MaxFloat32)
	kernel.Sqrt(reach, reach)
	kernel.Linear(reach, reach, intervalReach, 0)
	kernel.Sub(low, centre, reach)
	kernel.Add(high, centre, reach)
	kernel.Sigmoid(low, low)
	kernel.Sigmoid(high, high)
}
