package model

import "math"

// Standing places a concept against the student's own overall level.
type Standing uint8

// The standings.
const (
	// Unknown is the standing on a concept with under [MinEvidence] answers.
	Unknown Standing = iota
	Weak
	Typical
	Strong
)

// MinEvidence is the fewest answers on which a concept is ranked or given a standing. Without such a floor,
// a student's weakest concept is usually one that they never met.
const MinEvidence = 3

// standingMargin is how far from the overall level a concept must stand, in logits, to be weak or strong.
const standingMargin = 0.35

var standingNames = [...]string{"unknown", "weak", "typical", "strong"}

func (s Standing) String() string { return standingNames[s] }

// Standing returns a student's standing on a concept, each by its place in the batch.
func (d *Diagnoses) Standing(student, concept int) Standing {
	return StandingOf(d.Departure.At(student, concept), d.Evidence.At(student, concept))
}

// StandingOf is [Diagnoses.Standing] for a caller that has the two figures at hand.
func StandingOf(departure, evidence float32) Standing {
	switch {
	case evidence < MinEvidence || math.IsNaN(float64(departure)):
		return Unknown
	case departure < -standingMargin:
		return Weak
	case departure > standingMargin:
		return Strong
	default:
		return Typical
	}
}
