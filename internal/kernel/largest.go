package kernel

import "slices"

// Largest returns the positions of the count largest values, from the largest down. Of equal values the earlier
// comes first. It suits a small count: the cost is one comparison for most values.
func Largest(values []float32, count int) []int32 {
	best := make([]int32, 0, count+1)
	for position, value := range values {
		place := len(best)
		for place > 0 && value > values[best[place-1]] {
			place--
		}
		if place < count {
			best = slices.Insert(best, place, int32(position))
			best = best[:min(len(best), count)]
		}
	}
	return best
}
