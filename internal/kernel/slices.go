package kernel

// Count returns 0, 1, ..., n-1.
func Count(n int) []int32 {
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}

// Pick returns a copy of the values at the given positions, or nil if there are no values.
func Pick[T any](values []T, positions []int32) []T {
	if values == nil {
		return nil
	}
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = values[position]
	}
	return picked
}

// Take sets dst[k] = src[positions[k]].
func Take(dst, src []float32, positions []int32) {
	require(len(dst) == len(positions), errShape)
	for k, position := range positions {
		dst[k] = src[position]
	}
}

// Prefetch starts to bring x into the cache, for work that comes after some other.
// Of a long x it takes only the start, since more would push that out again.
func Prefetch(x []float32) {
	const most = 8192
	if useAssembly {
		prefetchAsm(x[:min(len(x), most)])
	}
}

func fill[T any](dst []T, value T) {
	for i := range dst {
		dst[i] = value
	}
}
