package kernel

import "math"

// Exp sets dst = eˣ. Results below 2e-38 become zero, because denormal numbers are slow to compute with.
func Exp(dst, x []float32) {
	require(len(x) == len(dst), errShape)
	if useAVX2 {
		expAVX2(dst, x)
		return
	}
	for i, v := range x {
		dst[i] = exp(v)
	}
}

// Log sets dst = ln x.
func Log(dst, x []float32) {
	require(len(x) == len(dst), errShape)
	if useAVX2 {
		logAVX2(dst, x)
		return
	}
	for i, v := range x {
		dst[i] = float32(math.Log(float64(v)))
	}
}

// Sigmoid sets dst = 1/(1 + e⁻ˣ).
func Sigmoid(dst, x []float32) {
	require(len(x) == len(dst), errShape)
	if useAVX2 {
		sigmoidAVX2(dst, x)
		return
	}
	for i, v := range x {
		dst[i] = 1 / (1 + exp(-v))
	}
}

// Tanh sets dst = tanh x.
func Tanh(dst, x []float32) {
	require(len(x) == len(dst), errShape)
	if useAVX2 {
		tanhAVX2(dst, x)
		return
	}
	for i, v := range x {
		dst[i] = tanh(v)
	}
}

// tanh is a ratio of polynomials, fitted for the least greatest relative error (1e-7) up to where it levels off.
func tanh(x float32) float32 {
	x = clamp(x, -7.5, 7.5)
	s := x * x
	return x * (((1.19935745e-5*s+3.00215976e-3)*s+0.129729293)*s + 1) /
		((((2.64295586e-7*s+2.45963394e-4)*s+2.40236758e-2)*s+0.463062154)*s + 1)
}

// ELU sets dst = x where x is positive, and eˣ - 1 elsewhere.
func ELU(dst, x []float32) {
	require(len(x) == len(dst), errShape)
	if useAVX2 {
		eluAVX2(dst, x)
		return
	}
	for i, v := range x {
		dst[i] = max(v, 0) + expm1(min(v, 0))
	}
}

// Softplus sets dst = ln(1 + eˣ).
func Softplus(dst, x []float32) {
	require(len(x) == len(dst), errShape)
	if useAVX2 {
		softplusAVX2(dst, x)
		return
	}
	for i, v := range x {
		dst[i] = max(v, 0) + float32(math.Log1p(float64(exp(-abs(v)))))
	}
}

// PReLU sets dst = x where x is positive, and slope x elsewhere.
func PReLU(dst, x []float32, slope float32) {
	require(len(x) == len(dst), errShape)
	if useAVX2 {
		preluAVX2(dst, x, slope)
		return
	}
	for i, v := range x {
		dst[i] = max(v, 0) + slope*min(v, 0)
	}
}

// TanhBackward adds dy times the slope of Tanh to dx, given Tanh's result y.
func TanhBackward(dx, dy, y []float32) {
	require(len(dy) == len(dx) && len(y) == len(dx), errShape)
	if useAVX2 {
		tanhBackwardAVX2(dx, dy, y)
		return
	}
	for i, v := range y {
		dx[i] += dy[i] * (1 - v*v)
	}
}

// SigmoidBackward adds dy times the slope of Sigmoid to dx, given Sigmoid's result y.
func SigmoidBackward(dx, dy, y []float32) {
	require(len(dy) == len(dx) && len(y) == len(dx), errShape)
	if useAVX2 {
		sigmoidBackwardAVX2(dx, dy, y)
		return
	}
	for i, v := range y {
		dx[i] += dy[i] * v * (1 - v)
	}
}

// ELUBackward adds dy times the slope of ELU to dx, given ELU's result y.
func ELUBackward(dx, dy, y []float32) {
	require(len(dy) == len(dx) && len(y) == len(dx), errShape)
	if useAVX2 {
		eluBackwardAVX2(dx, dy, y)
		return
	}
	for i, v := range y {
		dx[i] += dy[i] * (min(v, 0) + 1)
	}
}

// AbsBackward adds dy to dx where x is zero or more, and subtracts it elsewhere.
func AbsBackward(dx, dy, x []float32) {
	require(len(dy) == len(dx) && len(x) == len(dx), errShape)
	if useAVX2 {
		absBackwardAVX2(dx, dy, x)
		return
	}
	for i, v := range x {
		if v < 0 {
			dx[i] -= dy[i]
		} else {
			dx[i] += dy[i]
		}
	}
}

// PReLUBackward adds dy times the slope of PReLU at x to dx, and returns the gradient of the slope parameter.
func PReLUBackward(dx, dy, x []float32, slope float32) (dSlope float32) {
	require(len(dy) == len(dx) && len(x) == len(dx), errShape)
	if useAVX2 {
		return preluBackwardAVX2(dx, dy, x, slope)
	}
	for i, v := range x {
		grad := dy[i]
		if v > 0 {
			dx[i] += grad
		} else {
			dx[i] += grad * slope
			dSlope += grad * v
		}
	}
	return dSlope
}

// splitExp returns the whole n nearest to x/ln 2, and the rest for which eˣ = 2ⁿ(1 + rest).
func splitExp(x float32) (n int32, rest float32) {
	// Adding 1.5 × 2²³ rounds to a whole number, and leaves it in the low bits.
	const rounder = 3 << 22
	// ln 2 in two parts, the first short enough for its multiples to be exact.
	const ln2High, ln2Low = 355.0 / 512, math.Ln2 - 355.0/512
	shifted := x*math.Log2E + rounder
	whole := shifted - rounder
	r := x - whole*ln2High - whole*ln2Low
	square := r * r
	rest = r + square*(1.0/2+r*(1.0/6)+square*(1.0/24+r*(1.0/120)+square*(1.0/720)))
	return int32(math.Float32bits(shifted) - math.Float32bits(rounder)), rest
}

// powerOfTwo returns 2ⁿ for n from -126 to 127, and zero for -127.
func powerOfTwo(n int32) float32 { return math.Float32frombits(uint32(n+127) << 23) }

func exp(x float32) float32 {
	// With half of the power, the lower bound gives zero and the upper one overflows.
	n, rest := splitExp(clamp(x, -87.5, 89))
	return (2 + 2*rest) * powerOfTwo(n-1)
}

// expm1 returns eˣ - 1, accurate near zero too. It levels off beyond ±20, where its callers have.
func expm1(x float32) float32 {
	n, rest := splitExp(clamp(x, -20, 20))
	power := powerOfTwo(n)
	return power*rest + (power - 1)
}
