package analysis

import (
	"math"

	"cogdiag/host/internal/dataset"
)

// Verdict says how a student is doing on a concept. It takes both the model and the marks to leave [Developing].
type Verdict uint8

// The verdicts, from worst to best after the first.
const (
	// NoVerdict is for a concept with under [MinEvidence] answers.
	NoVerdict Verdict = iota
	NeedsWork
	Developing
	Secure
)

var verdictNames = [...]string{"unknown", "needs_work", "developing", "secure"}

func (v Verdict) String() string { return verdictNames[v] }

// Standing places a concept against the student's own overall level.
type Standing uint8

// The standings. A concept has one just when it has a verdict.
const (
	NoStanding Standing = iota
	Weak
	Typical
	Strong
)

var standingNames = [...]string{"unknown", "weak", "typical", "strong"}

func (s Standing) String() string { return standingNames[s] }

// MinEvidence is the fewest answers on which a concept is judged. Without such a floor, a student's weakest concept is
// usually one that they never met.
const MinEvidence = 3

const (
	// goodMarks is the share of the marks that a secure concept has, and one that needs work lacks.
	goodMarks = 2.0 / 3
	// standingMargin is how far from the overall level a concept must stand, in logits, to be weak or strong.
	standingMargin = 0.35
	// marksTolerance lets three scores of 2/3, which no float holds exactly, make two thirds.
	marksTolerance = 1e-5
	// printTolerance is half the sixth digit, so that an expected score that is printed as 0.8 is not under 0.8.
	printTolerance = 5e-7
)

// grounds is what one student is judged by on one concept.
type grounds struct {
	// evidence counts the answers, and marks is the share that was earned on the latest of them.
	evidence, marks float32
	// expected and departure are the model's: the expected score, and the logits above the student's overall level.
	expected, departure float32
	// isNarrow means that they have succeeded at only one of the concept's exercises.
	isNarrow bool
}

// judge is the rule. lines has no field that is 0.
func judge(g grounds, lines dataset.Settings) (Verdict, Standing) {
	if g.evidence < MinEvidence || math.IsNaN(float64(g.expected)) {
		return NoVerdict, NoStanding
	}
	expected := float64(g.expected) + printTolerance
	expectsHigh := expected >= lines.SecureFrom
	expectsLow := expected < lines.NeedsWorkBelow
	hasGoodMarks := g.marks >= goodMarks-marksTolerance
	standsLow := g.departure < -standingMargin
	standsHigh := g.departure > standingMargin

	verdict := Developing
	switch {
	case hasGoodMarks && expectsHigh && !g.isNarrow:
		verdict = Secure
	case !hasGoodMarks && (expectsLow || standsLow && !expectsHigh):
		verdict = NeedsWork
	}

	// People read a standing as absolute, so it yields wherever it would contradict the verdict or the marks.
	allRight := g.marks >= 1-marksTolerance
	allWrong := g.marks <= marksTolerance
	switch {
	case standsLow && verdict != Secure && !allRight:
		return verdict, Weak
	case standsHigh && verdict != NeedsWork && !allWrong:
		return verdict, Strong
	default:
		return verdict, Typical
	}
}
