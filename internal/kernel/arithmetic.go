package kernel

import "math"

// Add sets dst = a + b.
func Add(dst, a, b []float32) {
	require(len(a) == len(dst) && len(b) == len(dst), errShape)
	if useAssembly {
		addAsm(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = a[i] + b[i]
	}
}

// Sub sets dst = a - b.
func Sub(dst, a, b []float32) {
	require(len(a) == len(dst) && len(b) == len(dst), errShape)
	if useAssembly {
		subAsm(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = a[i] - b[i]
	}
}

// Mul sets dst = a b.
func Mul(dst, a, b []float32) {
	require(len(a) == len(dst) && len(b) == len(dst), errShape)
	if useAssembly {
		mulAsm(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}

// AddProduct adds a b to dst.
func AddProduct(dst, a, b []float32) {
	require(len(a) == len(dst) && len(b) == len(dst), errShape)
	if useAssembly {
		addProductAsm(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] += a[i] * b[i]
	}
}

// AddScaled adds scale x to dst.
func AddScaled(dst []float32, scale float32, x []float32) {
	require(len(x) == len(dst), errShape)
	if useAssembly {
		addScaledAsm(dst, scale, x)
		return
	}
	addScaled(dst, scale, x)
}

// Linear sets dst = scale x + shift.
func Linear(dst, x []float32, scale, shift float32) {
	require(len(x) == len(dst), errShape)
	if useAssembly {
		linearAsm(dst, x, scale, shift)
		return
	}
	for i, v := range x {
		dst[i] = scale*v + shift
	}
}

// Clamp sets dst to the value in [lo, hi] that is nearest to x.
func Clamp(dst, x []float32, lo, hi float32) {
	require(len(x) == len(dst), errShape)
	if useAssembly {
		clampAsm(dst, x, lo, hi)
		return
	}
	for i, v := range x {
		dst[i] = clamp(v, lo, hi)
	}
}

// Abs sets dst = |x|.
func Abs(dst, x []float32) {
	require(len(x) == len(dst), errShape)
	if useAssembly {
		absAsm(dst, x)
		return
	}
	for i, v := range x {
		dst[i] = abs(v)
	}
}

// Sqrt sets dst = √x.
func Sqrt(dst, x []float32) {
	require(len(x) == len(dst), errShape)
	if useAssembly {
		sqrtAsm(dst, x)
		return
	}
	for i, v := range x {
		dst[i] = sqrt(v)
	}
}

// Rsqrt sets dst = 1/√x.
func Rsqrt(dst, x []float32) {
	require(len(x) == len(dst), errShape)
	if useAssembly {
		rsqrtAsm(dst, x)
		return
	}
	for i, v := range x {
		dst[i] = 1 / sqrt(v)
	}
}

// Sum returns Σ x.
func Sum(x []float32) float32 {
	if useAssembly {
		return sumAsm(x)
	}
	var s0, s1, s2, s3 float32
	whole := fours(x)
	for i := range whole {
		v := &whole[i]
		s0, s1, s2, s3 = s0+v[0], s1+v[1], s2+v[2], s3+v[3]
	}
	for _, v := range x[4*len(whole):] {
		s0 += v
	}
	return (s0 + s1) + (s2 + s3)
}

// Dot returns Σ a b.
func Dot(a, b []float32) float32 {
	require(len(b) == len(a), errShape)
	if useAssembly {
		return dotAsm(a, b)
	}
	return dot(a, b)
}

// clamp keeps a NaN. Its branches are cheaper than min and max, which must order signed zeros.
func clamp(x, lo, hi float32) float32 {
	if x < lo {
		return lo
	}
	if x > hi {
		return hi
	}
	return x
}

// positive is max(x, 0) and negative is min(x, 0), without a branch. One of them keeps a NaN.
func positive(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ signMask(x)) }
func negative(x float32) float32 { return math.Float32frombits(math.Float32bits(x) & signMask(x)) }

// signMask is all ones if the sign bit of x is set, and otherwise zero.
func signMask(x float32) uint32 { return uint32(int32(math.Float32bits(x)) >> 31) }

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
