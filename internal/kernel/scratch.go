package kernel

import "sync"

// lanes is the number of floats in an AVX2 register.
const lanes = 8

// scratch is working memory that is kept between calls, so that they do not allocate.
type scratch struct {
	floats, panel []float32
	rows          []int32
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func borrowScratch() *scratch { return scratches.Get().(*scratch) }

func (s *scratch) release() { scratches.Put(s) }

// sized returns n values of any content from buffer, which it grows as needed.
// A vector's worth of memory follows them, for assembly that stores whole vectors.
func sized[T any](buffer *[]T, n int) []T {
	if len(*buffer) < n+lanes {
		*buffer = make([]T, max(n+lanes, 2*len(*buffer)))
	}
	return (*buffer)[:n]
}
