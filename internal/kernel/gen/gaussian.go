package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	maxGaussian = 33
	// heldRatios is the number of registers that a sweep can spare.
	heldRatios = 14
)

// gaussian emits the twin of sweep, with a system in each lane.
// Spare has room for the pivot's column, the ratios that registers do not hold, and the pivot's inverse.
func gaussian() {
	function("sweep", "(triangle, spare []float32, n int)", func() {
		triangle, spare, n := integer(base("triangle")), integer(base("spare")), integer(number("n"))
		column := Mem{Base: spare}
		ratios := column.Offset((maxGaussian + 1) * vectorBytes)
		inverse := ratios.Offset((maxGaussian + 1) * vectorBytes)
		k, row := integer(imm(0)), integer(triangle)
		upTo(k, n, 1, func() {
			takeColumn(row, spare, k, n, inverse)
			subtractOuter(Mem{Base: triangle}, column, ratios, inverse, n)
		})
		addMeans(triangle, row)
	})
}

// takeColumn moves column k to spare, leaving zeros, with -1 in place of the pivot. It moves row on to the next.
func takeColumn(row, spare, k, n reg.Register, inverse Mem) {
	zero, to := zeros(1), integer(spare)
	take := func(from reg.Register) {
		oneVector.store(Mem{Base: to}, oneVector.load(Mem{Base: from}))
		oneVector.store(Mem{Base: from}, zero)
		ADDQ(imm(vectorBytes), to)
	}
	gap := integer(k)
	SHLQ(U8(5), gap)
	pivot := address(Mem{Base: row, Index: gap, Scale: 1})
	oneVector.store(inverse, div(constant(1), vec{Mem{Base: pivot}}))
	oneVector.store(Mem{Base: pivot}, inRegisters(constant(-1)))
	upTo(row, pivot, vectorBytes, func() { take(row) })
	ADDQ(imm(vectorBytes), row)
	upTo(address(Mem{Base: k, Disp: -1}), n, 1, func() {
		take(pivot)
		ADDQ(imm(vectorBytes), gap)
		ADDQ(gap, pivot)
	})
}

// subtractOuter takes column columnᵀ / pivot from rows 0 to n. It is unrolled for the largest n, and leaves early.
func subtractOuter(element, column, spilled, inverse Mem, n reg.Register) {
	done := newLabel()
	var ratios vec
	for i := range maxGaussian + 1 {
		c := oneVector.load(column.Offset(i * vectorBytes))
		ratio := mul(c, vec{inverse})
		if i >= heldRatios {
			oneVector.store(spilled.Offset(i*vectorBytes), ratio)
			ratio = vec{spilled.Offset(i * vectorBytes)}
		}
		ratios = append(ratios, ratio...)
		for _, ratio := range ratios {
			oneVector.store(element, oneVector.load(element).subProduct(c, vec{ratio}))
			element = element.Offset(vectorBytes)
		}
		CMPQ(n, imm(i))
		JEQ(done)
	}
	place(done)
}

// addMeans turns -P⁻¹, which ends where the means start, into mean meanᵀ + P⁻¹.
func addMeans(element, means reg.Register) {
	end := integer(means)
	while(element, below, means, func() {
		left, right := oneVector.load(Mem{Base: end}), integer(means)
		ADDQ(imm(vectorBytes), end)
		upTo(right, end, vectorBytes, func() {
			value := oneVector.load(Mem{Base: element})
			VFMSUB231PS(Mem{Base: right}, left[0], value[0])
			oneVector.store(Mem{Base: element}, value)
			ADDQ(imm(vectorBytes), element)
		})
	})
}
