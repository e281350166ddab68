package wire

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"cogdiag/internal/kernel"
	"cogdiag/sdk/internal/pb"
	"cogdiag/sdk/tensor"
)

type number interface{ float32 | int32 | int64 }

// raw views values as bytes. Every processor that cogdiag runs on is little-endian, like the protocol.
func raw[T number](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(values[0])))
}

// decoder keeps the first fault that it meets, so a Decode function reads straight through and asks once.
// After a fault its results may be inconsistent, and must not be indexed.
type decoder struct{ err error }

func (d *decoder) failf(format string, args ...any) {
	if d.err == nil {
		d.err = fmt.Errorf(format, args...)
	}
}

// result returns value, or the first fault.
func result[T any](d *decoder, value *T) (*T, error) {
	if d.err != nil {
		return nil, d.err
	}
	return value, nil
}

// array views data as numbers. Each bytes field is an allocation of its own, and so is aligned.
func array[T number](d *decoder, name string, data []byte) []T {
	size := int(unsafe.Sizeof(T(0)))
	if len(data)%size != 0 {
		d.failf("%s has %d bytes, which is not a multiple of %d", name, len(data), size)
	}
	if len(data) < size {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/size)
}

func (d *decoder) length(name string, got, want int) {
	if got != want {
		d.failf("%s has length %d, not %d", name, got, want)
	}
}

func (d *decoder) optionalLength(name string, got, want int) {
	if got != 0 {
		d.length(name, got, want)
	}
}

func (d *decoder) index(name string, index, limit int) {
	if index < 0 || index >= limit {
		d.failf("%s has index %d, but there are %d", name, index, limit)
	}
}

func (d *decoder) indexes(name string, data []byte, limit int) []int32 {
	indexes := array[int32](d, name, data)
	if i := slices.IndexFunc(indexes, func(index int32) bool { return index < 0 || int(index) >= limit }); i >= 0 {
		d.index(name, int(indexes[i]), limit)
	}
	return indexes
}

// span is the closed range that an array's values must lie in. No span holds NaN.
type span struct {
	lo, hi float32
	name   string
}

var (
	finite = span{-math.MaxFloat32, math.MaxFloat32, "a finite number"}
	unit   = span{0, 1, "between 0 and 1"}
)

func (d *decoder) within(name string, values []float32, allowed span) {
	// Only finite values have a finite sum, which is many times quicker to take than a look at each.
	if allowed == finite && math.Abs(float64(kernel.Sum(values))) <= math.MaxFloat32 {
		return
	}
	for _, value := range values {
		if !(value >= allowed.lo && value <= allowed.hi) {
			d.failf("%s holds %v, which is not %s", name, value, allowed.name)
			return
		}
	}
}

func (d *decoder) finiteNumber(name string, value float64) float64 {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		d.failf("%s holds %v, which is not %s", name, value, finite.name)
	}
	return value
}

// vector decodes exactly count values, all in the span.
func (d *decoder) vector(name string, data []byte, count int, allowed span) []float32 {
	values := array[float32](d, name, data)
	d.length(name, len(values), count)
	d.within(name, values, allowed)
	return values
}

func (d *decoder) optionalVector(name string, data []byte, count int, allowed span) []float32 {
	if len(data) == 0 {
		return nil
	}
	return d.vector(name, data, count, allowed)
}

// EncodeMatrix copies m only if its rows are not adjacent.
func EncodeMatrix(m tensor.Matrix) *pb.Matrix {
	if m.Rows == 0 && m.Cols == 0 {
		return nil
	}
	if m.Stride != m.Cols && !m.Empty() {
		m = m.Clone()
	}
	return &pb.Matrix{Rows: uint32(m.Rows), Cols: uint32(m.Cols), Data: raw(m.Data[:m.Rows*m.Cols])}
}

func (d *decoder) matrix(name string, m *pb.Matrix) tensor.Matrix {
	values := array[float32](d, name, m.GetData())
	if uint64(m.GetRows())*uint64(m.GetCols()) != uint64(len(values)) {
		d.failf("%s is %d x %d but has %d values", name, m.GetRows(), m.GetCols(), len(values))
		return tensor.Matrix{}
	}
	return tensor.Wrap(int(m.GetRows()), int(m.GetCols()), values)
}

// shaped decodes a rows x cols matrix whose values are all in the span. Any empty matrix may stand for an empty one.
func (d *decoder) shaped(name string, message *pb.Matrix, rows, cols int, allowed span) tensor.Matrix {
	m := d.matrix(name, message)
	if m.Empty() && rows*cols == 0 {
		return tensor.Wrap(rows, cols, nil)
	}
	if m.Rows != rows || m.Cols != cols {
		d.failf("%s is %d x %d, not %d x %d", name, m.Rows, m.Cols, rows, cols)
	}
	d.within(name, m.Data, allowed)
	return m
}

func (d *decoder) optionalShaped(name string, message *pb.Matrix, rows, cols int, allowed span) tensor.Matrix {
	if d.matrix(name, message).Empty() {
		return tensor.Matrix{}
	}
	return d.shaped(name, message, rows, cols, allowed)
}

// encodeLists sends only the entries that a view covers.
func encodeLists(l tensor.Lists) *pb.Lists {
	if l.Len() == 0 {
		return nil
	}
	start, first := l.Start, l.Start[0]
	if first != 0 {
		start = convert(start, func(position int32) int32 { return position - first })
	}
	return &pb.Lists{Start: raw(start), Index: raw(l.Index[first:l.Start[l.Len()]])}
}

// lists decodes rows of one or more indexes below limit.
func (d *decoder) lists(name string, message *pb.Lists, limit int) tensor.Lists {
	l := tensor.Lists{
		Start: array[int32](d, name, message.GetStart()),
		Index: d.indexes(name, message.GetIndex(), limit),
	}
	end := 0
	for row := range l.Len() {
		lo, hi := l.Span(row)
		if lo != end || hi <= lo {
			d.failf("row %d of %s is empty or out of place", row, name)
		}
		end = hi
	}
	d.length(name, len(l.Index), end)
	return l
}

// convert maps a slice, and gives nil for an empty one.
func convert[From, To any](values []From, one func(From) To) []To {
	if len(values) == 0 {
		return nil
	}
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = one(value)
	}
	return converted
}
