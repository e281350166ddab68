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

func (s Standing) String() string { return [...]string{"unknown", "weak", "typical", "strong"}[s] }

// Standing returns a student's standing on a concept, each by its place in the batch.
func (d *Diagnoses) Standing(student, concept int) Standing {
	switch departure := d.Departure.At(student, concept); {
	case d.Evidence.At(student, concept) < MinEvidence || math.IsNaN(float64(departure)):
		return Unknown
	case departure < -standingMargin:
		return Weak
	case departure > standingMargin:
		return Strong
	default:
		return Typical
	}
}
