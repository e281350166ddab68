package kernel

import "testing"

func TestMatrixViewsShareAndCopiesDoNot(t *testing.T) {
	f := newFixture(t)
	m := Wrap(3, 3, []float32{1, 2, 3, 4, 5, 6, 7, 8, 9, 10})
	corner := m.RowRange(1, 3).ColRange(1, 3)
	clone := corner.Clone()
	taken := corner.TakeRows([]int32{1, 1, 0})
	stacked := Stack(corner, Wrap(1, 2, []float32{0, 1}))
	corner.CopyFrom(New(2, 2))
	f.same("through a view", m.Data, []float32{1, 2, 3, 4, 0, 0, 7, 0, 0})
	f.same("Clone", clone.Data, []float32{5, 6, 8, 9})
	f.same("TakeRows", taken.Data, []float32{8, 9, 8, 9, 5, 6})
	f.same("Stack", stacked.Data, []float32{5, 6, 8, 9, 0, 1})
	if m.At(2, 0) != 7 || !m.RowRange(3, 3).Empty() || Stack(Matrix{}, m).Rows != 3 {
		t.Error("wrong element, empty view or stack on nothing")
	}
	if recovered(func() { m.CopyFrom(corner) }) == nil {
		t.Error("copied between different shapes")
	}
}

func TestCopyFromStaysInsideTheShape(t *testing.T) {
	dst, src := []float32{0, 0, 0}, []float32{1, 2, 3}
	Matrix{Rows: 1, Cols: 2, Stride: 2, Data: dst}.CopyFrom(Matrix{Rows: 1, Cols: 2, Stride: 2, Data: src})
	newFixture(t).same("CopyFrom", dst, []float32{1, 2, 0})
}
