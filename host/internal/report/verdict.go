package report

import (
	"math"
	"slices"
	"strconv"

	"cogdiag/host/internal/analysis"
)

var (
	verdictNotes = [...]string{
		analysis.NeedsWork: "   needs work", analysis.Developing: "   developing", analysis.Secure: "   secure",
	}
	standingNotes = [...]string{
		analysis.Weak: "   weak for this student", analysis.Strong: "   strong for this student",
	}
)

func wholePercent(share float32) int64 { return int64(share*100 + 0.5) }

// appendLikelyScore appends the interval of an expected score or, if it has none, the score itself.
func appendLikelyScore(dst []byte, d *analysis.Diagnoses, student, concept int) []byte {
	low, high := d.Low.At(student, concept), d.High.At(student, concept)
	if math.IsNaN(float64(low)) || wholePercent(low) == wholePercent(high) {
		dst = append(dst, "likely to score about "...)
		dst = strconv.AppendInt(dst, wholePercent(d.Expected.At(student, concept)), 10)
	} else {
		dst = strconv.AppendInt(append(dst, "likely to score "...), wholePercent(low), 10)
		dst = strconv.AppendInt(append(dst, '-'), wholePercent(high), 10)
	}
	return append(dst, '%')
}

// appendNotes appends a plugin's own mastery, the recent marks where the count of all the answers does not show them,
// and the standing.
func appendNotes(dst []byte, d *analysis.Diagnoses, student, concept int) []byte {
	if d.IsMasteryApart && !slices.Contains(d.Parents, int32(concept)) {
		dst = strconv.AppendInt(append(dst, "   mastery "...), wholePercent(d.Mastery.At(student, concept)), 10)
		dst = append(dst, '%')
	}
	if d.HasOlderAnswers(student, concept) {
		dst = strconv.AppendInt(append(dst, "   "...), wholePercent(d.Marks(student, concept)), 10)
		dst = append(dst, "% right lately"...)
	}
	return append(dst, standingNotes[d.Standing(student, concept)]...)
}

func appendAnswered(dst []byte, earned, evidence float32) []byte {
	dst = appendFigure(append(dst, "answered "...), float32(math.Round(float64(earned)*10)/10), "")
	return append(strconv.AppendInt(append(dst, " of "...), int64(evidence), 10), " right"...)
}

// padTo appends spaces until dst has that length.
func padTo(dst []byte, length int) []byte {
	for len(dst) < length {
		dst = append(dst, ' ')
	}
	return dst
}
