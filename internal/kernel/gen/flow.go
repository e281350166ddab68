package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Arguments, integer registers and control flow. Offsets and strides count floats, not bytes.

// home returns an argument's place on the stack, which serves as an operand when registers are short.
func home(argument gotypes.Component) Mem {
	resolved, err := argument.Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

func number(name string) Mem { return home(Param(name)) }
func base(name string) Mem   { return home(Param(name).Base()) }
func length(name string) Mem { return home(Param(name).Len()) }

func imm(n int) Op { return I32(n) }

// integer returns a new register that holds from.
func integer(from Op) reg.GPVirtual {
	r := GP64()
	MOVQ(from, r)
	return r
}

// index loads an int32 that is not negative.
func index(from Mem) reg.GPVirtual {
	r := GP64()
	MOVL(from, r.As32())
	return r
}

func address(m Mem) reg.GPVirtual {
	r := GP64()
	LEAQ(m, r)
	return r
}

// at addresses element i of an array of floats or int32s.
func at(array, i reg.Register) Mem { return Mem{Base: array, Index: i, Scale: 4} }

var labels int

func newLabel() LabelRef {
	labels++
	return LabelRef(fmt.Sprint("l", labels))
}

func place(label LabelRef) { Label(string(label)) }

// A relation is a signed comparison, given by the jumps taken when it holds and when it fails.
type relation struct{ holds, fails func(Op) }

var (
	below   = relation{JLT, JGE}
	atLeast = relation{JGE, JLT}
	equals  = relation{JEQ, JNE}
)

func when(a Op, r relation, b Op, body func()) {
	skip := newLabel()
	CMPQ(a, b)
	r.fails(skip)
	body()
	place(skip)
}

func while(a Op, r relation, b Op, body func()) {
	when(a, r, b, func() {
		top := newLabel()
		place(top)
		body()
		CMPQ(a, b)
		r.holds(top)
	})
}

// upTo runs body while i is below end, adding step to i each time.
func upTo(i reg.Register, end Op, step int, body func()) {
	while(i, below, end, func() {
		body()
		ADDQ(imm(step), i)
	})
}

// consume runs body and takes step from left for as long as that much is left.
func consume(left Op, step int, body func()) {
	while(left, atLeast, imm(step), func() {
		body()
		SUBQ(imm(step), left)
	})
}
