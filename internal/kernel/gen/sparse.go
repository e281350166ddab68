package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// coverPanels runs body over the columns, on as many vectors of a row as can be summed at once.
// Fourteen narrow ones fill the registers.
func coverPanels(body func(span)) {
	coverWide(number("cols"), []int{7, 6, 4, 2, 1}, body)
	cover(number("cols"), []int{14, 12, 8, 4, 2, 1}, body)
}

func sparse() {
	function("pairDots", "(dots, a []float32, aStride int, aRows []int32, "+
		"b []float32, bStride int, bRows []int32, cols int)", pairDots)
	function("pairSum", "(dst []float32, dstStride int, dstRows []int32, "+
		"weights, x []float32, xStride int, xRows []int32, cols int)", pairSum)
	function("edgeSum", "(dst []float32, dstStride int, "+
		"weights, x []float32, xStride int, start, index []int32, cols int)", edgeSum)
	function("prefetch", "(x []float32)", func() {
		x, i := integer(base("x")), integer(imm(0))
		upTo(i, integer(length("x")), lineBytes/4, func() { PREFETCHT0(at(x, i)) })
	})
	function("spreadRows", "(out, start []int32)", func() {
		row, one := zeros(1), inRegisters(bits(1))
		spread(func(_, _ reg.Register) vec {
			current := copies(1, row)
			VPADDD(one[0], row[0], row[0])
			return current
		})
	})
}

// rowOf returns the address of the row whose number is in memory. The stride is in bytes.
func rowOf(matrix, stride Op, row Mem) reg.Register {
	start := index(row)
	IMULQ(stride, start)
	ADDQ(matrix, start)
	return start
}

// pairDots takes four pairs at a time, so that they share one horizontal sum. Their number is a multiple of four.
func pairDots() {
	SHLQ(U8(2), number("aStride"))
	SHLQ(U8(2), number("bStride"))
	k, whole := integer(imm(0)), integer(number("cols"))
	ANDQ(imm(lanes-1), whole)
	tail := partial(whole)
	NEGQ(whole)
	ADDQ(number("cols"), whole)

	rows := func(name string, count int) (starts []reg.Register) {
		numbers := integer(base(name + "Rows"))
		for i := range count {
			starts = append(starts, rowOf(base(name), number(name+"Stride"), at(numbers, k).Offset(4*i)))
		}
		return starts
	}
	four := func(aCount int) {
		a, b := rows("a", aCount), rows("b", 4)
		sums, col := zeros(4), integer(imm(0))
		step := func(s span) {
			var left vec
			for i := range sums {
				if i < aCount {
					left = s.load(at(a[i], col))
				}
				sums[i:i+1].addProduct(left, s.operand(at(b[i], col)))
			}
		}
		upTo(col, whole, lanes, func() { step(oneVector) })
		when(col, below, number("cols"), func() { step(tail) })
		VMOVUPS(foldFour(sums), at(integer(base("dots")), k))
	}
	upTo(k, length("dots"), 4, func() {
		prefetchPairs(k)
		// Edges of one row share their row of a, and can share its loads.
		numbers, rotated, same := XMM(), XMM(), GP64()
		VMOVDQU(at(integer(base("aRows")), k), numbers)
		VPSHUFD(U8(0b00111001), numbers, rotated)
		VPCMPEQD(numbers, rotated, rotated)
		VMOVMSKPS(rotated, same.As32())
		next := newLabel()
		when(same, equals, imm(0b1111), func() {
			four(1)
			JMP(next)
		})
		four(4)
		place(next)
	})
}

// prefetchPairs asks for the rows of b of the four pairs that lie a little after pair k, if those rows are long.
func prefetchPairs(k reg.Register) {
	const distance, lines = 8, 6
	when(number("cols"), atLeast, imm(lines*lineBytes/4), func() {
		ahead := address(Mem{Base: k, Disp: distance})
		when(ahead, below, length("dots"), func() {
			numbers := integer(base("bRows"))
			for i := range 4 {
				start := Mem{Base: rowOf(base("b"), number("bStride"), at(numbers, ahead).Offset(4*i))}
				for line := range lines {
					PREFETCHT0(start.Offset(line * lineBytes))
				}
			}
		})
	})
}

