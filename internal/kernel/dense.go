package kernel

// Affine sets dst = a b + bias, with bias added to every row. It may be nil.
// In this and the other products dst must not overlap a or b.
func Affine(dst, a, b Matrix, bias []float32) {
	dst.mustBe(a.Rows, b.Cols)
	require(bias == nil || len(bias) == dst.Cols, errShape)
	if dst.Empty() {
		return
	}
	for i := range dst.Rows {
		if bias == nil {
			clear(dst.Row(i))
		} else {
			copy(dst.Row(i), bias)
		}
	}
	MulAdd(dst, a, b)
}

// MulAdd adds a b to dst.
func MulAdd(dst, a, b Matrix) {
	a.mustBe(dst.Rows, b.Rows)
	for i := range dst.Rows {
		for k := range a.Cols {
			AddScaled(dst.Row(i), a.At(i, k), b.Row(k))
		}
	}
}

// MulAddTransA adds aᵀ b to dst.
func MulAddTransA(dst, a, b Matrix) {
	a.mustBe(b.Rows, dst.Rows)
	for k := range a.Rows {
		for i := range dst.Rows {
			AddScaled(dst.Row(i), a.At(k, i), b.Row(k))
		}
	}
}

// MulAddTransB adds a bᵀ to dst.
func MulAddTransB(dst, a, b Matrix) {
	dst.mustBe(a.Rows, b.Rows)
	for i := range dst.Rows {
		for j := range dst.Cols {
			dst.Row(i)[j] += Dot(a.Row(i), b.Row(j))
		}
	}
}

// Transpose sets dst = srcᵀ. The two must not overlap.
func Transpose(dst, src Matrix) {
	dst.mustBe(src.Cols, src.Rows)
	for i := range src.Rows {
		for j := range src.Cols {
			dst.Data[j*dst.Stride+i] = src.Data[i*src.Stride+j]
		}
	}
}

// ColumnSums adds every row of x to dst.
func ColumnSums(dst []float32, x Matrix) {
	for i := range x.Rows {
		Add(dst, dst, x.Row(i))
	}
}
