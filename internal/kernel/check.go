package kernel

import "math"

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

// mustIndex panics unless every index is in [0, size).
func mustIndex(indexes []int32, size int) {
	last := int32(min(size-1, math.MaxInt32))
	var signs int32
	if useAssembly {
		signs = outsideAsm(indexes, last)
	} else {
		whole := fours(indexes)
		for i := range whole {
			v := &whole[i]
			signs |= v[0] | v[1] | v[2] | v[3] | (last - v[0]) | (last - v[1]) | (last - v[2]) | (last - v[3])
		}
		for _, index := range indexes[4*len(whole):] {
			signs |= index | (last - index)
		}
	}
	require(signs >= 0, errIndex)
}

// checkEdges checks a matrix with a row for each row of edges, a value for each entry,
// and the matrix that the entries index. It returns the entries.
func checkEdges(byRow *Matrix, values []float32, indexed *Matrix, edges Lists) []int32 {
	entries := edges.Entries()
	require(byRow.Rows == edges.Len() && len(values) >= len(entries), errShape)
	if len(entries) > 0 {
		byRow.mustBe(byRow.Rows, indexed.Cols)
		checkRows(indexed, entries, len(entries), byRow.Cols)
	}
	return entries
}

// checkRows checks one side of count pairs.
func checkRows(m *Matrix, rows []int32, count, cols int) {
	m.mustBe(m.Rows, cols)
	if rows == nil {
		require(count <= m.Rows, errIndex)
		return
	}
	require(len(rows) == count, errShape)
	mustIndex(rows, m.Rows)
}
