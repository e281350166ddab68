package kernel

// The assembly trusts its arguments, so every exported function passes them through here first.

const (
	errShape = "kernel: shapes do not match"
	errData  = "kernel: matrix is larger than its data"
	errIndex = "kernel: index out of range"
)

func require(ok bool, problem string) {
	if !ok {
		panic(problem)
	}
}

// mustBe panics unless m has the given shape and all of its rows lie inside Data.
func (m *Matrix) mustBe(rows, cols int) {
	require(m.Rows == rows && m.Cols == cols, errShape)
	// Bounding the factors keeps the product from wrapping around.
	require(uint64(rows|cols|m.Stride) < 1<<31, errData)
	require(rows == 0 || cols == 0 || m.Stride >= cols && (rows-1)*m.Stride+cols <= len(m.Data), errData)
}

// entries returns the part of Index that belongs to the rows of l.
func (l Lists) entries() []int32 {
	if l.Len() == 0 {
		return nil
	}
	return l.Index[l.Start[0]:l.Start[l.Len()]:len(l.Index)]
}
