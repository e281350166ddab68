package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func dense() {
	// Each result is one chain of multiply-adds in order of depth, so it does not depend on the tile that holds it.
	function("mulPanel", "(dst []float32, dstStride int, start []float32, startStride int, "+
		"a []float32, aStride, aStep int, b []float32, bStride, rows, depth, cols int)", mulPanel)
	function("mulRow", "(dst, start, a []float32, aStep int, b []float32, bStride, depth, cols int)", mulRow)
	function("transpose", "(dst []float32, dstStride int, src []float32, srcStride, rows, cols int)", transpose)
}

func inBytes(name string) reg.GPVirtual {
	stride := integer(number(name))
	SHLQ(U8(2), stride)
	return stride
}

// mulPanel sets dst = start + a b for up to two vectors of columns.
func mulPanel() {
	cols, done := integer(number("cols")), newLabel()
	whole := func(s span, heights ...int) {
		load := func(row reg.Register) vec { return s.load(Mem{Base: row}) }
		store := func(row reg.Register, v vec) { s.store(Mem{Base: row}, v) }
		mulTiles(heights, load, store)
		JMP(done)
	}
	// The second vector ends at the last column and may overlap the first, which spares a slow masked store.
	overlapping := func(heights ...int) {
		places := func(row reg.Register) vec { return vec{Mem{Base: row}, at(row, cols).Offset(-vectorBytes)} }
		load := func(row reg.Register) vec { return inRegisters(places(row)) }
		store := func(row reg.Register, v vec) {
			for i, to := range places(row) {
				VMOVUPS(v[i], to)
			}
		}
		mulTiles(heights, load, store)
		JMP(done)
	}
	whenWide(func() {
		when(cols, equals, imm(lanes), func() { whole(oneVector, 8, 4, 2, 1) })
		when(cols, atLeast, imm(lanes), func() { overlapping(8, 4, 2, 1) })
	})
	when(cols, atLeast, imm(lanes), func() { overlapping(6, 4, 2, 1) })
	whole(partial(cols), 6, 4, 2, 1)
	place(done)
}

// mulTiles goes down a panel with some rows of sums in registers: as many as each of the heights in turn.
func mulTiles(heights []int, load func(row reg.Register) vec, store func(row reg.Register, v vec)) {
	dst, start, a := integer(base("dst")), integer(base("start")), integer(base("a"))
	aStride, aStep, bStride := inBytes("aStride"), inBytes("aStep"), inBytes("bStride")
	for _, height := range heights {
		consume(number("rows"), height, func() {
			sums := make([]vec, height)
			stride := integer(number("startStride"))
			for i := range sums {
				sums[i] = load(start)
				LEAQ(at(start, stride), start)
			}
			// One pointer reaches three rows of a.
			var triples []reg.Register
			for i := range height {
				if i%3 == 0 {
					triples = append(triples, integer(a))
				}
				ADDQ(aStride, a)
			}
			b := integer(base("b"))
			consume(integer(number("depth")), 1, func() {
				row := load(b)
				for i, sum := range sums {
					from := Mem{Base: triples[i/3]}
					if i%3 > 0 {
						from = from.Idx(aStride, uint8(i%3))
					}
					sum.addProduct(broadcast(from), row)
				}
				for _, triple := range triples {
					ADDQ(aStep, triple)
				}
				ADDQ(bStride, b)
			})
			stride = integer(number("dstStride"))
			for _, sum := range sums {
				store(dst, sum)
				LEAQ(at(dst, stride), dst)
			}
		})
	}
}

// mulRow is mulPanel for one row of any width, which needs many columns at once to keep the processor busy.
func mulRow() {
	dst, start, col := integer(base("dst")), integer(base("start")), integer(imm(0))
	aStep, bStride := inBytes("aStep"), inBytes("bStride")
	coverPanels(func(s span) {
		sum := s.load(at(start, col))
		a, b := integer(base("a")), address(at(integer(base("b")), col))
		consume(integer(number("depth")), 1, func() {
			sum.addProduct(broadcast(Mem{Base: a}), s.operand(Mem{Base: b}))
			ADDQ(aStep, a)
			ADDQ(bStride, b)
		})
		s.store(at(dst, col), sum)
		ADDQ(imm(s.vectors*lanes), col)
	})
}

// transpose works in blocks of 4 by 4, whose shuffles stay inside a 128-bit lane. Both sides are at least 4.
func transpose() {
	dstStride, srcStride := inBytes("dstStride"), inBytes("srcStride")
	fourRows := func(first, stride reg.Register) [4]Mem {
		second := address(Mem{Base: first, Index: stride, Scale: 1})
		return [4]Mem{
			{Base: first},
			{Base: second},
			{Base: first, Index: stride, Scale: 2},
			{Base: second, Index: stride, Scale: 2},
		}
	}
	corner := func(name string, row, stride reg.Register) reg.Register {
		start := integer(row)
		IMULQ(stride, start)
		ADDQ(base(name), start)
		return start
	}
	inFours(number("cols"), func(col reg.Register) {
		dst, src := corner("dst", col, dstStride), address(at(integer(base("src")), col))
		inFours(number("rows"), func(row reg.Register) {
			first := integer(row)
			IMULQ(srcStride, first)
			ADDQ(src, first)
			var block [4]Op
			for i, from := range fourRows(first, srcStride) {
				block[i] = XMM()
				VMOVUPS(from, block[i])
			}
			block = interleave(interleave(block))
			for i, to := range fourRows(address(at(dst, row)), dstStride) {
				VMOVUPS(block[i], to)
			}
		})
	})
}

// inFours runs body at 0, 4, 8 and so on, and last at size-4, where it may overlap the run before.
func inFours(size Op, body func(i reg.Register)) {
	i, last := integer(imm(0)), integer(size)
	SUBQ(imm(4), last)
	upTo(i, size, 4, func() {
		CMPQ(i, last)
		CMOVQGT(last, i)
		body(i)
	})
}

// interleave riffles four vectors of four. Doing so twice transposes them.
func interleave(rows [4]Op) (mixed [4]Op) {
	for i := range 2 {
		mixed[2*i], mixed[2*i+1] = XMM(), XMM()
		VUNPCKLPS(rows[i+2], rows[i], mixed[2*i])
		VUNPCKHPS(rows[i+2], rows[i], mixed[2*i+1])
	}
	return mixed
}
