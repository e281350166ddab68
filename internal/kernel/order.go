package kernel

import "math"

// ReplaceWhere copies src to dst wherever the sign bit of sign is set.
func ReplaceWhere(dst, src, sign []float32) {
	require(len(src) == len(dst) && len(sign) == len(dst), errShape)
	if useAVX2 {
		replaceWhereAVX2(dst, src, sign)
		return
	}
	for i, v := range sign {
		if math.Signbit(float64(v)) {
			dst[i] = src[i]
		}
	}
}

// RoughLog is [Log] for normal positive numbers only, to within 1e-5. It takes a third of the time.
func RoughLog(dst, x []float32) {
	if !useAVX2 {
		Log(dst, x)
		return
	}
	require(len(x) == len(dst), errShape)
	roughLogAVX2(dst, x)
}

// MaxMin sets dst[j] to the largest, over the sets t, of the smallest of caps[t] and x[i][j] for i in set t.
// With no sets that is -Inf. dst must not overlap x, and NaN gives an unspecified result.
func MaxMin(dst, caps []float32, x Matrix, sets Lists) {
	require(len(caps) == sets.Len(), errShape)
	x.mustBe(x.Rows, len(dst))
	mustIndex(sets.Entries(), x.Rows)
	if useAVX2 && len(caps) > 0 {
		maxMinAVX2(dst, caps, x.Data, x.Stride, sets.Start, sets.Index)
		return
	}
	for j := range dst {
		largest := float32(math.Inf(-1))
		for t, smallest := range caps {
			for _, i := range sets.Row(t) {
				smallest = min(smallest, x.Data[int(i)*x.Stride+j])
			}
			largest = max(largest, smallest)
		}
		dst[j] = largest
	}
}
