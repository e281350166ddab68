package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A vec is several independent vectors that go through the same instructions, interleaved to hide latency.
// A vec of one, such as a constant, combines with a vec of any length.
type vec []Op

func (v vec) part(i int) Op { return v[i%len(v)] }

// fresh returns n new registers, each filled by set.
func fresh(n int, set func(i int, r Op)) vec {
	v := make(vec, n)
	for i := range v {
		v[i] = newVector()
		set(i, v[i])
	}
	return v
}

func zeros(n int) vec { return fresh(n, func(_ int, r Op) { VXORPS(r, r, r) }) }

func copies(n int, v vec) vec { return fresh(n, func(i int, r Op) { VMOVUPS(v.part(i), r) }) }

func broadcast(from Op) vec { return fresh(1, func(_ int, r Op) { VBROADCASTSS(from, r) }) }

func inRegisters(v vec) vec {
	if IsMem(v[0]) {
		return copies(len(v), v)
	}
	return v
}

// binary turns an instruction into a function that returns "a instruction b" in new registers.
func binary(instruction func(...Op)) func(a, b vec) vec {
	return func(a, b vec) vec {
		a = inRegisters(a)
		return fresh(max(len(a), len(b)), func(i int, r Op) { instruction(b.part(i), a.part(i), r) })
	}
}

var (
	add, sub, mul, div     = binary(VADDPS), binary(VSUBPS), binary(VMULPS), binary(VDIVPS)
	and, or, xor           = binary(VANDPS), binary(VORPS), binary(VXORPS)
	addInt, subInt, mulInt = binary(VPADDD), binary(VPSUBD), binary(VPMULLD)
	// These return b if either is NaN, so the data goes second.
	larger, smaller = binary(VMAXPS), binary(VMINPS)
	// These return all ones where true, and are false for NaN.
	isEqual, isLess = comparison(0x00), comparison(0x11)
)

func comparison(predicate U8) func(a, b vec) vec {
	return binary(func(ops ...Op) {
		if !isWide() {
			VCMPPS(predicate, ops[0], ops[1], ops[2])
			return
		}
		mask := K()
		VCMPPS(predicate, ops[0], ops[1], mask)
		VPMOVM2D(mask, ops[2])
	})
}

func unary(instruction func(...Op), v vec) vec {
	return fresh(len(v), func(i int, r Op) { instruction(v[i], r) })
}

func shift(instruction func(...Op), v vec, count U8) vec {
	return fresh(len(v), func(i int, r Op) { instruction(count, v[i], r) })
}

// choose returns yes where the sign bit of condition is set, and no elsewhere.
func choose(condition, yes, no vec) vec {
	no = inRegisters(no)
	return fresh(len(condition), func(i int, r Op) {
		if !isWide() {
			VBLENDVPS(condition[i], yes.part(i), no.part(i), r)
			return
		}
		mask := K()
		VPMOVD2M(condition[i], mask)
		VBLENDMPS(yes.part(i), no.part(i), mask, r)
	})
}

// addProduct overwrites v with v + a b.
func (v vec) addProduct(a, b vec) vec {
	for i := range v {
		VFMADD231PS(b.part(i), a.part(i), v[i])
	}
	return v
}

// subProduct overwrites v with v - a b.
func (v vec) subProduct(a, b vec) vec {
	for i := range v {
		VFNMADD231PS(b.part(i), a.part(i), v[i])
	}
	return v
}

// timesPlus overwrites v with v a + b.
func (v vec) timesPlus(a, b vec) vec {
	for i := range v {
		VFMADD213PS(b.part(i), a.part(i), v[i])
	}
	return v
}

// polynomial evaluates at x the coefficients, highest power first.
func polynomial(x vec, coefficients ...float32) vec {
	sum := copies(len(x), constant(coefficients[0]))
	for _, c := range coefficients[1:] {
		sum.timesPlus(x, constant(c))
	}
	return sum
}

// low names the lower half of a vector register.
func low(v Op) Op { return v.(reg.Vec).AsX() }

// foldHalves combines the upper half of v with the lower.
func foldHalves(instruction func(...Op), v Op) Op {
	half := XMM()
	VEXTRACTF128(U8(1), v, half)
	instruction(low(v), half, half)
	return half
}

// fold combines the lanes of v, and returns four copies of the result.
func fold(instruction func(...Op), v Op) Op {
	result, swapped := foldHalves(instruction, v), XMM()
	for _, order := range []U8{0b01001110, 0b10110001} {
		VSHUFPS(order, result, result, swapped)
		instruction(swapped, result, result)
	}
	return result
}

var (
	constants = map[uint32]vec{}
	// laneMasks is eight lanes of ones and then eight of zeros. laneNumbers is 0 to 15.
	laneMasks, laneNumbers Mem
)

func table(name string, size int, value func(i int) uint32) Mem {
	start := GLOBL(name, RODATA|NOPTR)
	for i := 0; i < size; i += 2 {
		DATA(4*i, U64(value(i))|U64(value(i+1))<<32)
	}
	return start
}

func declareLanes() {
	laneMasks = table("laneMasks", 2*lanes, func(i int) uint32 { return uint32(i/lanes - 1) })
	laneNumbers = table("laneNumbers", wideLanes, func(i int) uint32 { return uint32(i) })
}

func bits(pattern uint32) vec {
	if constants[pattern] == nil {
		name := fmt.Sprintf("all%08x", pattern)
		constants[pattern] = vec{table(name, wideLanes, func(int) uint32 { return pattern })}
	}
	return constants[pattern]
}

func constant(value float32) vec { return bits(math.Float32bits(value)) }

// A span is a run of adjacent floats: some whole vectors, or the part of one that a mask selects.
type span struct {
	vectors int
	mask    Op
}

// partial returns the span of count floats, from 0 to 8.
func partial(count Op) span {
	back := integer(count)
	NEGQ(back)
	return span{1, copies(1, vec{at(address(laneMasks), back).Offset(vectorBytes)})[0]}
}

// operand leaves whole vectors in memory, for the instruction that uses them to load.
func (s span) operand(from Mem) vec {
	if s.mask != nil {
		return fresh(1, func(_ int, r Op) { VMASKMOVPS(from, s.mask, r) })
	}
	v := make(vec, s.vectors)
	for i := range v {
		v[i] = from.Offset(i * vectorBytes)
	}
	return v
}

func (s span) load(from Mem) vec { return inRegisters(s.operand(from)) }

func (s span) store(to Mem, v vec) {
	if s.mask != nil {
		VMASKMOVPS(v[0], s.mask, to)
		return
	}
	for i := range s.vectors {
		VMOVUPS(v.part(i), to.Offset(i*vectorBytes))
	}
}

var oneVector = span{vectors: 1}

// cover runs body over the floats that are left, using up that count: in spans of each of the sizes in turn,
// the last of which is one vector, and then in a partial span. The body moves its own pointers.
func cover(left Op, sizes []int, body func(span)) {
	for _, vectors := range sizes {
		consume(left, vectors*lanes, func() { body(span{vectors: vectors}) })
	}
	when(left, atLeast, imm(1), func() { body(partial(left)) })
}
