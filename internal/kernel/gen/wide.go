package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A function may do part of its work with AVX-512, in wide vectors. Each lane then goes through the same operations in
// the same order as with AVX2, so the results have the same bits.

const narrowLanes, wideLanes = 8, 16

// lanes and vectorBytes are the size of a vector in the code that is being emitted.
var lanes, vectorBytes = narrowLanes, 4 * narrowLanes

func isWide() bool { return lanes == wideLanes }

func newVector() reg.VecVirtual {
	if isWide() {
		return ZMM()
	}
	return YMM()
}

// whenWide emits body with wide vectors, to be run only where the processor has AVX-512.
func whenWide(body func()) {
	skip := newLabel()
	CMPB(NewDataAddr(Symbol{Name: "·useAVX512"}, 0), U8(0))
	JEQ(skip)
	lanes, vectorBytes = wideLanes, 4*wideLanes
	body()
	lanes, vectorBytes = narrowLanes, 4*narrowLanes
	place(skip)
}

// eitherWidth emits body twice, and runs the widest form that the processor has.
func eitherWidth(body func()) {
	done := newLabel()
	whenWide(func() {
		body()
		JMP(done)
	})
	body()
	place(done)
}

// coverWide runs body over as many of the floats that are left as fill wide spans of the sizes, in turn.
// Without AVX-512 it leaves them all. [cover] takes the rest.
func coverWide(left Op, sizes []int, body func(span)) {
	when(left, atLeast, imm(wideLanes), func() {
		whenWide(func() {
			for _, vectors := range sizes {
				consume(left, vectors*lanes, func() { body(span{vectors: vectors}) })
			}
		})
	})
}
