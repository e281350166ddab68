package report

import (
	"math"
	"strconv"

	"cogdiag/host/internal/model"
)

var standingNotes = [...]string{model.Weak: "   weak for this student", model.Strong: "   strong for this student"}

// verdicts puts one student's figures into a teacher's words.
type verdicts struct {
	expected, low, high, departure, evidence []float32
}

func verdictsOf(d *model.Diagnoses, student int) *verdicts {
	return &verdicts{d.Expected.Row(student), d.Low.Row(student), d.High.Row(student), d.Departure.Row(student), d.Evidence.Row(student)}
}

func (v *verdicts) append(dst []byte, concept int) []byte {
	percent := func(share float32) int64 { return int64(share*100 + 0.5) }
	if low, high := v.low[concept], v.high[concept]; math.IsNaN(float64(low)) || percent(low) == percent(high) {
		dst = strconv.AppendInt(append(dst, "likely to score about "...), percent(v.expected[concept]), 10)
	} else {
		dst = strconv.AppendInt(append(dst, "likely to score "...), percent(low), 10)
		dst = strconv.AppendInt(append(dst, '-'), percent(high), 10)
	}
	return append(append(dst, '%'), standingNotes[model.StandingOf(v.departure[concept], v.evidence[concept])]...)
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
