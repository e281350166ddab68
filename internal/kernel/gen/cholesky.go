package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// maxSmallGaussian is the longest row that fits in registers.
const maxSmallGaussian = 13

// smallGaussian emits a faster way to the result of sweep, which stores each element three times and not n.
// With P = L D Lᵀ and W = L⁻¹, P⁻¹ is Wᵀ D⁻¹ W. The pull, treated as one more row of P, becomes -mean in W,
// so a weight of one for that row adds mean meanᵀ. L and W have unit diagonals, whose places hold D⁻¹.
func smallGaussian() {
	function("smallMoments", "(triangle []float32, n int)", func() {
		t := triangle{start: integer(base("triangle")), n: integer(number("n"))}
		t.eachRow(t.factor)
		t.eachRow(t.invert)
		t.multiply()
	})
}

// A triangle is rows 0 to n, packed, with a system in each lane.
type triangle struct{ start, n reg.Register }

func (t triangle) at(i, j int) Mem { return Mem{Base: t.start, Disp: (i*(i+1)/2 + j) * vectorBytes} }

func (t triangle) element(i, j int) vec { return vec{t.at(i, j)} }

// eachRow unrolls body for the largest n, and leaves after row n.
func (t triangle) eachRow(body func(i int)) {
	done := newLabel()
	for i := range maxSmallGaussian + 1 {
		body(i)
		CMPQ(t.n, imm(i))
		JEQ(done)
	}
	place(done)
}

// factor turns row i of P into that of L.
func (t triangle) factor(i int) {
	row := span{vectors: i + 1}.load(t.at(i, 0))
	for j := range i {
		for k := j + 1; k < i; k++ {
			row[k:k+1].subProduct(row[j:j+1], t.element(k, j))
		}
		ratio := mul(row[j:j+1], t.element(j, j))
		row[i:].subProduct(row[j:j+1], ratio)
		oneVector.store(t.at(i, j), ratio)
	}
	oneVector.store(t.at(i, i), div(constant(1), row[i:]))
}

// invert turns row i of L into that of W.
func (t triangle) invert(i int) {
	var row vec
	for k := range i {
		negated := xor(t.element(i, k), bits(signBit))
		row.addProduct(negated, span{vectors: k}.operand(t.at(k, 0)))
		row = append(row, negated...)
	}
	span{vectors: i}.store(t.at(i, 0), row)
}

// multiply turns W into the moment, and its last row into the mean.
func (t triangle) multiply() {
	// There are n(n+1)/2 vectors before the last row.
	last, size := address(Mem{Base: t.n, Disp: 1}), integer(t.n)
	IMULQ(t.n, last)
	SHLQ(U8(4), last)
	ADDQ(t.start, last)
	SHLQ(U8(5), size)
	corner := address(Mem{Base: last, Index: size, Scale: 1})
	oneVector.store(Mem{Base: corner}, inRegisters(constant(1)))

	done := newLabel()
	for i := range maxSmallGaussian {
		weight := inRegisters(t.element(i, i))
		sums := weight
		if i > 0 {
			sums = append(mul(weight, span{vectors: i}.operand(t.at(i, 0))), weight...)
		}
		whole := span{vectors: i + 1}
		row, diagonal := address(t.at(i+1, 0)), integer(imm((i+1)*vectorBytes))
		while(row, below, corner, func() {
			w := whole.operand(Mem{Base: row})
			sums.addProduct(mul(w[i:], vec{Mem{Base: row, Index: diagonal, Scale: 1}}), w)
			ADDQ(imm(vectorBytes), diagonal)
			ADDQ(diagonal, row)
		})
		whole.store(t.at(i, 0), sums)
		CMPQ(t.n, imm(i+1))
		JEQ(done)
	}
	place(done)
	upTo(last, corner, vectorBytes, func() {
		oneVector.store(Mem{Base: last}, xor(vec{Mem{Base: last}}, bits(signBit)))
	})
}
