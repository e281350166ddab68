package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func order() {
	mapping("replaceWhere", "(dst, src, sign []float32)", func(s step) vec {
		return choose(s.get("sign"), s.get("src"), s.get("dst"))
	})
	function("maxMin", "(dst, caps, x []float32, xStride int, start, index []int32)", maxMin)
}

// maxMin keeps a panel of dst in registers for all the sets.
func maxMin() {
	dst, x := integer(base("dst")), integer(base("x"))
	xStride, members := inBytes("xStride"), integer(base("index"))
	cover(integer(length("dst")), []int{6, 1}, func(s span) {
		largest, limit := copies(s.vectors, constant(float32(math.Inf(-1)))), integer(base("caps"))
		eachRow(func(entry, end reg.Register) {
			smallest := copies(s.vectors, broadcast(Mem{Base: limit}))
			upTo(entry, end, 1, func() {
				for i, part := range s.operand(Mem{Base: rowOf(x, xStride, at(members, entry))}) {
					VMINPS(part, smallest[i], smallest[i])
				}
			})
			for i := range largest {
				VMAXPS(smallest[i], largest[i], largest[i])
			}
			ADDQ(imm(4), limit)
		})
		s.store(Mem{Base: dst}, largest)
		ADDQ(imm(s.vectors*vectorBytes), dst)
		ADDQ(imm(s.vectors*vectorBytes), x)
	})
}
