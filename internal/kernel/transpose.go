package kernel

// Transpose sets dst = srcᵀ. The two must not overlap.
func Transpose(dst, src Matrix) {
	src.mustBe(dst.Cols, dst.Rows)
	dst.mustBe(src.Cols, src.Rows)
	// Strips keep the lines of src in cache until all of their columns are used.
	const strip = 64
	for i := 0; i < src.Rows && src.Cols > 0; i += strip {
		transpose(dst.Data[i:], dst.Stride, src.Data[i*src.Stride:], src.Stride, min(strip, src.Rows-i), src.Cols)
	}
}

// transpose takes the shape of src.
func transpose(dst []float32, dstStride int, src []float32, srcStride, rows, cols int) {
	if useAssembly && rows >= 4 && cols >= 4 {
		transposeAsm(dst, dstStride, src, srcStride, rows, cols)
		return
	}
	i := 0
	for ; i+4 <= rows; i += 4 {
		row := func(k int) []float32 { return src[(i+k)*srcStride:][:cols] }
		r0, r1, r2, r3 := row(0), row(1), row(2), row(3)
		for j := range r0 {
			d := dst[j*dstStride+i:][:4]
			d[0], d[1], d[2], d[3] = r0[j], r1[j], r2[j], r3[j]
		}
	}
	for ; i < rows; i++ {
		for j, v := range src[i*srcStride:][:cols] {
			dst[j*dstStride+i] = v
		}
	}
}
