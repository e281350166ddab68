package report

import (
	"math"
	"strconv"
)

const significantDigits = 6

// appendFigure appends value with six significant digits, or absent if it is NaN.
// Counts and probabilities, which are nearly all figures, take a short cut to what strconv would give.
func appendFigure(dst []byte, value float32, absent string) []byte {
	const lowest, limit = 1e5, 1e6 // the six-digit numbers
	v := float64(value)
	switch {
	case math.IsNaN(v):
		return append(dst, absent...)
	case v >= 0 && v < limit && v == float64(int(v)):
		return strconv.AppendInt(dst, int64(v), 10)
	case v < 0.001 || v >= 0.999:
		return strconv.AppendFloat(dst, v, 'g', significantDigits, 64)
	}
	// The products are exact: a float32 times 10^8 needs 43 bits.
	start := len(dst)
	dst = append(dst, '0', '.')
	scaled := v * limit
	for ; scaled < lowest; scaled *= 10 {
		dst = append(dst, '0')
	}
	digits := uint32(math.RoundToEven(scaled))
	if digits == limit {
		return strconv.AppendFloat(dst[:start], v, 'g', significantDigits, 64)
	}
	dst = append(dst, '0'+byte(digits/1e5), '0'+byte(digits/1e4%10), '0'+byte(digits/1e3%10),
		'0'+byte(digits/100%10), '0'+byte(digits/10%10), '0'+byte(digits%10))
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

// Rounded returns value with six significant digits, for a document that another package encodes.
func Rounded(value float32) float64 {
	rounded, _ := strconv.ParseFloat(string(appendFigure(nil, value, "NaN")), 64)
	return rounded
}
