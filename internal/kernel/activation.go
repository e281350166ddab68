package kernel

import "math"

// Exp sets dst = eˣ. Results below 2e-38 become zero, because denormal numbers are slow to compute with.
func Exp(dst, x []float32) {
	require(len(x) == len(dst), errShape)
	if useAssembly {
		expAsm(dst, x)
		return
	}
	for i, v := range x {
		dst[i] = joinExp(splitExp(clamp(v, expLow, expHigh)))
	}
}

// Log sets dst = ln x.
func Log(dst, x []float32) {
	require(len(x) == len(dst), errShape)
	if useAssembly {
		logAsm(dst, x)
		return
	}
	for i, v := range x {
		if v >= 0x1p-126 && v <= math.MaxFloat32 {
			n, rest := splitLog(v)
			dst[i] = n*math.Ln2 + log1p(rest)
		} else {
			dst[i] = float32(math.Log(float64(v)))
		}
	}
}

// RoughLog is [Log] for normal positive numbers only, to within 1e-5. In assembly it takes a third of the time.
func RoughLog(dst, x []float32) {
	if !useAssembly {
		Log(dst, x)
		return
	}
	require(len(x) == len(dst), errShape)
	roughLogAsm(dst, x)
}

// Sigmoid sets dst = 1/(1 + e⁻ˣ).
func Sigmoid(dst, x []float32) {
	require(len(x) == len(dst), errShape)
	if useAssembly {
		sigmoidAsm(dst, x)
		return
	}
	for i, v := range x {
		if v >= -curveLimit && v <= curveLimit {
			dst[i] = sigmoidCurve.at(v)
		} else {
			dst[i] = 1 / (1 + joinExp(splitExp(clamp(-v, expLow, expHigh))))
		}
	}
}

// Tanh sets dst = tanh x.
func Tanh(dst, x []float32) {
	require(len(x) == len(dst), errShape)
	if useAssembly {
		tanhAsm(dst, x)
		return
	}
	for i, v := range x {
		dst[i] = tanhCurve.at(clamp(v, -curveLimit, curveLimit))
	}
}

// ELU sets dst = x where x is positive, and eˣ - 1 elsewhere.
func ELU(dst, x []float32) {
	require(len(x) == len(dst), errShape)
	if useAssembly {
		eluAsm(dst, x)
		return
	}
	for i, v := range x {
		dst[i] = positive(v) + expm1Curve.at(clamp(negative(v), -curveLimit, 0))
	}
}

// Softplus sets dst = ln(1 + eˣ).
func Softplus(dst, x []float32) {
	require(len(x) == len(dst), errShape)
	if useAssembly {
		softplusAsm(dst, x)
		return
	}
	for i, v := range x {
		dst[i] = positive(v) + log1p(joinExp(splitExp(clamp(-abs(v), expLow, 0))))
	}
}

// PReLU sets dst = x where x is positive, and slope x elsewhere.
func PReLU(dst, x []float32, slope float32) {
	require(len(x) == len(dst), errShape)
	if useAssembly {
		preluAsm(dst, x, slope)
		return
	}
	for i, v := range x {
		dst[i] = positive(v) + slope*negative(v)
	}
}

// TanhBackward adds dy times the slope of Tanh to dx, given Tanh's result y.
func TanhBackward(dx, dy, y []float32) {
	require(len(dy) == len(dx) && len(y) == len(dx), errShape)
	if useAssembly {
		tanhBackwardAsm(dx, dy, y)
		return
	}
	for i, v := range y {
		dx[i] += dy[i] * (1 - v*v)
	}
}

// SigmoidBackward adds dy times the slope of Sigmoid to dx, given Sigmoid's result y.
func SigmoidBackward(dx, dy, y []float32) {
	require(len(dy) == len(dx) && len(y) == len(dx), errShape)
	if useAssembly {
		sigmoidBackwardAsm(dx, dy, y)
		return
	}
	for i, v := range y {
		dx[i] += dy[i] * v * (1 - v)
	}
}

// ELUBackward adds dy times the slope of ELU to dx, given ELU's result y.
func ELUBackward(dx, dy, y []float32) {
	require(len(dy) == len(dx) && len(y) == len(dx), errShape)
	if useAssembly {
		eluBackwardAsm(dx, dy, y)
		return
	}
	for i, v := range y {
		dx[i] += dy[i] * (negative(v) + 1)
	}
}

// AbsBackward adds dy to dx where x is zero or more, and subtracts it elsewhere.
func AbsBackward(dx, dy, x []float32) {
	require(len(dy) == len(dx) && len(x) == len(dx), errShape)
	if useAssembly {
		absBackwardAsm(dx, dy, x)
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
	if useAssembly {
		return preluBackwardAsm(dx, dy, x, slope)
	}
	// The sign is as good as random, so it must not choose a branch.
	slopes := [2]float32{1, slope}
	for i, v := range x {
		grad, side := dy[i], 0
		if v <= 0 {
			side = 1
		}
		dx[i] += grad * slopes[side]
		dSlope += grad * negative(v)
	}
	return dSlope
}
