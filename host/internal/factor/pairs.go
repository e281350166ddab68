package factor

import (
	"cogdiag/host/internal/trace"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// pairBlockRows is how many rows of a cohort one task takes pairs for.
const pairBlockRows = 4 * blockNodes

// pairProbabilities predicts each of the query's pairs as the student's next answer.
func (c *Cohort) pairProbabilities(query *sdk.Query, network *NetworkScores) []float32 {
	pairs := query.Pairs
	if pairs.Len() == 0 {
		return nil
	}
	logits := c.Logits(pairs)
	if network != nil {
		for pair, row := range pairs.Student {
			logits[pair] += network.PairShare * network.Weights[row] * (network.Pairs[pair] - logits[pair])
		}
	}
	c.Residuals()
	byRow := kernel.Group(pairs.Student, c.students.len())
	blocks := c.rowBlocks()
	kernel.Parallel(len(blocks)-1, func(block int) {
		if c.places != nil && c.Trace.HasHead() {
			c.askHead(logits, query, byRow, blocks[block], blocks[block+1])
		} else {
			c.addShifts(logits, query, byRow, blocks[block], blocks[block+1])
		}
	})
	kernel.Sigmoid(logits, logits)
	return logits
}

// rowBlocks cuts the rows into blocks, and never between two moments of a student, whose history would be walked again.
func (c *Cohort) rowBlocks() []int {
	bounds := []int{0}
	for row := 1; row < c.students.len(); row++ {
		isFull := row-bounds[len(bounds)-1] >= pairBlockRows
		if isFull && (c.places == nil || c.places[row].fittedHistory != c.places[row-1].fittedHistory) {
			bounds = append(bounds, row)
		}
	}
	return append(bounds, c.students.len())
}

// addShifts adds the offsets to the logits of the pairs of rows lo to hi-1.
func (c *Cohort) addShifts(logits []float32, query *sdk.Query, byRow kernel.Lists, lo, hi int) {
	offsets := c.newOffsetCursor()
	for row := lo; row < hi; row++ {
		if own := byRow.Row(row); len(own) > 0 {
			offsets.open(row)
			for _, pair := range own {
				logits[pair] += offsets.Shift(query.Pairs.Exercise[pair])
			}
		}
	}
}

// askHead replaces the logits of the pairs of rows lo to hi-1 by the head's, which weighs them with the offsets and
// the traces.
func (c *Cohort) askHead(logits []float32, query *sdk.Query, byRow kernel.Lists, lo, hi int) {
	offsets, predictor := c.newOffsetCursor(), c.Trace.NewPredictor(c.bank, *c.traced())
	defer predictor.Close()
	for row := lo; row < hi; row++ {
		if len(byRow.Row(row)) == 0 {
			continue
		}
		offsets.open(row)
		predictor.Advance(offsets.at.History, offsets.at.residuals, offsets.at.sittings)
		mean, covariance := predictor.Theta()
		c.students.theta(mean, covariance, row)
		for _, pair := range byRow.Row(row) {
			exercise := query.Pairs.Exercise[pair]
			question := trace.Question{
				Exercise: exercise,
				Time:     query.TimeOfPair(int(pair)),
				Theta:    logits[pair],
				Offsets:  offsets.Shift(exercise),
			}
			predictor.Ask(&logits[pair], question)
		}
	}
}
