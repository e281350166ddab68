package kernel

import (
	"math"
	"strings"
	"testing"
)

func TestBadArgumentsPanic(t *testing.T) {
	m, values := New(2, 8), make([]float32, 2)
	short := Matrix{Rows: 2, Cols: 8, Stride: 9, Data: m.Data}
	edges := func(start []int32, index ...int32) Lists { return Lists{Start: start, Index: index} }
	calls := map[string]func(){
		"depths differ":     func() { MulAdd(m, New(2, 3), New(4, 8)) },
		"short bias":        func() { Affine(m, New(2, 3), New(3, 8), values) },
		"short data":        func() { MulAdd(short, New(2, 3), New(3, 8)) },
		"short operand":     func() { MulAddTransB(New(2, 2), m, short) },
		"negative stride":   func() { ColumnSums(m.Row(0), Matrix{Rows: 2, Cols: 8, Stride: -8, Data: m.Data}) },
		"not the transpose": func() { Transpose(m, m) },
		"lengths differ":    func() { Tanh(values, m.Data) },
		"index too large":   func() { EdgeDots(values, m, m, edges([]int32{0, 1, 2}, 0, 2)) },
		"negative index":    func() { EdgeSum(m, values, m, edges([]int32{0, 1, 2}, math.MinInt32, 0)) },
		"rows out of order": func() { EdgeSum(m, values, m, edges([]int32{0, 9, 2}, 0, 0)) },
		"rows past Index":   func() { EdgeSoftmax(m.Data, edges([]int32{0, 1, 3}, 0, 0)) },
		"too few weights":   func() { EdgeSum(m, values[:1], m, edges([]int32{0, 1, 2}, 0, 0)) },
		"too few scores":    func() { EdgeSoftmax(values[:1], edges([]int32{0, 1, 2}, 0, 0)) },
		"pair out of range": func() { PairDots(values, m, nil, m, []int32{0, -1}) },
		"no rows to index":  func() { PairDots(values, m, nil, New(0, 8), []int32{0, 0}) },
		"too many pairs":    func() { PairSum(m, nil, nil, m, []int32{0, 0, 0}) },
		"counts differ":     func() { PairSum(m, []int32{0}, values, m, nil) },
		"not a triangle":    func() { GaussianMoments(m, m, m, m) },
		"everything drops":  func() { DropoutMask(values, 1, 0, 0) },
	}
	forTwins(t, func(t *testing.T, _ fixture) {
		for name, call := range calls {
			if cause, _ := recovered(call).(string); !strings.HasPrefix(cause, "kernel: ") {
				t.Errorf("%s: not refused", name)
			}
		}
	})
}

func TestABadIndexIsFoundInAnyPlace(t *testing.T) {
	forTwins(t, func(t *testing.T, _ fixture) {
		const size = 43
		for place := range size {
			for _, bad := range []int32{-1, size, math.MinInt32, math.MaxInt32} {
				indexes := Count(size)
				indexes[place] = bad
				if recovered(func() { mustIndex(indexes, size) }) != errIndex {
					t.Errorf("missed %d in place %d", bad, place)
				}
			}
		}
	})
}

func recovered(call func()) (cause any) {
	defer func() { cause = recover() }()
	call()
	return nil
}
