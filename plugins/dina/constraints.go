package main

import "gonum.org/v1/gonum/floats"

// poolViolators merges the records of neighbouring groups until meeting one more condition never hurts.
// The worst pair goes first.
func poolViolators(records []record) {
	pools := make([]int, len(records))
	for group := range pools {
		pools[group] = group
	}
	for {
		worst, lower, upper := 0.0, 0, 0
		for group := range records {
			for condition := 1; condition < len(records); condition *= 2 {
				if fall := records[group].rate() - records[group|condition].rate(); fall > worst {
					worst, lower, upper = fall, group, group|condition
				}
			}
		}
		if worst == 0 {
			return
		}
		pooled := records[lower].plus(records[upper])
		kept, merged := pools[lower], pools[upper]
		for group, pool := range pools {
			if pool == kept || pool == merged {
				pools[group], records[group] = kept, pooled
			}
		}
	}
}

// effects are an exercise of the additive model: its guess, what each concept adds, and its slip. They sum to 1.
type effects []float64

// effectsOf reads them off the chances of the groups with no concept, one, and all. They need not be additive.
func effectsOf(chances []float64) effects {
	e := effects{chances[0]}
	for condition := 1; condition < len(chances); condition *= 2 {
		e = append(e, chances[condition]-chances[0])
	}
	e = append(e, 1-chances[len(chances)-1])
	e.normalise()
	return e
}

func (e effects) normalise() {
	for i, effect := range e {
		e[i] = max(effect, minRate)
	}
	floats.Scale(1/floats.Sum(e), e)
}

// helps reports whether an effect goes toward a right answer in a group. Otherwise it goes toward a wrong one.
func (effects) helps(effect, group int) bool { return effect == 0 || group>>(effect-1)&1 == 1 }

func (e effects) writeChances(chances []float64) {
	for group := range chances {
		chances[group] = 0
		for i, effect := range e {
			if e.helps(i, group) {
				chances[group] += effect
			}
		}
	}
}

// fitAdditive moves an exercise's chances toward the additive ones that best fit its records. Each answer can be seen
// as decided by one effect, picked with that probability, so this is a small EM of its own, which keeps within bounds.
func fitAdditive(chances []float64, records []record) {
	const steps = 8
	e := effectsOf(chances)
	for range steps {
		e.writeChances(chances)
		for i := range e {
			var decided float64
			for group, r := range records {
				if e.helps(i, group) {
					decided += r.right / chances[group]
				} else {
					decided += r.wrong / (1 - chances[group])
				}
			}
			e[i] *= decided
		}
		floats.Scale(1/floats.Sum(e), e)
		e.normalise()
	}
	e.writeChances(chances)
}
