package kernel

import "math"

// ReplaceWhere copies src to dst wherever the sign bit of sign is set.
func ReplaceWhere(dst, src, sign []float32) {
	require(len(src) == len(dst) && len(sign) == len(dst), errShape)
	if useAssembly {
		replaceWhereAsm(dst, src, sign)
		return
	}
	for i, v := range sign {
		mask := signMask(v)
		dst[i] = math.Float32frombits(math.Float32bits(src[i])&mask | math.Float32bits(dst[i])&^mask)
	}
}

// MaxMin sets dst[j] to the largest, over the sets t, of the smallest of caps[t] and x[i][j] for i in set t.
// With no sets that is -Inf. dst must not overlap x, and NaN gives an unspecified result.
func MaxMin(dst, caps []float32, x Matrix, sets Lists) {
	require(len(caps) == sets.Len(), errShape)
	x.mustBe(x.Rows, len(dst))
	mustIndex(sets.Entries(), x.Rows)
	if useAssembly && len(caps) > 0 {
		maxMinAsm(dst, caps, x.Data, x.Stride, sets.Start, sets.Index)
		return
	}
	s := borrowScratch()
	defer s.release()
	smallest := sized(&s.floats, len(dst))
	fill(dst, float32(math.Inf(-1)))
	for t, limit := range caps {
		fill(smallest, limit)
		for _, i := range sets.Row(t) {
			for j, v := range x.Data[int(i)*x.Stride:][:len(smallest)] {
				smallest[j] = min(smallest[j], v)
			}
		}
		for j, v := range smallest {
			dst[j] = max(dst[j], v)
		}
	}
}
