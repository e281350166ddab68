package main

import "math"

// decay tabulates exp(-x) at this many points a unit, up to an x at which it no longer changes a sum of float64.
const decaySteps, decayLimit = 64, 40

var decayTable = func() (table [decaySteps*decayLimit + 1]float64) {
	for i := range len(table) - 1 {
		table[i] = math.Exp(-float64(i) / decaySteps)
	}
	return table
}()

// decay returns exp(-x) for x >= 0 to 13 digits, and 0 from decayLimit on. With math.Exp, it is most of an E-step.
func decay(x float64) float64 {
	i := int(x * decaySteps)
	r := float64(i)/decaySteps - x
	return decayTable[min(i, decaySteps*decayLimit)] * (1 + r*(1+r*(1./2+r*(1./6+r*(1./24+r*(1./120))))))
}