// foldFour returns the sums of the lanes of four vectors, each added in the same order.
func foldFour(v vec) Op {
	var halves [4]Op
	for i := range halves {
		halves[i] = foldHalves(VADDPS, v[i])
	}
	mixed := interleave(halves)
	even, odd, first, second := XMM(), XMM(), XMM(), XMM()
	VADDPS(mixed[0], mixed[1], even)
	VADDPS(mixed[2], mixed[3], odd)
	VUNPCKLPS(odd, even, first)
	VUNPCKHPS(odd, even, second)
	VADDPS(first, second, first)
	return first
}

// eachPanel runs body on ranges of the columns of dst and x, given where their first rows start.
func eachPanel(body func(s span, dst, x reg.Register)) {
	dst, x := integer(base("dst")), integer(base("x"))
	coverPanels(func(s span) {
		body(s, dst, x)
		ADDQ(imm(s.vectors*vectorBytes), dst)
		ADDQ(imm(s.vectors*vectorBytes), x)
	})
}

const lineBytes = 64

// lines returns how many whole cache lines the span fills.
func (s span) lines() int { return s.vectors * vectorBytes / lineBytes }

// prefetch asks for the row of an entry a little after this one.
// The processor looks far enough ahead by itself only when rows are narrow.
func prefetch(s span, entry reg.Register, end Op, row func(ahead reg.Register) reg.Register) {
	lines := s.lines()
	if lines < 2 {
		return
	}
	ahead := address(Mem{Base: entry, Disp: 28 / lines})
	when(ahead, below, end, func() {
		start := Mem{Base: row(ahead)}
		for line := range lines {
			PREFETCHT0(start.Offset(line * lineBytes))
		}
	})
}

func pairSum() {
	dstStride, xStride := inBytes("dstStride"), inBytes("xStride")
	dstRows, xRows, weights := integer(base("dstRows")), integer(base("xRows")), integer(base("weights"))
	count := integer(length("weights"))
	eachPanel(func(s span, dst, x reg.Register) {
		k := integer(imm(0))
		upTo(k, count, 1, func() {
			to := Mem{Base: rowOf(dst, dstStride, at(dstRows, k))}
			from := Mem{Base: rowOf(x, xStride, at(xRows, k))}
			s.store(to, s.load(to).addProduct(broadcast(at(weights, k)), s.operand(from)))
			prefetch(s, k, count, func(ahead reg.Register) reg.Register { return rowOf(x, xStride, at(xRows, ahead)) })
			if s.lines() >= 4 {
				prefetch(s, k, count, func(ahead reg.Register) reg.Register {
					return rowOf(dst, dstStride, at(dstRows, ahead))
				})
			}
		})
	})
}

// edgeSum keeps a row of dst in registers for all of its edges.
func edgeSum() {
	dstStride, xStride := inBytes("dstStride"), inBytes("xStride")
	weights, sources := byEntry("weights"), integer(base("index"))
	eachPanel(func(s span, dst, x reg.Register) {
		row := integer(dst)
		eachRow(func(entry, end reg.Register) {
			sum := s.load(Mem{Base: row})
			upTo(entry, end, 1, func() {
				from := Mem{Base: rowOf(x, xStride, at(sources, entry))}
				sum.addProduct(broadcast(at(weights, entry)), s.operand(from))
				prefetch(s, entry, length("index"), func(ahead reg.Register) reg.Register {
					return rowOf(x, xStride, at(sources, ahead))
				})
			})
			s.store(Mem{Base: row}, sum)
			ADDQ(dstStride, row)
		})
	})
}

// byEntry returns the base of a slice that begins at entry start[0], moved back so that entries index it.
func byEntry(name string) reg.Register {
	first := index(Mem{Base: integer(base("start"))})
	NEGQ(first)
	return address(at(integer(base(name)), first))
}

// eachRow runs body with the bounds of each row's entries, in registers that it may change.
func eachRow(body func(entry, end reg.Register)) {
	start := integer(base("start"))
	last := address(at(start, integer(length("start"))).Offset(-4))
	upTo(start, last, 4, func() { body(index(Mem{Base: start}), index(Mem{Base: start, Disp: 4})) })
}

// spread gives every entry of out the value of its row. It stores whole vectors, so that short rows
// cost no mispredicted branch: the next row overwrites the excess, and out has a vector to spare.
func spread(value func(entry, end reg.Register) vec) {
	out := byEntry("out")
	eachRow(func(entry, end reg.Register) {
		v := value(entry, end)
		store := func() { oneVector.store(at(out, entry), v) }
		store()
		ADDQ(imm(lanes), entry)
		upTo(entry, end, lanes, store)
	})
}
