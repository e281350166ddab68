package kernel

// DropoutMask sets mask[i] to 0 with probability rate, which is in [0, 1), and otherwise to 1/(1-rate).
// The choice is a hash of seed and offset+i alone, so a mask can be made in pieces, in any order, on any machine.
// It repeats after 2³² positions.
func DropoutMask(mask []float32, rate float32, seed uint64, offset int) {
	require(rate >= 0 && rate < 1, "kernel: dropout rate is outside [0, 1)")
	// Neighbouring seeds must give unrelated keys.
	low := scramble(uint32(seed) + 0x9e3779b9)
	key := scramble(uint32(seed>>32) ^ low)
	counter := uint32(offset) + scramble(key+low)
	threshold, kept := int32(float64(rate)*(1<<31)), 1/(1-rate)
	if useAssembly {
		dropoutAsm(mask, counter, key, threshold, kept)
		return
	}
	values := [2]float32{kept, 0}
	for i := range mask {
		draw := int32(scramble((counter+uint32(i))*0x9e3779b9^key) >> 1)
		mask[i] = values[uint32(draw-threshold)>>31]
	}
}

// scramble is the finalizer of MurmurHash3: each bit of x flips about half of the result's.
func scramble(x uint32) uint32 {
	x = (x ^ x>>16) * 0x85ebca6b
	x = (x ^ x>>13) * 0xc2b2ae35
	return x ^ x>>16
}
