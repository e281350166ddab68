package metrics

import (
	"math"

	"cogdiag/host/internal/message"
)

// Statistic is a finite value, or the reason why there is none.
type Statistic struct {
	Value  *float64         `json:"value,omitempty"`
	Absent *message.Message `json:"absent,omitempty"`
}

// Present returns the statistic that has this value.
func Present(value float64) Statistic { return Statistic{Value: &value} }

// Absent returns the statistic that has no value, for this reason.
func Absent(code, text string, values ...any) Statistic {
	return Statistic{Absent: new(message.New(code, text, values...))}
}

const points = 100

func isRight(score float32) bool { return score >= 0.5 }

// offTheEnds keeps p a thousandth from 0 and 1, so that one overconfident prediction cannot decide a mean.
func offTheEnds(p float32) float64 {
	const margin = 1e-3
	return min(max(float64(p), margin), 1-margin)
}

// moments accumulates pairs for a correlation.
type moments struct{ n, x, y, xx, xy, yy float64 }

func (m *moments) add(x, y float64) {
	m.n++
	m.x += x
	m.y += y
	m.xx += x * x
	m.xy += x * y
	m.yy += y * y
}

// centred returns the sums of squares and products about the means.
func (m *moments) centred() moments {
	if m.n == 0 {
		return moments{}
	}
	return moments{n: m.n, xx: m.xx - m.x*m.x/m.n, xy: m.xy - m.x*m.y/m.n, yy: m.yy - m.y*m.y/m.n}
}

// varies tells a sum of squares from the rounding of float32 inputs.
func varies(squares, n float64) bool { return squares > 1e-10*n }

// correlation is false if either side is constant.
func (m *moments) correlation() (float64, bool) {
	c := m.centred()
	if !varies(c.xx, c.n) || !varies(c.yy, c.n) {
		return 0, false
	}
	return c.xy / math.Sqrt(c.xx*c.yy), true
}

// ratio returns the sum of x over the sum of y, and two standard errors of it for independent pairs.
// One pair cannot show its noise, which is then as large as the ratio.
func (m *moments) ratio() (ratio, noise float64) {
	ratio = m.x / m.y
	if m.n == 1 {
		return ratio, math.Abs(ratio)
	}
	squares := max(m.xx-2*ratio*m.xy+ratio*ratio*m.yy, 0)
	return ratio, 2 * math.Sqrt(squares*m.n/(m.n-1)) / m.y
}
