package tensor

import (
	"math"

	"cogdiag/internal/kernel"
)

// The host's vector loops, for models that compute without package nn. Slices must be of one length, the
// destination may be an input, and an element's result does not depend on its position.

// Add sets dst = a + b.
func Add(dst, a, b []float32) { kernel.Add(dst, a, b) }

// Sub sets dst = a - b.
func Sub(dst, a, b []float32) { kernel.Sub(dst, a, b) }

// Mul sets dst = a b.
func Mul(dst, a, b []float32) { kernel.Mul(dst, a, b) }

// AddScaled adds scale x to dst.
func AddScaled(dst []float32, scale float32, x []float32) { kernel.AddScaled(dst, scale, x) }

// Linear sets dst = scale x + shift.
func Linear(dst, x []float32, scale, shift float32) { kernel.Linear(dst, x, scale, shift) }

// Clamp sets dst to the value in [lo, hi] that is nearest to x.
func Clamp(dst, x []float32, lo, hi float32) { kernel.Clamp(dst, x, lo, hi) }

// Exp sets dst = eˣ.
func Exp(dst, x []float32) { kernel.Exp(dst, x) }

// RoughLog sets dst = ln x to within 1e-5. x must be finite and above 1e-37.
func RoughLog(dst, x []float32) { kernel.RoughLog(dst, x) }

// Sigmoid sets dst = 1/(1 + e⁻ˣ).
func Sigmoid(dst, x []float32) { kernel.Sigmoid(dst, x) }

// Logistic is [Sigmoid] for one number.
func Logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// Logit is the inverse of [Logistic]: ln(p/(1 - p)). It is infinite at 0 and 1.
func Logit(p float64) float64 { return math.Log(p / (1 - p)) }

// Sum returns Σ x.
func Sum(x []float32) float32 { return kernel.Sum(x) }

// Dot returns Σ a b.
func Dot(a, b []float32) float32 { return kernel.Dot(a, b) }

// Largest returns the positions of the count largest values, from the largest down. It suits a small count.
func Largest(values []float32, count int) []int32 { return kernel.Largest(values, count) }

// Take sets dst[k] = src[positions[k]]. src may be of any length, and must not overlap dst.
func Take(dst, src []float32, positions []int32) { kernel.Take(dst, src, positions) }

// ReplaceWhere copies src to dst wherever sign is negative.
func ReplaceWhere(dst, src, sign []float32) { kernel.ReplaceWhere(dst, src, sign) }
