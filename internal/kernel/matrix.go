package kernel

// Matrix is a row-major view of float32 values. Copies and sub-views share Data.
// The zero Matrix is empty.
type Matrix struct {
	Rows, Cols int
	// Stride is the distance between the starts of two rows in Data, at least Cols.
	Stride int
	Data   []float32
}

// New returns a matrix of zeros.
func New(rows, cols int) Matrix {
	return Wrap(rows, cols, make([]float32, rows*cols))
}

// Wrap views the first rows*cols values of data as a matrix, without copying.
func Wrap(rows, cols int, data []float32) Matrix {
	return Matrix{Rows: rows, Cols: cols, Stride: cols, Data: data[:rows*cols]}
}

// Empty reports whether the matrix has no values.
func (m Matrix) Empty() bool { return m.Rows == 0 || m.Cols == 0 }

// At returns the value in row i and column j.
func (m Matrix) At(i, j int) float32 { return m.Row(i)[j] }

// Row returns a view of row i.
func (m Matrix) Row(i int) []float32 {
	return m.Data[i*m.Stride : i*m.Stride+m.Cols]
}

// RowRange returns a view of rows lo to hi-1.
func (m Matrix) RowRange(lo, hi int) Matrix { return m.view(lo*m.Stride, hi-lo, m.Cols) }

// ColRange returns a view of columns lo to hi-1.
func (m Matrix) ColRange(lo, hi int) Matrix { return m.view(lo, m.Rows, hi-lo) }

func (m Matrix) view(offset, rows, cols int) Matrix {
	if rows == 0 || cols == 0 {
		return Matrix{Rows: rows, Cols: cols, Stride: cols}
	}
	return Matrix{Rows: rows, Cols: cols, Stride: m.Stride, Data: m.Data[offset : offset+(rows-1)*m.Stride+cols]}
}

// CopyFrom overwrites m with src, which must have the same shape.
func (m Matrix) CopyFrom(src Matrix) {
	require(m.Rows == src.Rows && m.Cols == src.Cols, errShape)
	if m.Stride == m.Cols && src.Stride == src.Cols {
		copy(m.Data[:m.Rows*m.Cols], src.Data)
		return
	}
	for i := range m.Rows {
		copy(m.Row(i), src.Row(i))
	}
}

// Clone returns a copy whose rows are adjacent in Data.
func (m Matrix) Clone() Matrix {
	clone := New(m.Rows, m.Cols)
	clone.CopyFrom(m)
	return clone
}

// Stack returns the rows of top and then those of bottom. If either has no rows it returns the other, uncopied.
func Stack(top, bottom Matrix) Matrix {
	switch {
	case top.Rows == 0 && bottom.Cols > 0: // Of two with no rows, the one with a width is kept.
		return bottom
	case bottom.Rows == 0:
		return top
	case top.Rows == 0:
		return bottom
	}
	both := New(top.Rows+bottom.Rows, top.Cols)
	both.RowRange(0, top.Rows).CopyFrom(top)
	both.RowRange(top.Rows, both.Rows).CopyFrom(bottom)
	return both
}

// TakeRows returns a copy of the given rows, in that order.
func (m Matrix) TakeRows(rows []int32) Matrix {
	taken := New(len(rows), m.Cols)
	for i, row := range rows {
		copy(taken.Row(i), m.Row(int(row)))
	}
	return taken
}
