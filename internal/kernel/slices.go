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

func fill[T any](dst []T, value T) {
	for i := range dst {
		dst[i] = value
	}
}
