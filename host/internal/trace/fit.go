package trace

// Fit learns how the students of data change, starting from offsets of the given spread.
func Fit(data *Data, spread float32) *Model {
	examples := examplesOf(data)
	m := &Model{Dynamics: fitDynamics(data, leading(examples, dynamicsAnswers), spread), fitted: true}
	m.fitHead(data, examples)
	return m
}

const (
	// The dynamics are fitted to about so many answers.
	dynamicsAnswers = 50_000
	// A rate moves by rateFactor at a time, for as long as that raises the log-likelihood by leastGain.
	rateFactor, leastGain = 2.5, 2
	// leastSpread is as far as a fit narrows the offsets. With less, ten wrong answers on a concept would not show.
	leastSpread = 0.2
	// mostLastingPractice bounds the part of Practice that counts. It lifts every level, which the loss cannot see.
	mostLastingPractice = 0.05
)

// searchRange is how far a fit may move one of the rates. One that starts at zero moves to first.
type searchRange struct {
	rate               *float32
	least, most, first float32
}

// searchRanges lists the rates that the examples can tell about. The drifts have floors above zero, since a model must
// follow a student who changes even if nobody did in training.
func (d *Dynamics) searchRanges(examples []example) []searchRange {
	var ranges []searchRange
	hasRepeats, hasDays := survey(examples)
	if hasRepeats {
		ranges = append(ranges,
			searchRange{rate: &d.Drill, least: 0.02, most: 1},
			searchRange{rate: &d.Retry, least: 0.15, most: 1})
	}
	hasOffsets := d.Spread > 0
	if hasOffsets {
		ranges = append(ranges,
			searchRange{rate: &d.Spread, least: min(d.Spread, leastSpread), most: 2},
			searchRange{rate: &d.OffsetDrift, least: 0.001, most: 0.2},
			searchRange{rate: &d.Lasting, least: 0.25, most: 1},
			searchRange{rate: &d.Practice, most: 0.1, first: 0.04})
	}
	ranges = append(ranges, searchRange{rate: &d.Drift, least: 0.0004, most: 0.03})
	if hasDays {
		ranges = append(ranges, searchRange{rate: &d.DriftPerDay, least: 0.0002, most: 0.05})
	}
	if hasDays && hasOffsets {
		ranges = append(ranges, searchRange{rate: &d.OffsetDriftPerDay, least: 0.0004, most: 0.1})
	}
	return ranges
}

// survey reports whether a fair share of the answers are repeats, and whether any history spans two days.
func survey(examples []example) (hasRepeats, hasDays bool) {
	const fairShare = 50
	var answers, repeats int
	for _, example := range examples {
		h := example.history
		answers += h.Len()
		for answer := range h.Len() {
			if !h.IsFirstAttempt(answer) {
				repeats++
			}
		}
		var days float32
		for i := 1; i < len(h.Sittings); i++ {
			days += daysBetween(h.Sittings[i-1].Time, h.Sittings[i].Time)
		}
		hasDays = hasDays || days >= 2
	}
	return fairShare*repeats >= answers, hasDays
}

// step returns the rate after one move up or down.
func (r searchRange) step(up bool) float32 {
	if up {
		return min(max(*r.rate*rateFactor, r.first), r.most)
	}
	return max(*r.rate/rateFactor, r.least)
}

// fitDynamics moves one rate after another, in the direction that predicts later answers better beyond noise.
func fitDynamics(data *Data, examples []example, spread float32) Dynamics {
	d := StartingDynamics(spread)
	best := laterLoss(data, examples, &d)
	// move takes one step if that pays.
	move := func(r searchRange, up bool) bool {
		old := *r.rate
		*r.rate = r.step(up)
		if *r.rate == old {
			return false
		}
		if d.Practice*d.Lasting <= mostLastingPractice {
			if loss := laterLoss(data, examples, &d); loss < best-leastGain {
				best = loss
				return true
			}
		}
		*r.rate = old
		return false
	}
	for _, r := range d.searchRanges(examples) {
		// If a step down pays, the search goes on down. Otherwise it tries up.
		up := !move(r, false)
		for moved := true; moved; {
			moved = move(r, up)
		}
	}
	return d
}
