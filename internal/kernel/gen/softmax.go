package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func softmax() {
	function("spreadSums", "(out, x []float32, start []int32)", func() {
		x := byEntry("x")
		spreadTotals(func(s span, entry reg.Register, sum vec) { VADDPS(s.operand(at(x, entry))[0], sum[0], sum[0]) })
	})
	function("spreadDots", "(out, a, b []float32, start []int32)", func() {
		a, b := byEntry("a"), byEntry("b")
		spreadTotals(func(s span, entry reg.Register, sum vec) {
			sum.addProduct(s.load(at(a, entry)), s.operand(at(b, entry)))
		})
	})
	mapping("div", "(dst, a, b []float32)", func(s step) vec { return div(s.get("a"), s.get("b")) })
	mapping("mulDifference", "(dst, scale, x []float32)", func(s step) vec {
		return mul(s.get("scale"), sub(s.get("dst"), s.get("x")))
	})
}

// spreadTotals gives every entry the total of what accumulate adds over its row.
func spreadTotals(accumulate func(s span, entry reg.Register, sum vec)) {
	spread(func(first, end reg.Register) vec {
		sum, entry, left := zeros(1), integer(first), integer(end)
		SUBQ(first, left)
		consume(left, lanes, func() {
			accumulate(oneVector, entry, sum)
			ADDQ(I32(lanes), entry)
		})
		accumulate(partial(left), entry, sum)
		return broadcast(fold(VADDPS, sum[0]))
	})
}
