// Package hash derives random choices from keys, so that they depend on neither order nor thread count.
package hash

// Mix returns a well-spread number that depends on seed and key alone (the SplitMix64 finaliser).
func Mix(seed, key uint64) uint64 {
	return scramble(scramble(seed) + key)
}

func scramble(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Pair is [Mix] for a key of two indexes.
func Pair(seed uint64, a, b int32) uint64 {
	return Mix(seed, uint64(uint32(a))<<32|uint64(uint32(b)))
}
