package kernel

import "math"

// The activations' Go twins are made of these parts, each small enough to be inlined in their loops.

// Beyond these bounds eˣ is zero or overflows.
const expLow, expHigh = -87.5, 89

// splitExp returns the whole n nearest to x/ln 2, and r = x - n ln 2.
func splitExp(x float32) (n uint32, r float32) {
	// Adding 1.5 × 2²³ rounds to a whole number, and leaves it in the low bits.
	const rounder = 3 << 22
	// ln 2 in two parts, the first short enough for its multiples to be exact.
	const ln2High, ln2Low = 355.0 / 512, math.Ln2 - 355.0/512
	shifted := x*math.Log2E + rounder
	whole := shifted - rounder
	return math.Float32bits(shifted), x - whole*ln2High - whole*ln2Low
}

// joinExp returns 2ⁿ eʳ, as 2ⁿ⁻¹ times 2eʳ: half of the power is zero at expLow, and still finite at expHigh.
// Only the low bits of n count.
func joinExp(n uint32, r float32) float32 {
	square := r * r
	twice := 2 + 2*r + square*(1+r*(1.0/3)+square*(1.0/12+r*(1.0/60)+square*(1.0/360)))
	return twice * math.Float32frombits((n+126)<<23)
}

// splitLog writes a normal positive x as 2ⁿ(1 + rest), with 1 + rest within a factor of √2 of one.
func splitLog(x float32) (n, rest float32) {
	bits := math.Float32bits(x)
	power := int32(bits-math.Float32bits(math.Sqrt2/2)) >> 23
	return float32(power), math.Float32frombits(bits-uint32(power)<<23) - 1
}

// log1p returns ln(1 + x) = 2 atanh(x/(x + 2)), for x from -1/2 to 1.
func log1p(x float32) float32 {
	ratio := x / (x + 2)
	square := ratio*ratio + 1e-20 // The tiny term keeps later products from being denormal.
	return ratio * (2 + square*(2.0/3+square*(2.0/5+square*(2.0/7+square*(2.0/9+square*(2.0/11))))))
}

// A curve holds a function's cubic Taylor polynomial at every multiple of curveStep, up to curveLimit on either side.
// A lookup costs less than half of an exponential and a division.
type curve [curvePoints][4]float32

const (
	curvePoints = 1024
	curveStep   = 1.0 / 32
	// curveLimit is where tanh and eˣ - 1 have levelled off.
	curveLimit = (curvePoints/2 - 1) * curveStep
)

var (
	tanhCurve = newCurve(func(x float64) [4]float64 {
		y := math.Tanh(x)
		slope := 1 - y*y
		return [4]float64{y, slope, -y * slope, (y*y - 1.0/3) * slope}
	})
	sigmoidCurve = newCurve(func(x float64) [4]float64 {
		y := 1 / (1 + math.Exp(-x))
		slope := y * (1 - y)
		return [4]float64{y, slope, (0.5 - y) * slope, (1.0/6 - slope) * slope}
	})
	expm1Curve = newCurve(func(x float64) [4]float64 {
		slope := math.Exp(x)
		return [4]float64{slope - 1, slope, slope / 2, slope / 6}
	})
)

func newCurve(coefficients func(x float64) [4]float64) (c curve) {
	for i := -curvePoints / 2; i < curvePoints/2; i++ {
		for power, value := range coefficients(float64(i) * curveStep) {
			c[uint(i)%curvePoints][power] = float32(value)
		}
	}
	return c
}

func (c *curve) at(x float32) float32 {
	// As in splitExp, the sum rounds x to a step, whose number is in its low bits.
	const rounder = (3 << 22) * curveStep
	shifted := x + rounder
	p, d := &c[math.Float32bits(shifted)%curvePoints], x-(shifted-rounder)
	return p[0] + d*(p[1]+d*(p[2]+d*p[3]))
}
